#include "madrigal/al/handle.h"

#include "madrigal/al/internal/access.h"

namespace madrigal {

using internal::EventLoop;
using internal::Object;

Handle::Handle(const Handle& other) : object_(other.object_) {
  if (object_ != nullptr) object_->AddHandle();
}

void Handle::Drop() {
  if (object_->loop().forked()) return;  // It is the parent's to destroy.
  if (object_->RemoveHandle()) {
    const EventLoop::Guard guard(object_->loop());
    object_->RetireIfUnused();
    // Someone else may have begun to destroy it, and its callbacks must still not outlive this.
    if (!object_->alive() && guard.MayBlock().ok()) object_->AwaitDestroyed();
  }
  object_->Release();
}

bool Handle::alive() const {
  return internal::Enter<Object>(*this, [](Object&) { return absl::OkStatus(); }).ok();
}

absl::Status Handle::Destroy() const {
  RETURN_IF_ERROR(internal::CheckUsable(object_));
  const internal::Ref<Object> object(object_);
  const EventLoop::Guard guard(object->loop());
  RETURN_IF_ERROR(guard.MayBlock());
  if (object->destroyed()) return object->DeadError();
  RETURN_IF_ERROR(object->CheckUnused());
  object->BeginDestroy();
  object->AwaitDestroyed();
  return absl::OkStatus();
}

absl::Status Handle::DestroyAsync(absl::AnyInvocable<void() &&> destroyed) const {
  RETURN_IF_ERROR(internal::CheckUsable(object_));
  const internal::Ref<Object> object(object_);
  const EventLoop::Guard guard(object->loop());
  if (object->destroyed()) return object->DeadError();
  RETURN_IF_ERROR(object->CheckUnused());
  if (destroyed) object->CallWhenDestroyed(std::move(destroyed));
  object->BeginDestroy();
  return absl::OkStatus();
}

}  // namespace madrigal
