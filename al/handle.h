// What every object in the tree has in common.
#pragma once

#include <utility>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

namespace madrigal {

namespace internal {
class Object;
struct HandleAccess;
}  // namespace internal

// A counted reference to an object. Copies refer to the same object, and any thread may use one.
//
// Destroying an object cancels its work and destroys its children, newest first. Its handles stay
// safe to call and return kFailedPrecondition. An object with no handle and no child left is
// destroyed by itself: as by Destroy(), or from a callback as by DestroyAsync().
class Handle {
 public:
  Handle() = default;
  Handle(const Handle& other);
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Handle() {
    if (object_ != nullptr) Drop();
  }

  // False for an empty handle, and from the moment that destroying begins.
  bool alive() const;

  // Blocks until the object is gone. By then each of its sends has had its callback, and no
  // callback of it or its children is running or will run.
  absl::Status Destroy() const;

  // Returns at once, and calls `destroyed` on the loop when the object is gone.
  absl::Status DestroyAsync(absl::AnyInvocable<void() &&> destroyed = nullptr) const;

 private:
  friend struct internal::HandleAccess;

  void Drop();

  internal::Object* object_ = nullptr;
};

}  // namespace madrigal
