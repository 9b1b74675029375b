// QueryStatus, with the tail that its answer has grown since release 1.0.
#pragma once

#include "madrigal/ca/protocol/protocol.h"

namespace madrigal::remote {

struct QueryFullStatus : QueryStatus {
  struct Answer : QueryStatus::Answer {
    std::string trace_failure;  // Empty unless the trace file has stopped.
    uint64_t log_lines_dropped = 0;
    MADRIGAL_TAIL(m.trace_failure, m.log_lines_dropped)
  };
};

}  // namespace madrigal::remote
