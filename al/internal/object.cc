#include "madrigal/al/internal/object.h"

#include <ranges>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {

Object::Object(const char* kind, std::shared_ptr<EventLoop> loop)
    : kind_(kind), loop_(std::move(loop)), id_(loop_->NextObjectId()) {
  TRACE_STORED(kCreateRoot, kind_, id_, loop_->number());
}

Object::Object(const char* kind, Object& parent, Owner owner)
    : kind_(kind),
      loop_(parent.loop_),
      id_(loop_->NextObjectId()),
      owner_(owner),
      parent_(&parent) {
  TRACE_STORED(kCreate, kind_, id_, parent.kind_, parent.id_, loop_->number());
  if (owner == Owner::kParent) {
    parent.children_.PushFront(*this);
  } else {
    parent.children_.PushBack(*this);
  }
}

void Object::AddRef() {
  const int count = reference_count_.fetch_add(1, std::memory_order_relaxed) + 1;
  TRACE_STORED(kRef, kind_, id_, count, loop_->number());
}

void Object::Release() {
  // Once the count has gone down, another thread may free the object.
  const char* const kind = kind_;
  const uint64_t id = id_;
  const uint32_t loop = loop_->number();
  const int count = reference_count_.fetch_sub(1, std::memory_order_acq_rel) - 1;
  TRACE_STORED(kDeref, kind, id, count, loop);
  if (count == 0) delete this;
}

void Object::AddHandle() {
  AddRef();
  handle_count_.fetch_add(1);
}

void Object::Use(Object& used) { used.users_.PushBack(uses_.emplace_back(*this, used)); }

absl::Status Object::CheckUnused() const {
  for (const UseEdge& edge : users_) {
    if (edge.user.alive()) {
      return Error(Code::kFailedPrecondition, "{} is in use by {}; destroy that first", Name(),
                   edge.user.Name());
    }
  }
  return absl::OkStatus();
}

void Object::BeginDestroy(const absl::Status& cause) {
  if (!alive()) return;
  TRACE_CALL(kAl);
  state_ = State::kDying;
  cause_ = cause;
  if (!parent_) loop_->AddClosing(+1);
  // Users and children leave their lists only in their second phase, so these pointers hold.
  for (const UseEdge& edge : users_) edge.user.BeginDestroy(cause);
  std::vector<Object*> children;
  for (Object& child : children_) children.push_back(&child);
  for (Object* child : std::views::reverse(children)) child->BeginDestroy(cause);
  OnDestroying();
  FinishIfReady();
}

void Object::RetireIfUnused() {
  if (!alive() || handle_count_ > 0 || owner_ == Owner::kParent || !users_.empty()) return;
  // The root goes with its last handle whatever it holds, which breaks every cycle through a
  // callback that has captured a handle.
  if (parent_ && !children_.empty() && children_.back().owner_ == Owner::kHandles) return;
  BeginDestroy();
}

void Object::CallWhenDestroyed(absl::AnyInvocable<void() &&> callback) {
  destroy_callbacks_.push_back(std::move(callback));
}

void Object::AwaitDestroyed() {
  loop_->Await([this] { return destroyed(); });
}

void Object::PostFinish() {
  if (!children_.empty() || !users_.empty() || provider_calls_ > 0 || busy()) return;
  state_ = State::kFinishing;
  loop_->Post(finish_);
}

void Object::Finish() {
  TRACE_CALL(kAl);
  OnDestroyed();
  while (!destroy_callbacks_.empty()) {
    loop_->CallUser([callbacks = std::exchange(destroy_callbacks_, {})]() mutable {
      for (auto& callback : std::exchange(callbacks, {})) std::move(callback)();
    });
  }
  TRACE_STORED(kDestroyed, kind_, id_, loop_->number());
  state_ = State::kDestroyed;
  Unlink();
  while (!uses_.empty()) {
    const Ref<Object> used = uses_.front().used;
    uses_.pop_front();
    used->FinishIfReady();
    used->RetireIfUnused();
  }
  if (const Ref<Object> parent = std::move(parent_)) {
    parent->FinishIfReady();
    parent->RetireIfUnused();
  } else {
    loop_->AddClosing(-1);
  }
  Release();
}

std::string Object::Name() const { return fmt::format("{}#{}", kind_, id_); }

absl::Status Object::DeadError() const {
  if (!cause_.ok()) return WithContext(Name() + " is gone", cause_);
  return Error(Code::kFailedPrecondition,
               "{} was destroyed, by itself or along with its parent or its AL", Name());
}

absl::Status Object::WrongKindError() const {
  return Error(Code::kFailedPrecondition,
               "the handle holds {}, which is the wrong kind of object for this call", Name());
}

absl::Status Object::CancelledError() const {
  return cause_.ok() ? Error(Code::kCancelled, "{} was destroyed", Name()) : cause_;
}

std::string Object::Dump(size_t depth) const {
  std::string details = Details();
  for (const UseEdge& edge : uses_)
    details += (&edge != &uses_.front() ? ", "
                : details.empty()       ? "uses "
                                        : " uses ") +
               edge.used->Name();
  std::string text = fmt::format("{}{}{}{} [refs {}, handles {}{}]\n", std::string(2 * depth, ' '),
                                 Name(), details.empty() ? "" : " ", details,
                                 reference_count_.load(), handle_count(), alive() ? "" : ", dying");
  for (const Object& child : children_) text += child.Dump(depth + 1);
  return text;
}

std::string Object::DescribeHeld() const {
  const int count = handle_count();
  return count > 0 ? Counted(static_cast<uint64_t>(count), "handle", "handles") : "";
}

}  // namespace madrigal::internal
