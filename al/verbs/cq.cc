#include "madrigal/al/verbs/cq.h"

#include <endian.h>

#include "madrigal/al/trace/internal/point.h"

namespace madrigal {
namespace internal {
namespace {

// Of a completion in error, only the ID, the status and the QP's number mean anything.
WorkCompletion Translate(const ibv_wc& raw) {
  const WorkEntry& entry = WorkEntry::Of(raw);
  WorkCompletion completion{entry.id, static_cast<WorkStatus>(raw.status), entry.kind, raw.qp_num};
  entry.Free();
  if (!completion.ok() && completion.status != WorkStatus::kFlushed) {
    TRACE_ERROR(kAl, "work_failed qp={} id={} status={}", raw.qp_num, completion.id,
                ToString(completion.status));
  }
  if (!completion.ok() || completion.kind != WorkKind::kReceive) return completion;
  completion.length = raw.byte_len;
  if (raw.opcode == IBV_WC_RECV_RDMA_WITH_IMM) completion.kind = WorkKind::kReceiveOfWrite;
  if ((raw.wc_flags & IBV_WC_WITH_IMM) != 0) completion.immediate = be32toh(raw.imm_data);
  return completion;
}

absl::Status UnreadableError() {
  return absl::UnavailableError("the adapter cannot read the completion queue");
}

}  // namespace

CqObject::CqObject(VerbsObject& context, const CqOptions& options)
    : QueueObject("Cq", context, context, options.on_event),
      size_(options.size),
      on_completion_(options.on_completion) {
  if (on_completion_)
    cannot_be_polled_because_ =
        absl::FailedPreconditionError("this CQ's completions go to its callback");
}

absl::Status CqObject::Open() {
  cq_ = context().verbs().CreateCq(static_cast<int>(size_), static_cast<QueueObject*>(this));
  if (cq_ == nullptr)
    return context().StatusOf(errno, fmt::format("cannot create a CQ of size {}", size_));
  return on_completion_ ? context().StatusOf(ibv_req_notify_cq(cq_, 0), "cannot arm a CQ")
                        : absl::OkStatus();
}

size_t CqObject::TakeFromAdapter(std::span<WorkCompletion> completions) {
  size_t taken = 0;
  while (taken < completions.size() && !has_failed_) {
    std::array<ibv_wc, kBatchSize> raw;
    const auto wanted = static_cast<int>(std::min(raw.size(), completions.size() - taken));
    const int count = ibv_poll_cq(cq_, wanted, raw.data());
    has_failed_ = count < 0;
    for (int index = 0; index < count; ++index)
      completions[taken++] = Translate(raw[static_cast<size_t>(index)]);
    if (count < wanted) break;
  }
  return taken;
}

size_t CqObject::TakeLocked(std::span<WorkCompletion> completions) {
  size_t taken = 0;
  for (; taken < completions.size() && !set_aside_.empty(); set_aside_.pop_front())
    completions[taken++] = set_aside_.front();
  return taken + TakeFromAdapter(completions.subspan(taken));
}

absl::StatusOr<size_t> CqObject::Poll(std::span<WorkCompletion> completions) {
  const std::scoped_lock lock(mutex_);
  if (!cannot_be_polled_because_.ok()) return cannot_be_polled_because_;
  const size_t count = TakeLocked(completions);
  if (count == 0 && has_failed_) return UnreadableError();
  return count;
}

// Looking again after arming finds what came just before.
size_t CqObject::TakeOrArm(std::span<WorkCompletion> completions) {
  const std::scoped_lock lock(mutex_);
  if (const size_t count = TakeLocked(completions)) return count;
  ibv_req_notify_cq(cq_, 0);
  return TakeLocked(completions);
}

absl::StatusOr<WorkCompletion> CqObject::Wait(std::optional<Duration> limit) {
  std::optional<Instant> deadline;
  if (limit && *limit < Instant::max() - loop().now()) deadline = loop().now() + *limit;
  WorkCompletion completion;
  for (bool is_in_time = true; is_in_time;) {
    RETURN_IF_ERROR(Poll({}).status());
    const uint64_t seen = ring_count_;
    if (TakeOrArm({&completion, 1}) > 0) return completion;
    RETURN_IF_ERROR(Poll({}).status());
    is_in_time = loop().Await([&] { return ring_count_ != seen || !alive(); }, deadline);
  }
  return absl::DeadlineExceededError("no completion has come in time");
}

void CqObject::SetAside() {
  const std::scoped_lock lock(mutex_);
  std::array<WorkCompletion, kBatchSize> batch;
  // Other QPs may go on filling it.
  for (int left = cq_->cqe; left >= 0; left -= static_cast<int>(batch.size())) {
    const size_t count = TakeFromAdapter(batch);
    set_aside_.insert(set_aside_.end(), batch.begin(), batch.begin() + count);
    if (count < batch.size()) break;
  }
  Ring();
}

void CqObject::Append(const std::vector<WorkCompletion>& completions) {
  const std::scoped_lock lock(mutex_);
  set_aside_.insert(set_aside_.end(), completions.begin(), completions.end());
  Ring();
}

void CqObject::Abandon() {
  const std::scoped_lock lock(mutex_);
  has_failed_ = true;
}

void CqObject::DeliverSetAside() {
  if (!on_completion_) return;
  std::unique_lock lock(mutex_);
  const std::vector<WorkCompletion> completions(set_aside_.begin(), set_aside_.end());
  set_aside_.clear();
  lock.unlock();
  Deliver(completions);
}

void CqObject::Deliver(std::span<const WorkCompletion> completions) {
  TRACE_CALL(kAl);
  loop().CallUser([&] {
    for (const WorkCompletion& completion : completions) on_completion_(completion);
  });
}

void CqObject::OnRing() {
  ++ring_count_;
  if (!on_completion_) return;
  std::array<WorkCompletion, kBatchSize> batch;
  const size_t count = TakeOrArm(batch);
  if (count == 0) return;
  Ring();
  Deliver(std::span(batch).first(count));
}

void CqObject::OnDestroying() {
  const std::scoped_lock lock(mutex_);
  cannot_be_polled_because_ = DeadError();
}

void CqObject::OnDestroyed() {
  if (cq_ != nullptr && context().verbs().DestroyCq(cq_) != 0) cq_->cq_context = nullptr;
  StopEvents();
  if (on_completion_) loop().CallUser([this] { on_completion_ = nullptr; });
}

}  // namespace internal

using namespace internal;

absl::StatusOr<Cq> Cq::Create(const Ca& ca, const CqOptions& options) {
  TRACE_CALL(kAl);
  return Enter<CaObject>(ca, [&](CaObject& parent) -> absl::StatusOr<Cq> {
    ASSIGN_OR_RETURN(VerbsObject* const context, VerbsObject::Of(parent));
    auto& cq = Object::Make<CqObject>(*context, options);
    return HandleOrDestroy<Cq>(cq, cq.Open());
  });
}

absl::StatusOr<size_t> Cq::Poll(std::span<WorkCompletion> completions) const {
  TRACE_CALL(kAl);
  ASSIGN_OR_RETURN(CqObject* const cq, CheckedObjectOf<CqObject>(*this));
  return cq->Poll(completions);
}

absl::StatusOr<WorkCompletion> Cq::Wait(std::optional<Duration> limit) const {
  TRACE_CALL(kAl);
  ASSIGN_OR_RETURN(CqObject* const checked, CheckedObjectOf<CqObject>(*this));
  const Ref<CqObject> cq(checked);
  const EventLoop::Guard guard(cq->loop());
  RETURN_IF_ERROR(guard.MayBlock());
  return cq->Wait(limit);
}

}  // namespace madrigal
