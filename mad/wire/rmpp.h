// The header of the reliable multi-packet protocol.
#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal {

enum class RmppType : uint8_t { kData = 1, kAck = 2, kStop = 3, kAbort = 4 };

enum class RmppStatus : uint8_t {
  kNormal = 0,
  kNoResources = 1,  // The only one for STOP. The rest are for ABORT.
  kTookTooLong = 118,
  kInconsistentLast = 119,
  kInconsistentFirst = 120,
  kBadType = 121,
  kWindowTooSmall = 122,
  kSegmentTooBig = 123,
  kIllegalStatus = 124,
  kUnsupportedVersion = 125,
  kTooManyRetries = 126,
  kUnspecified = 127,
};

// The classes whose messages can be longer than one MAD.
constexpr bool HasRmpp(ManagementClass value) {
  return value == ManagementClass::kSubnetAdministration || value == ManagementClass::kDevice ||
         value == ManagementClass::kDeviceAdministration ||
         value == ManagementClass::kBootInformation || HasOui(value);
}

// IBA 13.6.2.1. A message goes by RMPP if it is marked active; the MAD service fills in the rest.
struct RmppHeader {
  template <typename T>
  using F = Field<Packet, T>;

  static constexpr F<uint8_t> kVersion{"version", "RmppVers", 192, 8};
  static constexpr F<RmppType> kType{"type", "RmppType", 200, 8};
  static constexpr F<uint8_t> kResponseTime{"response_time", "RmppResp", 208, 5};
  static constexpr F<bool> kLast{"last", "RmppLast", 213, 1};
  static constexpr F<bool> kFirst{"first", "RmppFirst", 214, 1};
  static constexpr F<bool> kActive{"active", "RmppActive", 215, 1};
  static constexpr F<RmppStatus> kStatus{"status", "RmppStatus", 216, 8, FieldFormat::kHex};
  static constexpr F<uint32_t> kSegment{"segment", "RmppSegNum", 224, 32};
  static constexpr F<uint32_t> kLengthOrWindow{"length_or_window", "RmppData2", 256, 32};
  static constexpr auto kFields = internal::FieldList(kVersion, kType, kResponseTime, kLast, kFirst,
                                                      kActive, kStatus, kSegment, kLengthOrWindow);
};

}  // namespace madrigal
