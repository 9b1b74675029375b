// Malformed MADs, put on the wire below the checks that a MAD service makes.
#pragma once

#include <random>

#include "madrigal/al/internal/access.h"
#include "madrigal/al/internal/tree.h"
#include "madrigal/mad/wire/rmpp.h"

namespace madrigal::testing_support {

// Random bytes, in which most header fields are plausible so that they get past the first checks.
inline Packet Garbage(std::mt19937_64& random) {
  Packet packet;
  std::ranges::generate(packet.bytes, [&] { return static_cast<uint8_t>(random()); });
  const auto usually = [&]<typename T>(const Field<Packet, T>& field,
                                       const std::vector<int>& values) {
    if (random() % 12 != 0) packet.Set(field, static_cast<T>(values[random() % values.size()]));
  };
  usually(Header::kBaseVersion, {1});
  usually(Header::kClass, {0x03, 0x03, 0x04, 0x30});
  usually(Header::kClassVersion, {packet.Get(Header::kClass) == ManagementClass{0x03} ? 2 : 1});
  usually(Header::kMethod, {0x01, 0x02, 0x06, 0x12, 0x15, 0x81, 0x92});
  usually(Header::kTid, {1, 2});
  usually(Header::kAttribute, {0x02, 0x03, 0x11, 0x12, 0x20, 0x31, 0x35, 0x38});
  usually(RmppHeader::kVersion, {1});
  usually(RmppHeader::kType, {1, 1, 2, 3, 4});
  usually(RmppHeader::kStatus, {0});
  usually(RmppHeader::kSegment, {0, 1, 1, 2, 3});
  usually(RmppHeader::kLengthOrWindow, {0, 1, 220, 440});
  std::ranges::copy(std::array<uint8_t, 3>{0, 0, 1}, packet.bytes.begin() + 37);  // The OUI.
  return packet;
}

inline absl::Status SendRaw(const Qp& qp, const Packet& packet, const Address& to) {
  return internal::Enter<internal::QpObject>(qp, [&](internal::QpObject& object) {
    return object.shared().channel().Send({packet.bytes, to});
  });
}

}  // namespace madrigal::testing_support
