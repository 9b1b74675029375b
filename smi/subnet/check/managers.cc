// Whether the subnet has exactly one master.

#include <map>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/sweep/manager_reader.h"

namespace madrigal::internal {
namespace {

// The ports that say that they run a manager, by what the manager answers.
struct Managers {
  std::vector<PortRef> masters;
  std::vector<PortRef> others;
  bool any_is_silent = false;
};

void NoteManager(PortRef ref, const absl::StatusOr<SmInfo>& info, Managers& managers,
                 Findings& findings) {
  if (info.ok()) {
    (info->Get(SmInfo::kState) == SmState::kMaster ? managers.masters : managers.others)
        .push_back(ref);
    return;
  }
  const bool is_silent = !ResponseStatus(info.status());
  managers.any_is_silent = managers.any_is_silent || is_silent;
  findings.push_back({Finding::Severity::kWarning,
                      is_silent ? Finding::Kind::kNoAnswer : Finding::Kind::kManager,
                      {ref},
                      fmt::format("this port says that it runs a subnet manager, {}",
                                  is_silent ? "which does not answer" : "but refuses SMInfo")});
}

Lid LocalSmLid(const SubnetMap& map) {
  return map.port(map.origin).info.value_or(PortInfo()).Get(PortInfo::kSmLid);
}

bool HasLid(const SubnetMap& map, Lid lid) {
  return IsUnicast(lid) && std::ranges::any_of(EndPortsOf(map), [&](PortRef ref) {
           return map.port(ref).lid == lid;
         });
}

// Why a master may be there unseen. One beyond a gap would have given the local port its own LID.
std::optional<std::string> WhyMasterMayBeUnseen(const SubnetMap& map, const Managers& managers) {
  if (IsLocalPortDown(map)) return "the local port is not Active";
  if (managers.any_is_silent || (!map.gaps.empty() && !HasLid(map, LocalSmLid(map))))
    return "not every node answered";
  return std::nullopt;
}

std::string NoMasterText(const SubnetMap& map, const Managers& managers) {
  if (!managers.others.empty())
    return fmt::format("there is no master subnet manager, only {} not in charge",
                       Counted(managers.others.size(), "that is", "that are"));
  if (const Lid lid = LocalSmLid(map); IsUnicast(lid) && !HasLid(map, lid)) {
    return fmt::format(
        "no master subnet manager can be reached: no cable leads to LID {}, where the last one was",
        Raw(lid));
  }
  return "there is no master subnet manager; start one (opensm)";
}

}  // namespace

absl::StatusOr<bool> CheckManagers(SmpQueryService& smp, const SubnetMap& map,
                                   CheckReport& report) {
  Managers managers;
  RETURN_IF_ERROR(AskManagers(smp, map, [&](PortRef ref, const absl::StatusOr<SmInfo>& info) {
    NoteManager(ref, info, managers, report.findings);
  }));
  std::ranges::sort(managers.masters);
  std::ranges::sort(managers.others);
  if (managers.masters.size() > 1) {
    report.findings.push_back(
        {.kind = Finding::Kind::kManager,
         .ports = managers.masters,
         .text = fmt::format(
             "{} subnet managers each say that they are master; do their SM_Keys differ?",
             managers.masters.size())});
  }
  if (!managers.masters.empty()) return true;
  if (const std::optional<std::string> reason = WhyMasterMayBeUnseen(map, managers)) {
    report.not_checked.push_back({"managers", *reason});
  } else {
    report.findings.push_back({.kind = Finding::Kind::kManager,
                               .ports = managers.others,
                               .text = NoMasterText(map, managers)});
  }
  return false;
}

}  // namespace madrigal::internal
