// A cabling plan, and how a subnet differs from one. Nodes are told by their names.
#pragma once

#include "madrigal/smi/subnet/names.h"

namespace madrigal {

// One row of a plan, as it was written.
struct PlannedCable {
  struct End {
    std::string node{};  // A name, as for SubnetNames.
    std::string port{};  // "21", "Port 21", or with a host its adapter: "mlx5_0".
  };

  End from{};
  End to{};
  std::string rate{};  // "4xNDR", "NDR" or "400G". If it is empty, any will do.
  uint32_t row = 0;    // From 1, as a spreadsheet counts.
};

using CablingPlan = std::vector<PlannedCable>;

// The subnet's own cables, sorted by name.
CablingPlan ListCables(const SubnetMap& map, const NameMap& names = {});

// A spreadsheet's rows, the empty ones too.
using Sheet = std::vector<std::vector<std::string>>;

// Finds the header, and reads the rows below it. It fails if there is no header.
absl::StatusOr<CablingPlan> PlanInSheet(const Sheet& sheet);
// With the header "from,from_port,to,to_port,rate". No cell begins as a formula does.
Sheet SheetOfPlan(const CablingPlan& plan);

struct PlanDifference {
  // Later releases may add kinds.
  enum class Kind : uint8_t {
    kSwappedCables,
    kMiswiredCable,
    kMissingCable,
    kSlowCable,
    kUnseenCable,  // It may be there, beyond a port that does not answer.
    kConflictingRow,
    kUnknownRow,
    kUnplannedCable,
  };

  Kind kind = Kind::kMiswiredCable;
  std::vector<uint32_t> rows{};
  std::vector<PortRef> ports{};  // The planned ones, as far as the subnet has them.
  std::string text{};            // Safe for a terminal.
};

// As in reports and JSON: "miswired_cable".
std::string ToString(PlanDifference::Kind kind);

struct PlanReport {
  std::vector<std::string> summary{};         // A sentence for each common cause.
  std::vector<PlanDifference> differences{};  // By kind, and then by row.
  std::vector<PlanDifference> unplanned{};    // The cables of which the plan mentions neither end.
  size_t matched_count = 0;                   // Of the cables that are where they were planned.
  // Of those, the ones whose row leaves the port open, and whose rate the row or the map does not
  // give.
  size_t loosely_matched_count = 0;
  size_t unknown_rate_count = 0;
};

PlanReport CompareWithPlan(const SubnetMap& map, const CablingPlan& plan,
                           const NameMap& names = {});

}  // namespace madrigal
