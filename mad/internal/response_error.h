// A response's error status as an absl::Status that still carries the number.
#pragma once

#include <optional>

#include <absl/status/status.h>

#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {

absl::Status ResponseError(ByteView request, const Address& to, MadStatus status);
std::optional<MadStatus> StatusCarriedBy(const absl::Status& error);

}  // namespace madrigal::internal
