// Finds the ports that one end of a planned cable could mean.
#pragma once

#include <map>
#include <span>

#include <absl/container/flat_hash_map.h>

#include "madrigal/smi/subnet/names/port_names.h"
#include "madrigal/smi/subnet/plan.h"

namespace madrigal::internal {

struct FoundEnd {
  // The one port that it means, or none.
  PortRef port() const { return ports.size() == 1 ? ports[0] : PortRef(); }
  bool Has(PortRef ref) const { return std::ranges::binary_search(ports, ref); }

  std::span<const PortRef>
      ports;                // In order. Several if the plan leaves it open. The finder keeps them.
  std::string text;         // For a report.
  std::string problem;      // Why there is no port.
  std::string absent_name;  // Set if the subnet has no such node, which may only be off.
};

class EndFinder {
 public:
  EndFinder(const SubnetMap& map, const PortNames& names) : map_(map), names_(names) {}

  FoundEnd Find(const PlannedCable::End& end);

 private:
  const std::vector<NodeIndex>& NodesCalled(const std::string& name);
  // The node's name and the port's label, once the port's cell has given up its part of the name.
  std::pair<std::string, std::string> NameAndLabelOf(const PlannedCable::End& end);
  bool AreAdapters(const std::vector<NodeIndex>& nodes) const;
  std::vector<PortRef> PortsLabelled(const std::vector<NodeIndex>& nodes,
                                     std::string_view label) const;

  const SubnetMap& map_;
  const PortNames& names_;
  absl::flat_hash_map<std::string, std::vector<NodeIndex>> nodes_;             // By name.
  std::map<std::pair<std::string, std::string>, std::vector<PortRef>> ports_;  // By name and label.
};

}  // namespace madrigal::internal
