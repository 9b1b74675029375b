#include "madrigal/mad/cm/internal/cm_object.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/cm/service/cm_source.h"

namespace madrigal::internal {

absl::StatusOr<Handle> CmObject::Of(CaObject& ca) {
  if (!ca.alive()) return ca.DeadError();
  const auto is_usable = [](CmObject& each) { return each.cm_ != nullptr && !each.has_failed_; };
  if (auto* const open = ca.FindChild<CmObject>(is_usable)) return HandleTo<Handle>(*open);
  auto& made = Make<CmObject>(ca);
  Handle handle = HandleTo<Handle>(made);
  RETURN_IF_ERROR(made.CallProvider([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const CaAttributes adapter, ca.device().Query());
    made.node_ = adapter.node_guid;
    ASSIGN_OR_RETURN(made.cm_, OpenCmOf(ca, made));
    return absl::OkStatus();
  }));
  return handle;
}

CmId CmObject::NewId(CmIdOwner& owner) {
  do {
    last_id_ = last_id_ % (kFirstRequestId - 1) + 1;
  } while (!owners_.emplace(last_id_, &owner).second);
  return last_id_;
}

void CmObject::Destroy(CmId& id) {
  if (id == 0) return;
  owners_.erase(id);
  cm_->Do(std::exchange(id, 0), cm_step::Destroy());
}

void CmObject::OnCmEvent(CmEvent event) {
  has_failed_ |= event.id == 0;
  events_.push_back(std::move(event));
  if (!deliver_.pending()) loop().Post(deliver_);
}

void CmObject::DeliverEvents() {
  TRACE_CALL(kMad);
  for (const CmEvent& event : std::exchange(events_, {})) {
    if (event.id != 0) {
      Deliver(event);
      continue;
    }
    // The manager has gone, which concerns every ID.
    std::vector<CmId> ids;
    ids.reserve(owners_.size());
    for (const auto& [id, owner] : owners_) ids.push_back(id);
    std::ranges::sort(ids);
    for (CmEvent each = event; const CmId id : ids) Deliver((each.id = id, each));
  }
}

void CmObject::Deliver(const CmEvent& event) {
  const bool is_request = event.kind == CmEvent::Kind::kConnectRequest;
  const auto owner = owners_.find(is_request ? event.listener : event.id);
  if (owner != owners_.end()) return owner->second->OnEvent(event);
  if (is_request) cm_->Do(event.id, cm_step::Destroy());
}

void CmObject::OnDestroyed() {
  cm_.reset();
  deliver_.Cancel();
}

}  // namespace madrigal::internal
