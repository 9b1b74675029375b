// A gap as a comment in a topology file, which other tools pass over:
//
//   # Incomplete (v1): unknown-neighbor "S-0002c90200400000"[3] "does not answer"
//   # Incomplete (v1): duplicate-guid "S-0002c90200400000"[4] 0x0002c90300100000[1] "node7 mlx5_0"
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

struct GapLine {
  std::string_view node_id;
  SubnetGap gap;  // Its port has a number, but no node.
};

std::string FormatGapLine(const GapLine& line);
bool IsGapLine(std::string_view line);
// The id points into `line`.
absl::StatusOr<GapLine> ParseGapLine(std::string_view line);

}  // namespace madrigal::internal
