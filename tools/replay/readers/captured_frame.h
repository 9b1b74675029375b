// A frame as either format of capture gives it.
#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal::replay {

struct CapturedFrame {
  int link_type = 0;
  uint32_t seconds = 0;
  uint32_t nanoseconds = 0;
  uint32_t size_on_wire = 0;
  ByteView bytes;  // Valid until the next frame is read.
};

}  // namespace madrigal::replay
