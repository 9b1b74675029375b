#pragma once

#include <numeric>
#include <utility>

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

// Disjoint sets of a map's nodes, which begin with one node each.
class NodeSets {
 public:
  explicit NodeSets(size_t node_count) : parents_(node_count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  // One of the set's nodes, and the same for all of them.
  NodeIndex SetOf(NodeIndex node) {
    for (; parents_[node] != node; node = parents_[node]) parents_[node] = parents_[parents_[node]];
    return node;
  }
  // Returns false if they were in one set already.
  bool Join(NodeIndex one, NodeIndex other) {
    const NodeIndex set = SetOf(other);
    return std::exchange(parents_[SetOf(one)], set) != set;
  }

 private:
  std::vector<NodeIndex> parents_;
};

}  // namespace madrigal::internal
