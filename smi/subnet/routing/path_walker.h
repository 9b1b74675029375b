// Follows the paths from many ports to one. Paths to one LID that meet stay together, so they form
// a tree, and each switch is passed once.
#pragma once

#include "madrigal/smi/subnet/routing/tables.h"

namespace madrigal::internal {

// Numbers all of a map's ports from 0, for tables by port.
class PortNumbering {
 public:
  explicit PortNumbering(const SubnetMap& map);

  uint32_t size() const { return firsts_.back(); }
  uint32_t operator()(PortRef ref) const { return firsts_[ref.node] + ref.port; }
  PortRef PortAt(uint32_t number) const;

 private:
  std::vector<uint32_t> firsts_;  // By node, and then the end.
};

class PathWalker {
 public:
  struct Hop {
    static constexpr uint32_t kNone = UINT32_MAX;

    PortRef out;            // A switch's port, or its port 0 if it has no route.
    uint32_t next = kNone;  // The hop that follows, which comes earlier in the list.
    uint32_t path_count = 0;
    bool arrives = false;
  };

  // `sources` are ports of adapters. The map and the tables must outlast the walker.
  PathWalker(const SubnetMap& map, const ForwardingTables& tables,
             std::span<const PortRef> sources);

  const PortNumbering& numbering() const { return numbering_; }

  // From each source but the destination itself, which must be one. Valid until the next call.
  std::span<const Hop> HopsTo(const Destination& destination);
  // Whether the path from `source` was one of those, and arrives.
  bool Arrives(PortRef source) const;

  // The switches' ports by which one path leaves, or none if it does not arrive.
  void Follow(PortRef source, const Destination& destination, std::vector<PortRef>& outs) const;

 private:
  struct Visit {
    uint32_t walk = 0;
    uint32_t hop = Hop::kNone;  // Until its place in the list is known.
  };

  PortRef OutputOf(NodeIndex node, Lid lid) const;
  PortRef PeerOf(PortRef out) const { return peers_[numbering_(out)]; }
  bool IsSwitch(PortRef ref) const { return ref && is_switch_[ref.node] != 0; }
  bool IsArrival(PortRef at, const Destination& destination) const;
  void AddHopsFrom(NodeIndex start, const Destination& destination);

  const SubnetMap& map_;
  const ForwardingTables& tables_;
  const PortNumbering numbering_;
  // Compact copies of what the map says, since a large subnet takes many millions of steps.
  std::vector<PortRef> peers_;  // Of Active ports.
  std::vector<uint8_t> is_switch_;
  std::vector<uint8_t> last_ports_;
  std::vector<std::pair<NodeIndex, uint32_t /*sources*/>> starts_;

  Destination destination_{};
  uint32_t walk_ = 0;
  std::vector<Visit> visits_;  // By node.
  std::vector<PortRef> trail_;
  std::vector<Hop> hops_;
};

}  // namespace madrigal::internal
