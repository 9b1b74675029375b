// The checks, one by one. Each adds to `findings`. Those that take a query service block, and fail
// only if it is destroyed.
#pragma once

#include <set>

#include "madrigal/smi/subnet/check/check.h"
#include "madrigal/smi/subnet/sweep/counter_reader.h"

namespace madrigal::internal {

inline constexpr const char* kBuiltForItsRateReason =
    "HDR100 and NDR200 adapters, XDR planes and built-in routers claim more than they have";

// These pass over whatever the map does not say.
void CheckGaps(const SubnetMap& map, Findings& findings);
void CheckGuids(const SubnetMap& map, Findings& findings);
void CheckLids(const SubnetMap& map, Findings& findings);
void CheckRates(const SubnetMap& map, const std::set<PortRef>& fdr10_disabled, CheckReport& report);
void CheckMtus(const SubnetMap& map, Findings& findings);
void CheckPortStates(const SubnetMap& map, Findings& findings);

// The ports that have a link, or are trying to get one, and are not Active.
std::vector<PortRef> PortsShortOfActive(const SubnetMap& map);

// The ends of QDR links that could run at FDR10 but have it disabled, which a map does not record.
// An end that does not tell is among them, and is a finding.
absl::StatusOr<std::set<PortRef>> FindPortsWithFdr10Disabled(SmpQueryService& smp,
                                                             const SubnetMap& map,
                                                             Findings& findings);

absl::Status CheckManagers(SmpQueryService& smp, const SubnetMap& map, CheckReport& report);
absl::Status CheckForwarding(SmpQueryService& smp, const SubnetMap& map, Findings& findings);
absl::Status CheckPartitions(SmpQueryService& smp, const SubnetMap& map, Findings& findings);

// The end ports that were silent to a limited member, and by their own P_Key tables had to be.
absl::StatusOr<std::set<PortRef>> FindPortsOutOfReach(SmpQueryService& smp, const SubnetMap& map,
                                                      const CounterSample& sample);

// Silence is no finding at the ports of `out_of_reach`.
void CheckCounters(const CounterSample& first, const CounterSample& second,
                   const std::set<PortRef>& out_of_reach, const SubnetMap& map,
                   CheckReport& report);

}  // namespace madrigal::internal
