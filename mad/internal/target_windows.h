// Keeps few of a service's requests in flight to each target, at a cost that does not grow with the
// number that wait.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "madrigal/al/base/list.h"

namespace madrigal::internal {

class Transaction;

class TargetWindows {
 public:
  struct Window {
    uint64_t target = 0;
    size_t slots_taken = 0;
    List<Transaction> waiting;
  };

  // 0 is no limit.
  explicit TargetWindows(size_t slots) : slots_(slots) {}

  // Returns whether the request may go on. If not, it waits until Leave() returns it or it unlinks
  // itself.
  bool Enter(Transaction& request);
  // Gives a slot back. Returns the request that has it now, or null.
  Transaction* Leave(Window& window);

 private:
  using Windows = std::unordered_map<uint64_t, Window>;

  Window& WindowOf(uint64_t target);

  const size_t slots_;
  Windows windows_;                         // Only those in use.
  std::vector<Windows::node_type> spares_;  // So that sending allocates nothing.
};

}  // namespace madrigal::internal
