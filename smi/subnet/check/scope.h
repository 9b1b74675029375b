// The part of a subnet that a check looks at.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "madrigal/smi/subnet/routing/tables.h"

namespace madrigal::internal {

class Scope {
 public:
  // The hosts with their own cables. A switch among them comes with all its cables. Without any
  // host, all of the subnet.
  Scope(const SubnetMap& map, std::span<const NodeIndex> hosts);

  // Each adds the cables and switches between the hosts.
  void AddShortestPaths(const SubnetMap& map);
  void AddRoutes(const SubnetMap& map, const ForwardingTables& tables,
                 std::span<const Destination> destinations);

  bool is_whole() const { return is_whole_; }
  const std::vector<PortRef>& host_ports() const { return host_ports_; }  // Those with a cable.
  bool Includes(PortRef ref) const { return is_whole_ || ports_.contains(ref); }
  bool IncludesAny(std::span<const PortRef> refs) const;
  size_t CountNodes(const SubnetMap& map) const;

 private:
  void AddCable(const SubnetMap& map, PortRef ref);

  bool is_whole_;
  std::vector<PortRef> host_ports_;
  absl::flat_hash_set<PortRef> ports_;
};

}  // namespace madrigal::internal
