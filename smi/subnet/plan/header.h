// Tells which of a spreadsheet's columns hold a plan.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace madrigal::internal {

// Below this many rows of titles and notes, no header is looked for.
inline constexpr size_t kRowsToHeaderMax = 100;

struct PlanColumns {
  struct End {
    std::optional<size_t> node;
    std::optional<size_t> port;

    bool operator==(const End&) const = default;
  };

  std::array<End, 2> ends;
  std::optional<size_t> rate;

  bool operator==(const PlanColumns&) const = default;
};

// Nothing unless the row names a column for each end's node, and one for a port at least.
std::optional<PlanColumns> ColumnsInHeader(const std::vector<std::string>& row);

}  // namespace madrigal::internal
