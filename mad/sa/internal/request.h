#pragma once

#include "madrigal/mad/sa/query.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {

inline constexpr size_t kSaDataOffset = DataOffset(ManagementClass::kSubnetAdministration);

// An SA request, complete but for its TID and SM_Key.
inline Packet SaPacket(Method method, AttributeId attribute, uint32_t modifier, uint64_t mask,
                       ByteView record) {
  Packet packet;
  std::ranges::copy(record, &packet.bytes[kSaDataOffset]);
  return packet.Set(Header::kBaseVersion, kBaseVersion)
      .Set(Header::kClass, ManagementClass::kSubnetAdministration)
      .Set(Header::kClassVersion, UsualClassVersion(ManagementClass::kSubnetAdministration))
      .Set(Header::kMethod, method)
      .Set(Header::kAttribute, attribute)
      .Set(Header::kModifier, modifier)
      .Set(SaHeader::kComponentMask, mask);
}

template <typename Record>
Packet SaPacket(Method method, const SaQuery<Record>& query) {
  return SaPacket(method, Record::kId, query.modifier, query.mask, query.record.bytes);
}

template <typename Record>
SaQuery<Record> QueryIn(ByteView packet) {
  return {Record::FromBytes(packet.subspan(kSaDataOffset)), Read(packet, SaHeader::kComponentMask),
          Read(packet, Header::kModifier)};
}

}  // namespace madrigal::internal
