// How two maps of one subnet differ. plan.h compares a map with a cabling plan.
#pragma once

#include "madrigal/smi/subnet/lookup.h"

namespace madrigal {

struct MapChange {
  // Later releases may add kinds.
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
  Cable before{};
  Cable after{};
  // What is missing may still be there, beyond a port that did not answer.
  bool is_unseen = false;

  bool is_of_node() const { return kind == Kind::kMissingNode || kind == Kind::kNewNode; }
};

// In the order of the kinds, with what is unseen last. Nodes are told by their GUIDs, so a changed
// description or LID is no difference.
std::vector<MapChange> CompareMaps(const SubnetMap& before, const SubnetMap& after);

// As in reports and JSON: "missing_node", or "unseen_node".
std::string KindNameOf(const MapChange& change);
// What has changed, in words that are safe for a terminal.
std::string DescribeChange(const SubnetMap& before, const SubnetMap& after,
                           const MapChange& change);
// A sentence for each cause that several of the changes have in common.
std::vector<std::string> SummarizeChanges(const SubnetMap& before, const SubnetMap& after,
                                          const std::vector<MapChange>& changes);

}  // namespace madrigal
