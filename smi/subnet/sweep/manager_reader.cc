#include "madrigal/smi/subnet/sweep/manager_reader.h"

#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {

absl::Status AskManagers(SmpQueryService& smp, const SubnetMap& map,
                         absl::FunctionRef<void(PortRef, const absl::StatusOr<SmInfo>&)> take) {
  return smp.Run([&](SmpBatch& batch) {
    for (const PortRef ref : EndPortsOf(map)) {
      const std::optional<PortInfo>& info = map.port(ref).info;
      if (info && (info->Get(PortInfo::kCapabilityMask) & PortInfo::kIsSm) != 0)
        batch.Get<SmInfo>(batch.AddTarget(RouteTo(map, ref)), {}, std::bind_front(take, ref));
    }
  });
}

}  // namespace madrigal::internal
