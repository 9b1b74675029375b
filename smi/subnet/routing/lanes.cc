#include "madrigal/smi/subnet/routing/lanes.h"

#include "madrigal/smi/subnet/sweep/end_port_targets.h"

namespace madrigal::internal {

absl::StatusOr<ServiceLevels> ReadServiceLevels(const SaClient& sa, Lid source) {
  constexpr uint8_t kPathsToPortMax = 127;
  const absl::StatusOr<std::vector<PathRecord>> paths =
      sa.GetTable(SaQuery<PathRecord>()
                      .Where(PathRecord::kSourceLid, source)
                      .Where(PathRecord::kPathCount, kPathsToPortMax));
  if (!paths.ok()) return WithContext("the SA did not give the paths' SLs", paths.status());
  ServiceLevels levels;
  for (const PathRecord& path : *paths)
    levels.emplace(path.Get(PathRecord::kDestinationLid), path.Get(PathRecord::kSl));
  return levels;
}

// A switch without such maps has only VL 0.
void LaneMaps::Want(PortRef in, PortNumber out) {
  if (!maps_.try_emplace({in, out}).second) return;
  const std::optional<PortInfo>& own = map_.end_port(in).info;
  if (!own || (own->Get(PortInfo::kCapabilityMask) & PortInfo::kHasSlMapping) != 0)
    unread_.emplace_back(in, out);
}

absl::Status LaneMaps::Read(SmpQueryService& smp) {
  std::optional<NodeIndex> silent;
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) {
    EndPortTargets targets(batch, map_);
    for (const Crossing& crossing : std::exchange(unread_, {})) {
      const auto [in, out] = crossing;
      batch.Get<SlToVlTable>(targets.For(in), {.modifier = uint32_t{in.port} << 8 | out},
                             [&, crossing](const absl::StatusOr<SlToVlTable>& table) {
                               if (table.ok()) maps_[crossing] = *table;
                               if (!table.ok()) silent = crossing.first.node;
                             });
    }
  }));
  if (!silent) return absl::OkStatus();
  return Error(Code::kUnavailable, "{} did not give its SL-to-VL maps",
               DescribeNode(map_.nodes[*silent]));
}

}  // namespace madrigal::internal
