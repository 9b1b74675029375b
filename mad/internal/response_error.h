// A response's error status as an absl::Status that still carries the number.
#pragma once

#include <optional>

#include <absl/status/status.h>

#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {

absl::Status ResponseError(ByteView request, const Address& to, MadStatus status);
std::optional<MadStatus> StatusCarriedBy(const absl::Status& error);

// Whether a request failed by silence or by what was answered. Any other failure is on this side,
// such as a refused send, a daemon that has gone or a request that a recording lacks.
bool CameFromTheFabric(const absl::Status& error);

// For a recording that is run again and lacks `what`.
absl::Status NotRecorded(std::string_view what);
bool IsNotRecorded(const absl::Status& error);

// The kind of NotRecorded() in which the recording is whole, so the request was never made.
absl::Status NeverRequested();
bool WasNeverRequested(const absl::Status& error);

}  // namespace madrigal::internal
