// Which buffers wait for which. A cycle among them is a credit loop, in which traffic can lock up.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

namespace madrigal::internal {

class Dependencies {
 public:
  using Buffer = uint32_t;

  // A packet in `holder` needs room in `needed`.
  void Add(Buffer holder, Buffer needed) { edges_.emplace(holder, needed); }

  // The buffers that are in a cycle, or on the way from one cycle to another.
  absl::flat_hash_set<Buffer> Core() const;
  // Each buffer of the cycle waits for the next. Empty if there is no cycle.
  std::vector<Buffer> FindCycle() const;

 private:
  absl::flat_hash_set<std::pair<Buffer, Buffer>> edges_;
};

}  // namespace madrigal::internal
