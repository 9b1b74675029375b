#include "madrigal/al/verbs/context.h"

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {

absl::StatusOr<VerbsObject*> VerbsObject::Of(CaObject& ca) {
  const auto find_open = [&ca] {
    return ca.FindChild<VerbsObject>(
        [](VerbsObject& each) { return each.verbs_ != nullptr && !each.has_failed_; });
  };
  if (VerbsObject* const open = find_open()) return open;
  auto& made = Make<VerbsObject>(ca);
  const absl::Status status = made.CallProvider([&]() -> absl::Status {
    ASSIGN_OR_RETURN(std::shared_ptr<Verbs> verbs, ca.device().OpenVerbs(made));
    // Another thread may have opened one meanwhile.
    if (find_open() == nullptr) made.verbs_ = std::move(verbs);
    return absl::OkStatus();
  });
  if (status.ok() && made.verbs_ != nullptr) return &made;
  made.BeginDestroy();
  RETURN_IF_ERROR(status);
  return Of(ca);
}

absl::Status VerbsObject::StatusOf(int error_number, std::string_view what) const {
  if (error_number == 0) return absl::OkStatus();
  const std::string refusal = verbs_->TakeRefusal();
  if (error_number == EIO) {
    return Error(Code::kUnavailable, "{}: {}", what,
                 refusal.empty() ? "the adapter has failed, or its daemon has gone" : refusal);
  }
  const absl::Status status = SystemError(error_number, what);
  return refusal.empty() ? status : Error(status.code(), "{}: {}", what, refusal);
}

absl::StatusOr<ReadDepths> VerbsObject::QueryReadDepths() {
  if (read_depths_) return *read_depths_;
  ibv_device_attr device{};
  RETURN_IF_ERROR(StatusOf(verbs_->QueryDevice(device), "cannot query the adapter"));
  const auto narrow = [](int depth) { return static_cast<uint8_t>(std::clamp(depth, 0, 255)); };
  read_depths_ = {narrow(device.max_qp_init_rd_atom), narrow(device.max_qp_rd_atom)};
  return *read_depths_;
}

// Reading the table costs as much as making a QP. A real adapter's events wait for the loop, so an
// index is kept only briefly.
absl::StatusOr<uint16_t> VerbsObject::FindPKeyIndex(PortNumber number, uint16_t p_key) {
  constexpr Duration kLifetime = std::chrono::milliseconds(20);
  if (p_keys_have_changed_.exchange(false) || loop().now() - p_keys_cleared_ > kLifetime) {
    p_key_indexes_.clear();
    p_keys_cleared_ = loop().now();
  }
  if (const auto known = p_key_indexes_.find({number, p_key}); known != p_key_indexes_.end())
    return known->second;
  ASSIGN_OR_RETURN(const PortAttributes port, ca_.QueryPort(number));
  auto found = std::ranges::find(port.p_keys, p_key);
  if (found == port.p_keys.end()) found = std::ranges::find(port.p_keys, p_key ^ 0x8000);
  if (found == port.p_keys.end() || (p_key & 0x7FFF) == 0)
    return Error(Code::kNotFound, "port {} is not in the partition of P_Key {:#06x}", number,
                 p_key);
  return p_key_indexes_[{number, p_key}] = static_cast<uint16_t>(found - port.p_keys.begin());
}

void VerbsObject::OnCompletionEvent(ibv_cq& cq) {
  if (cq.cq_context != nullptr) static_cast<QueueObject*>(cq.cq_context)->Ring();
}

// The ports' events reach programs through PnP.
void VerbsObject::OnAsyncEvent(const ibv_async_event& event) {
  const auto note = [](void* user_context, AsyncEvent noted) {
    if (user_context != nullptr) static_cast<QueueObject*>(user_context)->NoteEvent(noted);
  };
  switch (event.event_type) {
    case IBV_EVENT_CQ_ERR:
      return note(event.element.cq->cq_context, AsyncEvent::kCqOverrun);
    case IBV_EVENT_QP_FATAL:
      return note(event.element.qp->qp_context, AsyncEvent::kQpFatal);
    case IBV_EVENT_QP_REQ_ERR:
      return note(event.element.qp->qp_context, AsyncEvent::kQpInvalidRequest);
    case IBV_EVENT_QP_ACCESS_ERR:
      return note(event.element.qp->qp_context, AsyncEvent::kQpAccessError);
    case IBV_EVENT_QP_LAST_WQE_REACHED:
      return note(event.element.qp->qp_context, AsyncEvent::kLastReceiveReached);
    case IBV_EVENT_SRQ_ERR:
      return note(event.element.srq->srq_context, AsyncEvent::kSrqFatal);
    case IBV_EVENT_SRQ_LIMIT_REACHED:
      return note(event.element.srq->srq_context, AsyncEvent::kSrqLimitReached);
    case IBV_EVENT_PKEY_CHANGE:
      p_keys_have_changed_ = true;
      return;
    case IBV_EVENT_DEVICE_FATAL:
      has_failed_ = true;
      return;
    default:
      return;
  }
}

absl::StatusOr<VerbsPdObject*> VerbsPdObject::Of(PdObject& pd) {
  ASSIGN_OR_RETURN(VerbsObject* const context, VerbsObject::Of(pd.ca()));
  absl::StatusOr<VerbsPdObject*> result = Of(pd, *context);
  context->RetireIfUnused();
  return result;
}

absl::StatusOr<VerbsPdObject*> VerbsPdObject::Of(PdObject& pd, VerbsObject& context) {
  if (!pd.alive()) return pd.DeadError();
  const auto is_in_context = [&](VerbsPdObject& each) { return &each.context_ == &context; };
  if (auto* const known = pd.FindChild<VerbsPdObject>(is_in_context)) return known;
  ibv_pd* const allocated = context.verbs().AllocatePd();
  if (allocated == nullptr) return context.StatusOf(errno, "cannot allocate a protection domain");
  return &Make<VerbsPdObject>(pd, context, allocated);
}

VerbsPdObject::VerbsPdObject(PdObject& pd, VerbsObject& context, ibv_pd* allocated)
    : Object("VerbsPd", pd), context_(context), pd_(allocated) {
  Use(context);
}

QueueObject::QueueObject(const char* kind, Object& parent, VerbsObject& context,
                         AsyncEventCallback on_event)
    : Object(kind, parent), context_(context), on_event_(std::move(on_event)) {
  bell_.emplace(loop(), [this] {
    DeliverEvents();
    OnRing();
  });
}

void QueueObject::NoteEvent(AsyncEvent event) {
  events_ |= 1U << Raw(event);
  Ring();
}

void QueueObject::DeliverEvents() {
  for (uint32_t bits = events_.exchange(0); bits != 0; bits &= bits - 1) {
    const auto event = static_cast<AsyncEvent>(std::countr_zero(bits));
    TRACE_EVENT(kAl, "async_event object={} event={}", Name(), ToString(event));
    if (on_event_ && alive()) loop().CallUser([&] { on_event_(event); });
  }
}

void QueueObject::StopEvents() {
  bell_.reset();
  if (on_event_) loop().CallUser([this] { on_event_ = nullptr; });
}

}  // namespace madrigal::internal
