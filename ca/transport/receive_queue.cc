#include "madrigal/ca/transport/receive_queue.h"

#include <algorithm>

namespace madrigal::transport {

ReceiveQueue::ReceiveQueue(uint32_t depth, uint32_t sges_max)
    : depth_(depth),
      sges_max_(sges_max),
      slots_(std::make_unique_for_overwrite<Slot[]>(depth)),
      sges_(std::make_unique_for_overwrite<ibv_sge[]>(size_t{depth} * sges_max)) {}

int ReceiveQueue::Post(ibv_recv_wr* requests, ibv_recv_wr** refused) {
  for (ibv_recv_wr* request = requests; request != nullptr; request = request->next) {
    const auto sge_count = static_cast<uint32_t>(request->num_sge);
    if (count_ == depth_ || sge_count > sges_max_) {
      *refused = request;
      return count_ == depth_ ? ENOMEM : EINVAL;
    }
    const size_t place = (head_ + count_++) % depth_;
    slots_[place] = {request->wr_id, sge_count};
    std::copy_n(request->sg_list, sge_count, sges_.get() + place * sges_max_);
  }
  return 0;
}

bool ReceiveQueue::Take(Receive& receive) {
  if (count_ == 0) return false;
  receive.id = slots_[head_].id;
  receive.sge_count = slots_[head_].sge_count;
  std::copy_n(sges_.get() + size_t{head_} * sges_max_, receive.sge_count, receive.all_sges.begin());
  head_ = (head_ + 1) % depth_;
  --count_;
  return true;
}

}  // namespace madrigal::transport
