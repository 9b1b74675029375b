// What a MAD's header says about it. Each function takes at least 256 bytes.
#pragma once

#include "madrigal/al/provider/provider.h"
#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {

inline constexpr uint8_t kBaseVersion = 1;
inline constexpr size_t kCommonHeaderSize = 24;
inline constexpr uint8_t kResponseBit = 0x80;

inline ManagementClass ClassOf(ByteView mad) { return Read(mad, Header::kClass); }
inline Method MethodOf(ByteView mad) { return Read(mad, Header::kMethod); }
inline TidLow TidLowOf(ByteView mad) { return static_cast<TidLow>(Read(mad, Header::kTid)); }
inline bool IsDirected(ByteView mad) { return ClassOf(mad) == ManagementClass::kSubnetDirected; }

// Whether it keeps its TID and is routed by it. As in Linux, that includes two kinds without the R
// bit.
inline bool IsResponse(ByteView mad) {
  return (Raw(MethodOf(mad)) & kResponseBit) != 0 || MethodOf(mad) == Method::kTrapRepress ||
         (ClassOf(mad) == ManagementClass::kBaseboard && (Read(mad, Header::kModifier) & 1) != 0);
}

inline MadStatus MadStatusOf(ByteView mad) {
  return IsDirected(mad) ? Read(mad, DirectedHeader::kStatus) : Read(mad, Header::kStatus);
}

constexpr uint8_t UsualClassVersion(ManagementClass value) {
  return value == ManagementClass::kSubnetAdministration ||
                 value == ManagementClass::kCommunication ||
                 value == ManagementClass::kCongestionControl
             ? 2
             : 1;
}

// Where the class's headers end and its attribute begins.
constexpr size_t DataOffset(ManagementClass value) {
  if (value == ManagementClass::kSubnetAdministration) return 56;
  if (HasOui(value)) return 40;
  const bool has_padding =
      IsSmpClass(value) || value == ManagementClass::kPerformance ||
      value == ManagementClass::kBaseboard || value == ManagementClass::kDevice ||
      value == ManagementClass::kDeviceAdministration ||
      value == ManagementClass::kBootInformation || value == ManagementClass::kCongestionControl;
  return has_padding ? 64 : kCommonHeaderSize;
}

inline constexpr size_t kSmpDataSize = 64;
inline ByteView SmpData(ByteView smp) { return smp.subspan(64, kSmpDataSize); }
inline ByteSpan SmpData(ByteSpan smp) { return smp.subspan(64, kSmpDataSize); }

// Turns a request into its response, in place.
void MakeResponse(ByteSpan mad, MadStatus status);

// Turns a Get or Set that nobody takes into the error that Linux answers with. Returns false for
// other methods, which get silence.
bool MakeUnclaimedResponse(ByteSpan mad);

// Whether a responder with this registration takes the request.
bool Takes(const MethodRegistration& registration, ByteView request);

}  // namespace madrigal::internal
