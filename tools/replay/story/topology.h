// A saved fabric, for the names of what logs give only as numbers.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "madrigal/smi/subnet/map/snapshot.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::replay {

class Topology {
 public:
  Topology(SubnetSnapshot saved, const NameMap& names);

  const SubnetMap& map() const { return saved_.topology.map(); }
  const SubnetNames& names() const { return names_; }

  // Each gives a switch's port 0 or an adapter's port, or none. A node's GUID gives port 0.
  PortRef PortWith(Guid guid) const;
  PortRef PortWith(Lid lid) const;
  // With its number only where the node's name would leave the port open.
  std::string NameOf(PortRef port) const;

  // The ports that a directed route such as "0,1,5" leaves by, as far as cables are known.
  struct Walk {
    std::vector<PortRef> exits;
    PortRef end;  // None if the route goes beyond the last of the exits.
  };
  Walk Follow(NodeIndex origin, std::string_view route) const;
  // The ports that packets leave by, if the file has forwarding tables.
  std::vector<PortRef> ExitsBetween(PortRef from, PortRef to) const;

 private:
  const internal::Snapshot saved_;
  const SubnetNames names_;
  absl::flat_hash_map<Guid, PortRef> by_guid_;
  absl::flat_hash_map<Lid, PortRef> by_lid_;
};

}  // namespace madrigal::replay
