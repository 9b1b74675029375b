// Finds the MAD in a captured frame.
#pragma once

#include "madrigal/tools/replay/model/record.h"

namespace madrigal::replay {

struct DecodedFrame {
  enum class Kind : uint8_t { kMad, kOther, kCutShort };
  Kind kind;
  WirePacket packet;
};

// InfiniBand, bare or in ERF, and RoCE 1 and 2 on Ethernet or in Linux's cooked capture.
bool IsKnownLinkType(int link_type);
DecodedFrame DecodeFrame(int link_type, ByteView frame);

}  // namespace madrigal::replay
