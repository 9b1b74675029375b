// A connection's addresses and failures, in words.
#pragma once

#include <absl/status/status.h>

#include "madrigal/mad/cm/provider/cm.h"

namespace madrigal::internal {

// "127.77.0.2" or "fe80::2:c903:10:1".
std::string HostText(const CmAddress& address);

// What an event of an attempt to connect, or to accept, means if it is a failure. Otherwise OK.
absl::Status FailureIn(const CmEvent& event);

// The private data of the REJ that has caused a failure.
std::optional<std::vector<uint8_t>> RejectDataIn(const absl::Status& failure);

}  // namespace madrigal::internal
