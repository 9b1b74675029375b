#include "madrigal/smi/subnet/monitor/firmware_list.h"

#include "madrigal/smi/subnet/sweep/firmware_reader.h"

namespace madrigal::internal {

absl::Status FirmwareList::Refresh(PerfQueryService& vendor, const MapLabels& labels,
                                   Instant stale) {
  const SubnetMap& map = labels.map();
  const Instant now = vendor.now();
  std::erase_if(entries_, [&](const auto& each) { return !labels.FindNode(each.first); });
  const auto is_due = [&](PortRef ref) {
    const auto entry = entries_.find(map.nodes[ref.node].guid);
    return entry == entries_.end() || entry->second.asked < stale;
  };
  const auto take = [&](PortRef ref, const absl::StatusOr<GeneralInfo>& info) {
    Entry& entry = entries_[map.nodes[ref.node].guid];
    entry.asked = now;
    if (info.ok())
      entry.firmware = {labels.Of(ref).node, map.nodes[ref.node].device_id,
                        info->Get(GeneralInfo::kPsid), FirmwareVersionIn(*info)};
  };
  return AskForFirmware(vendor, map, std::nullopt, is_due, take);
}

std::vector<NodeFirmware> FirmwareList::List() const {
  std::vector<NodeFirmware> list;
  for (const auto& [guid, entry] : entries_) {
    if (entry.firmware) list.push_back(*entry.firmware);
  }
  return list;
}

}  // namespace madrigal::internal
