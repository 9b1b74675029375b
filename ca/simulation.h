// What can be arranged on an embedded fabric.
#pragma once

#include "madrigal/al/types.h"

namespace madrigal {

// Applied to each packet that crosses a link, in each direction. Chances run from 0 to 100.
struct SimFaults {
  double loss_percent = 0;
  double duplicate_percent = 0;
  // A packet that is picked is held back for a random time up to `reorder_delay_max`.
  double reorder_percent = 0;
  Duration reorder_delay_max = std::chrono::milliseconds(1);
  Duration delay_per_hop{};
};

}  // namespace madrigal
