#pragma once

#include <absl/status/statusor.h>

#include "madrigal/ca/protocol/monitoring.h"

namespace madrigal::remote {

// A running monitor, in this process or in a daemon. Any thread may ask it, and it answers from
// what it already knows.
class MonitorSource {
 public:
  virtual ~MonitorSource() = default;

  virtual absl::StatusOr<QueryLinks::Answer> Ask(const QueryLinks& query) = 0;
  virtual absl::StatusOr<QueryEvents::Answer> Ask(const QueryEvents& query) = 0;
};

}  // namespace madrigal::remote
