// Cabling plans as CSV.
#pragma once

#include "madrigal/smi/subnet/plan.h"

namespace madrigal::cli {

inline constexpr size_t kPlanCellsMax = 8'000'000;

// The comma, semicolon or tab with which the text has a plan's header, if it has one.
std::optional<char> SeparatorOfPlan(std::string_view text);
absl::StatusOr<CablingPlan> ParsePlan(std::string_view text);

std::string FormatPlan(const CablingPlan& plan);

}  // namespace madrigal::cli
