// Looks a subnet over for faults. It changes nothing there.
#pragma once

#include "madrigal/smi/subnet/check/finding.h"
#include "madrigal/smi/subnet/map/snapshot.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

struct CheckReport {
  struct Omission {
    std::string check;
    std::string reason;
    std::vector<PortRef> ports{};  // If only these were left out.
  };

  Findings findings;  // Worst first.
  std::vector<Omission> not_checked;
};

// All that needs nothing but the map, whether that was saved or discovered.
CheckReport CheckMap(const SubnetMap& map);

// The same, and what a listing of links adds to its map. It names the checks that the file cannot
// support. A file with each port's settings supports more, through a live check of its twin.
CheckReport CheckSaved(const Snapshot& saved);

struct LiveCheck {
  SmpQueryService& smp;
  PerfQueryService& perf;
  // Between the two samples of the counters, and of the ports that are short of Active.
  Duration interval;
  std::optional<uint16_t> p_key{};  // For the counters.
  PartSet made_up = 0;              // On a twin. These are not checked.
};

// Blocks. `map` must come from Discover(). Its ports that were short of Active are read again.
absl::StatusOr<CheckReport> CheckSubnet(const LiveCheck& live, SubnetMap& map);

}  // namespace madrigal::internal
