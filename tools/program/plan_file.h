// Cabling plans as CSV.
#pragma once

#include <variant>

#include "madrigal/smi/subnet/plan.h"
#include "madrigal/smi/subnet/snapshot.h"

namespace madrigal::cli {

inline constexpr size_t kPlanCellsMax = 8'000'000;

// The comma, semicolon or tab with which the text has a plan's header, if it has one.
std::optional<char> SeparatorOfPlan(std::string_view text);
absl::StatusOr<CablingPlan> ParsePlan(std::string_view text);

bool IsNamedAsPlan(const std::string& path);
using PlanOrSnapshot = std::variant<CablingPlan, SubnetSnapshot>;
// The content tells which it is, and the name only whose error to give. It may be a pipe, so it is
// read once.
absl::StatusOr<PlanOrSnapshot> LoadPlanOrSnapshot(const std::string& path);

std::string FormatPlan(const CablingPlan& plan);

}  // namespace madrigal::cli
