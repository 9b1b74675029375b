// Gets all of a monitor's links, a page at a time.
#pragma once

#include <functional>

#include <absl/status/statusor.h>

#include "madrigal/ca/protocol/monitoring.h"

namespace madrigal::cli {

using Readings = remote::QueryLinks::Answer;
using AskForLinks = std::function<absl::StatusOr<Readings>(const remote::QueryLinks& query)>;

absl::StatusOr<Readings> FetchReadings(const AskForLinks& ask, const std::string& hosts);

}  // namespace madrigal::cli
