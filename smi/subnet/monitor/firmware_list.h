// The firmware of a subnet's nodes, kept from one discovery to the next.
#pragma once

#include "madrigal/smi/subnet/monitor/map_labels.h"
#include "madrigal/smi/subnet/monitor/monitor_snapshot.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

class FirmwareList {
 public:
  // Blocks. It asks the nodes that are new or back, and those that were last asked before `stale`.
  // `vendor` is for kMellanoxClass.
  absl::Status Refresh(PerfQueryService& vendor, const MapLabels& labels, Instant stale);
  std::vector<NodeFirmware> List() const;

 private:
  struct Entry {
    Instant asked;
    std::optional<NodeFirmware> firmware;
  };

  std::map<Guid, Entry> entries_;
};

}  // namespace madrigal::internal
