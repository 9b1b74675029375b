// The checks, one by one. Each adds to `findings`. Those that take a query service block, and fail
// only if it is destroyed.
#pragma once

#include <set>

#include "madrigal/smi/subnet/check/check.h"
#include "madrigal/smi/subnet/check/notes.h"
#include "madrigal/smi/subnet/sweep/counter_reader.h"

namespace madrigal::internal {

inline constexpr const char* kBuiltForItsRateReason =
    "HDR100 and NDR200 adapters, XDR planes and built-in routers claim more than they have";

inline constexpr const char* kHostsReason = "hosts were named";

// These pass over whatever the map does not say.
void CheckGaps(const SubnetMap& map, Findings& findings);
void CheckGuids(const SubnetMap& map, Findings& findings);
void CheckEachHasLid(const SubnetMap& map, Findings& findings);
void CheckLids(const SubnetMap& map, Findings& findings);
void CheckRates(const SubnetMap& map, const std::set<PortRef>& fdr10_disabled, CheckReport& report);
void CheckMtus(const SubnetMap& map, Findings& findings);
void CheckPortStates(const SubnetMap& map, Findings& findings);

bool MostHaveLids(const SubnetMap& map);

// The first two compare a node with many others, so they need the whole map.
void NoteWrongRails(const Subject& subject, CheckReport& report);
void NoteFewerUplinks(const Subject& subject, CheckReport& report);
// Only among hosts that were named, since those of a job are alike and a cluster's are not.
void NoteFewerAdapters(const Subject& subject, CheckReport& report);
void NoteSameNames(const Subject& subject, CheckReport& report);
void NoteUnnamedAdapters(const Subject& subject, CheckReport& report);

// All of the above.
void CheckWhatTheMapShows(const Subject& subject, bool is_map_whole,
                          const std::set<PortRef>& fdr10_disabled, CheckReport& report);
// Removes what is out of scope, sorts the rest, and adds what no check ever sees.
void FinishReport(const Subject& subject, CheckReport& report);

// The ports that have a link, or are trying to get one, and are not Active.
std::vector<PortRef> PortsShortOfActive(const SubnetMap& map);

// The ends of QDR links that could run at FDR10 but have it disabled, which a map does not record.
// An end that does not tell is among them, and is a finding.
absl::StatusOr<std::set<PortRef>> FindPortsWithFdr10Disabled(SmpQueryService& smp,
                                                             const SubnetMap& map,
                                                             Findings& findings);

// Returns whether a master answered.
absl::StatusOr<bool> CheckManagers(SmpQueryService& smp, const SubnetMap& map, CheckReport& report);
void CheckForwarding(const Subject& subject, const ForwardingTables& tables,
                     std::span<const Destination> destinations, Findings& findings);
absl::Status CheckPartitions(SmpQueryService& smp, const Subject& subject, CheckReport& report);

// In place of `sa` these take the reason why none can be asked. They report what stops them.
void CheckCreditLoops(SmpQueryService& smp, const absl::StatusOr<SaClient>& sa,
                      const Subject& subject, const ForwardingTables& tables,
                      std::vector<Destination> destinations, CheckReport& report);
void CheckMulticast(const LiveCheck& live, const absl::StatusOr<SaClient>& sa, const SubnetMap& map,
                    CheckReport& report);

// The end ports that were silent to a limited member, and by their own P_Key tables had to be.
absl::StatusOr<std::set<PortRef>> FindPortsOutOfReach(SmpQueryService& smp, const SubnetMap& map,
                                                      const CounterSample& sample);

// Silence is no finding at the ports of `out_of_reach`.
void CheckCounters(const CounterSample& first, const CounterSample& second,
                   const std::set<PortRef>& out_of_reach, const SubnetMap& map,
                   CheckReport& report);
void NoteCountedErrors(const Subject& subject, const CounterSample& first,
                       const CounterSample& second, CheckReport& report);
void NoteCongestion(const Subject& subject, const CounterSample& first, const CounterSample& second,
                    Duration between, CheckReport& report);

// `sample` is empty if the counters were not read.
absl::Status NoteMixedFirmware(PerfQueryService& vendor, std::optional<uint16_t> p_key,
                               const Subject& subject, const CounterSample& sample,
                               CheckReport& report);

}  // namespace madrigal::internal
