#include "madrigal/al/verbs/srq.h"

#include "madrigal/al/trace/internal/point.h"

namespace madrigal {
namespace internal {

absl::Status SrqObject::Open(VerbsPdObject& pd, const SrqOptions& options) {
  ibv_srq_init_attr attributes{static_cast<QueueObject*>(this), {options.depth, options.sges_max}};
  srq_ = context().verbs().CreateSrq(pd.pd(), attributes);
  if (srq_ == nullptr) {
    return context().StatusOf(
        errno, fmt::format("cannot create an SRQ of {} receives with {} pieces each", options.depth,
                           options.sges_max));
  }
  receives_.emplace(options.depth, WorkLog::Order::kAny);
  return absl::OkStatus();
}

absl::Status SrqObject::PostReceive(uint64_t id, absl::Span<const Sge> sges) {
  return receives_->Post(id, WorkKind::kReceive, /*signaled=*/true, [&](uint64_t entry) {
    ibv_recv_wr request = ReceiveRequestOf(entry, sges);
    ibv_recv_wr* refused = nullptr;
    return ibv_post_srq_recv(srq_, &request, &refused);
  });
}

void SrqObject::OnDestroying() {
  if (receives_) receives_->SetClosed(DeadError());
}

void SrqObject::OnDestroyed() {
  if (srq_ != nullptr && context().verbs().DestroySrq(srq_) != 0) srq_->srq_context = nullptr;
  StopEvents();
}

}  // namespace internal

using namespace internal;

absl::StatusOr<Srq> Srq::Create(const Pd& pd, const SrqOptions& options) {
  TRACE_CALL(kAl);
  return Enter<PdObject>(pd, [&](PdObject& parent) -> absl::StatusOr<Srq> {
    ASSIGN_OR_RETURN(VerbsPdObject* const domain, VerbsPdObject::Of(parent));
    auto& srq = Object::Make<SrqObject>(*domain, options);
    return HandleOrDestroy<Srq>(srq, srq.Open(*domain, options));
  });
}

absl::Status Srq::PostReceive(uint64_t id, absl::Span<const Sge> sges) const {
  TRACE_CALL(kAl);
  ASSIGN_OR_RETURN(SrqObject* const srq, CheckedObjectOf<SrqObject>(*this));
  return srq->PostReceive(id, sges);
}

absl::Status Srq::SetLimit(uint32_t limit) const {
  TRACE_CALL(kAl);
  return Enter<SrqObject>(*this, [&](SrqObject& srq) {
    ibv_srq_attr attributes{.srq_limit = limit};
    return srq.context().StatusOf(
        srq.context().verbs().ModifySrq(srq.srq(), attributes, IBV_SRQ_LIMIT),
        "cannot set the SRQ's limit");
  });
}

}  // namespace madrigal
