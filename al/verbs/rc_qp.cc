#include "madrigal/al/verbs/rc_qp.h"

#include "madrigal/al/trace/internal/point.h"

namespace madrigal {

using namespace internal;

namespace {

bool IsEmpty(const Handle& handle) { return HandleAccess::ObjectOf(handle) == nullptr; }

template <typename T>
absl::StatusOr<T*> ResolveBeside(const Handle& handle, CqObject& send_cq) {
  ASSIGN_OR_RETURN(T* const object, Resolve<T>(handle, send_cq));
  if (&object->context() == &send_cq.context()) return object;
  return Error(Code::kInvalidArgument,
               "{} and {} are of different adapters, or one is from before the adapter failed",
               object->Name(), send_cq.Name());
}

absl::StatusOr<RcQp> CreateRcQp(PdObject& pd, PortNumber port, const RcQpOptions& options) {
  if (IsEmpty(options.send_cq)) return absl::InvalidArgumentError("a QP needs a send_cq");
  ASSIGN_OR_RETURN(CqObject* const send_cq, Resolve<CqObject>(options.send_cq, pd));
  if (&send_cq->context().ca() != &pd.ca())
    return Error(Code::kInvalidArgument, "{} and {} are of different adapters", send_cq->Name(),
                 pd.Name());
  ASSIGN_OR_RETURN(
      CqObject* const receive_cq,
      ResolveBeside<CqObject>(IsEmpty(options.receive_cq) ? options.send_cq : options.receive_cq,
                              *send_cq));
  SrqObject* srq = nullptr;
  if (!IsEmpty(options.srq)) {
    ASSIGN_OR_RETURN(srq, ResolveBeside<SrqObject>(options.srq, *send_cq));
  }
  ASSIGN_OR_RETURN(VerbsPdObject* const domain, VerbsPdObject::Of(pd, send_cq->context()));
  auto& qp = Object::Make<RcQpObject>(*domain, port, options, *send_cq, *receive_cq, srq);
  return HandleOrDestroy<RcQp>(qp, qp.CallProvider([&] { return qp.Open(*domain, options); }));
}

}  // namespace

absl::StatusOr<RcQp> RcQp::Create(const Pd& pd, PortNumber port, const RcQpOptions& options) {
  TRACE_CALL(kAl);
  return Enter<PdObject>(pd, [&](PdObject& parent) { return CreateRcQp(parent, port, options); });
}

uint32_t RcQp::number() const {
  const absl::StatusOr<RcQpObject*> qp = CheckedObjectOf<RcQpObject>(*this);
  return qp.ok() ? (*qp)->number() : 0;
}

absl::StatusOr<QpState> RcQp::QueryState() const {
  TRACE_CALL(kAl);
  return Enter<RcQpObject>(*this, [](RcQpObject& qp) { return qp.QueryState(); });
}

absl::Status RcQp::Connect(const RcConnectOptions& connection) const {
  TRACE_CALL(kAl);
  return Enter<RcQpObject>(*this, [&](RcQpObject& qp) {
    return qp.CallProvider([&] { return qp.Connect(connection); });
  });
}

absl::Status RcQp::EnterError() const {
  TRACE_CALL(kAl);
  return Enter<RcQpObject>(*this, [](RcQpObject& qp) { return qp.EnterError(); });
}

absl::Status RcQp::Reset() const {
  TRACE_CALL(kAl);
  return Enter<RcQpObject>(
      *this, [](RcQpObject& qp) { return qp.CallProvider([&] { return qp.Reset(); }); });
}

absl::Status RcQp::PostSend(const WorkRequest& request, absl::Span<const Sge> sges) const {
  TRACE_CALL(kAl);
  ASSIGN_OR_RETURN(RcQpObject* const qp, CheckedObjectOf<RcQpObject>(*this));
  return qp->PostSend(request, sges);
}

absl::Status RcQp::PostReceive(uint64_t id, absl::Span<const Sge> sges) const {
  TRACE_CALL(kAl);
  ASSIGN_OR_RETURN(RcQpObject* const qp, CheckedObjectOf<RcQpObject>(*this));
  return qp->PostReceive(id, sges);
}

}  // namespace madrigal
