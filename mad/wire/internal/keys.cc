#include "madrigal/mad/wire/internal/keys.h"

#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/mad/wire/sa.h"

namespace madrigal::internal {
namespace {

// The bytes of a key within its record.
struct KeyPlace {
  AttributeId attribute;
  size_t record_size;
  size_t offset;
  size_t size;
};

template <typename Record>
constexpr KeyPlace PlaceOf(const FieldInfo& key, size_t nested_at_bit = 0) {
  return {Record::kId, Record::kSize, (nested_at_bit + key.bit) / 8, key.width / 8U};
}

constexpr KeyPlace kSmpKeys[] = {PlaceOf<PortInfo>(PortInfo::kMKey),
                                 PlaceOf<SmInfo>(SmInfo::kSmKey)};

constexpr KeyPlace kSaKeys[] = {
    PlaceOf<PortInfoRecord>(PortInfo::kMKey, PortInfoRecord::kPortInfo.bit),
    PlaceOf<SmInfoRecord>(SmInfo::kSmKey, SmInfoRecord::kSmInfo.bit),
    PlaceOf<ServiceRecord>(ServiceRecord::kKey),
    PlaceOf<InformInfoRecord>(InformInfo::kQp, InformInfoRecord::kInformInfo.bit),
};

// The baseboard and congestion-control classes keep a key where SMPs do. Their attribute for
// setting it begins with the key.
constexpr AttributeId kBaseboardKeyInfo{0x0010};
constexpr AttributeId kCongestionKeyInfo{0x0012};

// `data` is the part of a table that begins `start` bytes into it.
void BlankRecords(ByteSpan data, size_t start, size_t stride, const KeyPlace& key) {
  const size_t end = start + data.size();
  for (size_t first = start / stride * stride + key.offset; first < end; first += stride) {
    for (size_t at = std::max(first, start); at < std::min(first + key.size, end); ++at)
      data[at - start] = 0;
  }
}

void BlankSaData(ByteSpan mad, bool reassembled) {
  const AttributeId attribute = Read(mad, Header::kAttribute);
  const ByteSpan data = mad.subspan(DataOffset(ManagementClass::kSubnetAdministration));
  if (attribute == Notice::kId) return BlankNotice(data);
  const auto* key = std::ranges::find(kSaKeys, attribute, &KeyPlace::attribute);
  if (key == std::end(kSaKeys)) return;
  const size_t stride =
      std::max(Read(mad, SaHeader::kAttributeOffset) * size_t{8}, key->record_size);
  const bool is_segment = !reassembled && Read(mad, RmppHeader::kActive);
  const size_t segment = is_segment ? std::max(Read(mad, RmppHeader::kSegment), 1U) : 1;
  BlankRecords(data, (segment - 1) * data.size(), stride, *key);
}

void BlankSmpData(ByteSpan smp) {
  const AttributeId attribute = Read(smp, Header::kAttribute);
  if (attribute == Notice::kId) return BlankNotice(SmpData(smp));
  const auto* key = std::ranges::find(kSmpKeys, attribute, &KeyPlace::attribute);
  if (key != std::end(kSmpKeys)) BlankRecords(SmpData(smp), 0, kSmpDataSize, *key);
}

}  // namespace

void BlankNotice(ByteSpan data) {
  constexpr size_t kEnd = (Notice::kViolatingKey.bit + Notice::kViolatingKey.width) / 8U;
  if (data.size() >= kEnd && Read(data, Notice::kTrap) == Trap::kBadMKey)
    Write(data, Notice::kViolatingKey, 0);
}

void BlankKeys(ByteSpan mad, bool reassembled) {
  const ManagementClass management_class = ClassOf(mad);
  if (management_class == ManagementClass::kSubnetAdministration) {
    Write(mad, SaHeader::kSmKey, 0);
    BlankSaData(mad, reassembled);
  } else if (IsSmpClass(management_class)) {
    Write(mad, SmpHeader::kMKey, 0);
    BlankSmpData(mad);
  } else if (management_class == ManagementClass::kBaseboard ||
             management_class == ManagementClass::kCongestionControl) {
    Write(mad, SmpHeader::kMKey, 0);
    const bool is_baseboard = management_class == ManagementClass::kBaseboard;
    if (Read(mad, Header::kAttribute) == (is_baseboard ? kBaseboardKeyInfo : kCongestionKeyInfo))
      std::ranges::fill(mad.subspan(DataOffset(management_class), sizeof(uint64_t)), 0);
  }
}

}  // namespace madrigal::internal
