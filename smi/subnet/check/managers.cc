// Whether the subnet has exactly one master.

#include <map>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

bool RunsManager(const SubnetPort& port) {
  return port.info && (port.info->Get(PortInfo::kCapabilityMask) & PortInfo::kIsSm) != 0;
}

std::string WhyNoMaster(size_t answering, bool map_is_complete) {
  if (answering > 0)
    return fmt::format("there is no master subnet manager, only {} not in charge",
                       Counted(answering, "that is", "that are"));
  return map_is_complete ? "there is no master subnet manager; start one (opensm)"
                         : "there is no master subnet manager among the nodes that answer";
}

}  // namespace

absl::Status CheckManagers(SmpQueryService& smp, const SubnetMap& map, Findings& findings) {
  std::map<PortRef, absl::StatusOr<SmInfo>> managers;
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) {
    for (const PortRef ref : EndPortsOf(map)) {
      if (!RunsManager(map.port(ref))) continue;
      batch.Get<SmInfo>(
          batch.AddTarget(RouteTo(map, ref)), {},
          [&managers, ref](const absl::StatusOr<SmInfo>& info) { managers[ref] = info; });
    }
  }));
  std::vector<PortRef> masters;
  std::vector<PortRef> others;
  for (const auto& [ref, info] : managers) {
    if (info.ok()) {
      (info->Get(SmInfo::kState) == SmState::kMaster ? masters : others).push_back(ref);
    } else {
      findings.push_back({Finding::Severity::kWarning,
                          Finding::Kind::kManager,
                          {ref},
                          "this port says that it runs a subnet manager, which does not answer"});
    }
  }
  if (masters.empty()) {
    findings.push_back({.kind = Finding::Kind::kManager,
                        .ports = others,
                        .text = WhyNoMaster(others.size(), map.gaps.empty())});
  } else if (masters.size() > 1) {
    findings.push_back(
        {.kind = Finding::Kind::kManager,
         .ports = masters,
         .text = fmt::format(
             "{} subnet managers each say that they are master; do their SM_Keys differ?",
             masters.size())});
  }
  return absl::OkStatus();
}

}  // namespace madrigal::internal
