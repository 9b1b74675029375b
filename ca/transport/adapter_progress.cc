// Posting, polling, and giving the engines their turns.

#include <sched.h>

#include "madrigal/ca/transport/adapter.h"

namespace madrigal::transport {
namespace {

// A batch ends after this much, so that its ACKs keep the sender's window moving.
constexpr size_t kBatchBytes = size_t{2} * remote::kBurstBytesMax;
// Responses that have arrived come before timeouts, but other QPs' traffic may never pause.
constexpr uint32_t kBatchesBeforeTimers = 16;

}  // namespace

bool Adapter::Progress() {
  if (is_inherited()) return false;
  const std::scoped_lock lock(mutex_);
  return ProgressLocked();
}

Instant Adapter::PrepareToSleep() {
  const std::scoped_lock lock(mutex_);
  workshop_.wire.rings().AskToBeRung();
  if (ProgressLocked()) return Instant::min();
  const Instant due = workshop_.timers.empty() ? Instant::max() : workshop_.next_deadline;
  // A program that catches up rings no bell.
  return is_waiting_for_program_
             ? std::min(due, workshop_.link.Now() + std::chrono::milliseconds(1))
             : due;
}

bool Adapter::ProgressLocked() {
  bool has_worked = TakeBursts();
  if (!has_worked || ++busy_batches_ == kBatchesBeforeTimers) {
    busy_batches_ = 0;
    has_worked = RunTimers() || has_worked;
  }
  return Settle() || has_worked;
}

bool Adapter::TakeBursts() {
  Wire& wire = workshop_.wire;
  uint32_t count = 0;
  for (size_t bytes = 0; count < Wire::kBatchMax && bytes < kBatchBytes && !has_failed_; ++count) {
    const std::optional<Burst> burst = wire.rings().Peek();
    if (!burst || !wire.HasRoomToRespond() || MustWaitForProgram(burst->header)) break;
    Dispatch(*burst);
    wire.rings().Pop(*burst);
    bytes += burst->header.size + burst->header.read_size;
  }
  // The ACKs go before anyone can see the completions, since the program may end at once.
  while (!workshop_.owing_acks.empty()) workshop_.owing_acks.PopFront().SendAck();
  if (wire.rings().is_damaged()) FailLocked();
  return count > 0;
}

bool Adapter::MustWaitForProgram(const BurstHeader& header) {
  is_waiting_for_program_ = false;
  if (header.service == remote::TransportService::kRc) return false;
  const auto entry = qps_.find(header.destination_qp);
  if (entry == qps_.end() || !entry->second->responder().IsProgramBehind(header)) return false;
  const Instant now = workshop_.link.Now();
  if (!patience_ends_) patience_ends_ = now + remote::kSlowReceiverPatience;
  return is_waiting_for_program_ = now < *patience_ends_;
}

void Adapter::Dispatch(const Burst& burst) {
  const BurstHeader& header = burst.header;
  if (header.opcode == Opcode::kEvent) {
    if (header.key == IBV_EVENT_DEVICE_FATAL) return FailLocked();
    for (const ibv_event_type type :
         {IBV_EVENT_PORT_ACTIVE, IBV_EVENT_PORT_ERR, IBV_EVENT_LID_CHANGE, IBV_EVENT_PKEY_CHANGE,
          IBV_EVENT_SM_CHANGE, IBV_EVENT_CLIENT_REREGISTER, IBV_EVENT_GID_CHANGE}) {
      if (header.key == type)
        listener().OnAsyncEvent({{.port_num = static_cast<int>(header.immediate)}, type});
    }
    return;
  }
  // The fabric has told the peers of a QP that has gone.
  const auto entry = qps_.find(header.destination_qp);
  if (entry != qps_.end() && remote::IsValid(header.mtu)) entry->second->OnBurst(burst);
}

bool Adapter::RunTimers() {
  if (workshop_.timers.empty()) return false;
  const Instant now = workshop_.link.Now();
  if (now < workshop_.next_deadline) return false;
  internal::List<RequesterTimer> all;
  while (!workshop_.timers.empty()) all.PushBack(workshop_.timers.front());
  workshop_.next_deadline = Instant::max();
  while (!all.empty()) {
    RequesterTimer& timer = all.front();
    workshop_.timers.PushBack(timer);
    if (timer.deadline <= now) {
      timer.requester.OnDeadline();
    } else {
      workshop_.next_deadline = std::min(workshop_.next_deadline, timer.deadline);
    }
  }
  return true;
}

// Returns whether it sent a request.
bool Adapter::Settle() {
  Wire& wire = workshop_.wire;
  uint32_t turns = 0;
  for (; !workshop_.ready_to_send.empty() && wire.HasRoomToRequest(); ++turns) {
    workshop_.ready_to_send.PopFront().TakeTurn();
    wire.Publish();
  }
  for (; !removed_qps_.empty() && wire.HasRoomToRequest(); removed_qps_.pop_back())
    wire.Send({{.opcode = Opcode::kRemoveQp, .source_qp = removed_qps_.back()}});
  while (std::exchange(overruns_, 0) > 0) FailQps(/*only_overrun=*/true);
  wire.Publish();
  return turns > 0;
}

// The caller may hold the lock itself, if it exits from a signal handler.
void Adapter::FinishBatch() {
  const Instant limit = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (!std::unique_lock(mutex_, std::try_to_lock) && std::chrono::steady_clock::now() < limit)
    sched_yield();
}

void Adapter::Fail() {
  const std::scoped_lock lock(mutex_);
  while (TakeBursts()) continue;
  FailLocked();
}

void Adapter::FailLocked() {
  if (std::exchange(has_failed_, true)) return;
  listener().OnAsyncEvent({.event_type = IBV_EVENT_DEVICE_FATAL});
  FailQps(/*only_overrun=*/false);
}

// IBA 11.6.3.2: a QP cannot go on with a CQ that has overrun.
void Adapter::FailQps(bool only_overrun) {
  for (const auto& [number, qp] : qps_) {
    const bool is_affected = !only_overrun ||
                             CompletionQueue::Of(qp->qp_base.send_cq).has_overrun() ||
                             CompletionQueue::Of(qp->qp_base.recv_cq).has_overrun();
    if (!is_affected || qp->state() == IBV_QPS_RESET || qp->state() == IBV_QPS_ERR) continue;
    qp->Raise(IBV_EVENT_QP_FATAL);
    qp->EnterError();
  }
}

int Adapter::PostSend(QueuePair& qp, ibv_send_wr* requests, ibv_send_wr** refused) {
  if (is_inherited()) return *refused = requests, EIO;
  const std::scoped_lock posting(qp.posting_mutex);
  SendQueue& queue = qp.send_queue();
  int error_number = 0;
  for (ibv_send_wr* request = requests; request != nullptr && error_number == 0;
       request = request->next) {
    const uint64_t mark = queue.staged();
    queue.Stage(*request);
    error_number = queue.TakeError();
    if (error_number == 0) continue;
    queue.Unstage(mark);
    *refused = request;
  }
  const int refusal = PostStaged(qp);
  if (refusal != 0) *refused = requests;
  return refusal != 0 ? refusal : error_number;
}

int Adapter::PostStaged(QueuePair& qp) {
  const Attendant attendant(*this);
  return Locked([&] { return qp.PostStaged(); });
}

int Adapter::PostReceive(QueuePair& qp, ibv_recv_wr* requests, ibv_recv_wr** refused) {
  if (is_inherited()) return *refused = requests, EIO;
  return Locked([&] {
    if (!qp.is_reliable()) patience_ends_.reset();
    return qp.PostReceives(requests, refused);
  });
}

int Adapter::PostReceive(SharedReceiveQueue& srq, ibv_recv_wr* requests, ibv_recv_wr** refused) {
  if (is_inherited()) return *refused = requests, EIO;
  return Locked([&] {
    patience_ends_.reset();
    return srq.queue.Post(requests, refused);
  });
}

int Adapter::Poll(CompletionQueue& cq, std::span<ibv_wc> completions, bool may_progress) {
  if (is_inherited()) return -EIO;
  const Attendant attendant(*this);
  std::unique_lock lock(mutex_);
  const bool has_worked = cq.empty() && may_progress && ProgressLocked();
  const size_t count = cq.Take(completions);
  const bool is_idle = count == 0 && may_progress && !has_worked && cq.NoteEmptyPoll();
  lock.unlock();
  if (is_idle) workshop_.link.OnIdlePolling();
  return static_cast<int>(count);
}

int Adapter::Arm(CompletionQueue& cq, bool solicited_only) {
  return Locked([&] {
    cq.Arm(solicited_only);
    return 0;
  });
}

}  // namespace madrigal::transport
