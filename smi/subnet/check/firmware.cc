// Whether the nodes of one model run one firmware.

#include <map>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/sweep/firmware_reader.h"

namespace madrigal::internal {
namespace {

// Each board, which its PSID names, has firmware of its own.
using Model = std::pair<uint16_t, std::string>;
using PortsByVersion = std::map<std::string, std::vector<PortRef>>;

void CompareVersions(const Subject& subject, const Model& model, const PortsByVersion& by_version,
                     CheckReport& report) {
  std::map<std::string, size_t> counts;
  for (const auto& [version, ports] : by_version) counts[version] = ports.size();
  const auto* const usual = MajorityIn(counts);
  if (usual == nullptr) return;
  std::vector<Case> cases;
  for (const auto& [version, ports] : by_version) {
    if (version == usual->first) continue;
    for (const PortRef ref : ports)
      cases.push_back({{ref}, fmt::format("{} runs {}", subject.names.Of(ref.node), version)});
  }
  SortByText(cases);
  std::string text =
      fmt::format("{} other firmware than the {} that {} of the same model run (device {}{})",
                  Counted(cases.size(), "node runs", "nodes run"), usual->first, usual->second,
                  model.first, model.second.empty() ? "" : ", PSID " + Escaped(model.second));
  AddNote(Finding::Kind::kMixedFirmware, std::move(text), std::move(cases), report);
}

}  // namespace

absl::Status NoteMixedFirmware(PerfQueryService& vendor, std::optional<uint16_t> p_key,
                               const Subject& subject, const CounterSample& sample,
                               CheckReport& report) {
  const SubnetMap& map = subject.map;
  std::map<Model, PortsByVersion> by_model;
  size_t told_count = 0;
  const auto is_worth_asking = [&](PortRef ref) {
    // A node that has not given its counters would cost another timeout.
    return subject.scope.Includes(ref) && (sample.empty() || !sample[ref.node].ports.empty());
  };
  RETURN_IF_ERROR(AskForFirmware(vendor, map, p_key, is_worth_asking,
                                 [&](PortRef ref, const absl::StatusOr<GeneralInfo>& info) {
                                   if (!info.ok()) return;
                                   const Model model{map.nodes[ref.node].device_id,
                                                     info->Get(GeneralInfo::kPsid)};
                                   by_model[model][FirmwareVersionIn(*info)].push_back(ref);
                                   ++told_count;
                                 }));
  for (const auto& [model, by_version] : by_model)
    CompareVersions(subject, model, by_version, report);
  if (const size_t count = subject.scope.CountNodes(map); told_count < count) {
    report.not_checked.push_back(
        {"the firmware of " + Counted(count - told_count, "node", "nodes"),
         "only Mellanox's nodes tell it, and only to a full member of their partition"});
  }
  return absl::OkStatus();
}

}  // namespace madrigal::internal
