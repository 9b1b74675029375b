// How two maps of one subnet differ.
#pragma once

#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {

struct MapChange {
  enum class Kind : uint8_t {
    kMissingNode,
    kMissingCable,
    kSlowedCable,
    kMovedCable,  // One end is where it was, and the other is in another port.
    kFasterCable,
    kNewNode,
    kNewCable,
  };

  Kind kind = Kind::kMissingNode;
  // In the old map and in the new, where it is there. Of a node, only `near.node` is set. A cable
  // that has moved has the end that stayed as its near one.
  Cable before;
  Cable after;
  // What is missing may still be there, beyond a port that did not answer.
  bool is_unseen = false;

  bool is_of_node() const { return kind == Kind::kMissingNode || kind == Kind::kNewNode; }
};

// "missing_node", or "unseen_node".
std::string_view NameOf(const MapChange& change);

// In the order of the kinds, with what is unseen last. Nodes are told by their GUIDs, so a changed
// description or LID is no difference.
std::vector<MapChange> CompareMaps(const SubnetMap& before, const SubnetMap& after);

}  // namespace madrigal::internal
