// Posted receives, of one QP or shared among several.
#pragma once

#include <memory>

#include "madrigal/al/provider/verbs.h"
#include "madrigal/al/types.h"
#include "madrigal/ca/transport/limits.h"

namespace madrigal::transport {

// A receive that has left its queue, and is being filled.
struct Receive {
  uint64_t id = 0;
  uint32_t sge_count = 0;
  std::array<ibv_sge, kSgesMax> all_sges;

  std::span<const ibv_sge> sges() const { return std::span(all_sges).first(sge_count); }
};

class ReceiveQueue {
 public:
  ReceiveQueue(uint32_t depth, uint32_t sges_max);

  uint32_t depth() const { return depth_; }
  uint32_t sges_max() const { return sges_max_; }
  uint32_t size() const { return count_; }

  // As ibv_post_recv().
  int Post(ibv_recv_wr* requests, ibv_recv_wr** refused);
  // False if there is none.
  bool Take(Receive& receive);
  void Clear() { count_ = 0; }

 private:
  struct Slot {
    uint64_t id;
    uint32_t sge_count;
  };

  const uint32_t depth_;
  const uint32_t sges_max_;
  const std::unique_ptr<Slot[]> slots_;
  const std::unique_ptr<ibv_sge[]> sges_;
  uint32_t head_ = 0;
  uint32_t count_ = 0;
};

struct SharedReceiveQueue : ibv_srq {
  explicit SharedReceiveQueue(const ibv_srq_attr& sizes)
      : ibv_srq{}, queue(sizes.max_wr, sizes.max_sge) {}

  ReceiveQueue queue;
  uint32_t limit = 0;  // An event follows when fewer are left. 0 for none.
  size_t users = 0;
};

}  // namespace madrigal::transport
