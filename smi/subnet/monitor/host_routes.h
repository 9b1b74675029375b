// Keeps the links of some lists of hosts up to date, so that all who ask for one list share one
// reading of the forwarding tables.
#pragma once

#include "madrigal/smi/subnet/monitor/map_labels.h"
#include "madrigal/smi/subnet/monitor/monitor_snapshot.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

struct KnownSubnet {
  const MapLabels& labels;
  const PortList& ports;  // With those of the nodes that are gone.
  const NameMap& names;
};

class HostRoutes {
 public:
  static constexpr size_t kListsMax = 64;

  // `hosts` is as for SubnetNames::FindNodes(). A list is forgotten a minute after the last call
  // for it, or when it is the oldest of too many.
  void Follow(const std::string& hosts, Instant now);
  // The subnet is not as it was.
  void NoteChange(Instant now);

  std::optional<Instant> due() const;
  // Blocks, and reads the routes of the one list that is most overdue.
  void Refresh(SmpQueryService& smp, const KnownSubnet& subnet);

  // Whether it sends on a link of any list.
  bool Includes(PortKey port) const;
  std::map<std::string, std::shared_ptr<const HostLinks>> Results() const;

 private:
  struct Entry {
    Instant wanted;
    Instant due;
    std::shared_ptr<const HostLinks> links;
  };

  std::map<std::string, Entry> entries_;
  std::optional<Instant> changed_;
  Instant rest_end_;
};

}  // namespace madrigal::internal
