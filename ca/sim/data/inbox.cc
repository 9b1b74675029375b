#include "madrigal/ca/sim/data/inbox.h"

namespace madrigal::internal {

bool Inbox::Write(const remote::Burst& burst) {
  if (!rings_.HasRoom(remote::BurstRings::RoomFor(burst.header.size))) return false;
  rings_.Write(burst);
  has_moved_ = true;
  if (!linked()) unpublished_.PushBack(*this);
  return true;
}

bool Inbox::IsWorthWaitingFor(const EventLoop& loop) {
  if (queued_bytes_ <=
      std::min<size_t>(remote::BurstRings::kCapacity, host_.queued_bytes_max() / 4))
    return false;
  if (std::exchange(has_moved_, false)) patience_ends_ = loop.now() + remote::kSlowReceiverPatience;
  return loop.now() < patience_ends_;
}

bool Inbox::Put(const remote::Burst& burst) {
  if (!notices_.empty()) return false;  // Nothing may pass the news of what was held up before it.
  if (queue_.empty() && Write(burst)) return true;
  if (queued_bytes_ + sizeof(StoredBurst) + burst.payload.size() > host_.queued_bytes_max())
    return false;
  queued_bytes_ += queue_.emplace_back(burst).cost();
  return true;
}

void Inbox::PutNotice(const remote::BurstHeader& notice) {
  if (Put({notice})) return;
  remote::BurstHeader& kept =
      notices_
          .try_emplace({notice.destination_qp, notice.opcode, notice.key, notice.immediate}, notice)
          .first->second;
  // A slow peer may still be answering an earlier attempt.
  if (notice.source_qp != kept.source_qp || static_cast<int32_t>(notice.attempt - kept.attempt) > 0)
    kept = notice;
}

bool Inbox::CatchUp() {
  const size_t waiting = queue_.size() + notices_.size();
  if (waiting == 0) return false;
  for (; !queue_.empty() && Write(queue_.front().view()); queue_.pop_front())
    queued_bytes_ -= queue_.front().cost();
  while (queue_.empty() && !notices_.empty() && Write({notices_.begin()->second}))
    notices_.erase(notices_.begin());
  return queue_.size() + notices_.size() < waiting;
}

}  // namespace madrigal::internal
