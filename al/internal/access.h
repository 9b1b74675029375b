// How a public call gets from its handle to its object.
#pragma once

#include <optional>

#include "madrigal/al/base/status.h"
#include "madrigal/al/handle.h"
#include "madrigal/al/internal/object.h"
#include "madrigal/al/loop.h"

namespace madrigal::internal {

struct HandleAccess {
  static Object* ObjectOf(const Handle& handle) { return handle.object_; }
  static EventLoop& LoopOf(const Loop& loop) { return LoopAccess::EventLoopOf(loop); }

  template <typename PublicHandle>
  static PublicHandle Make(Object& object) {
    PublicHandle handle;
    object.AddHandle();
    static_cast<Handle&>(handle).object_ = &object;
    return handle;
  }

  // Calls `use` with a handle that does not count, so that a callback which is given its own object
  // does not keep it from being destroyed with the application's last handle.
  template <typename PublicHandle, typename Use>
  static void Lend(Object& object, Use&& use) {
    PublicHandle handle;
    static_cast<Handle&>(handle).object_ = &object;
    use(std::as_const(handle));
    static_cast<Handle&>(handle).object_ = nullptr;
  }
};

template <typename PublicHandle>
PublicHandle HandleTo(Object& object) {
  return HandleAccess::Make<PublicHandle>(object);
}

// The object behind a handle that the library made itself or has checked. A caller's handle may be
// empty or of another kind, and needs CheckedObjectOf().
template <typename T>
T& ObjectOf(const Handle& handle) {
  return static_cast<T&>(*HandleAccess::ObjectOf(handle));
}

inline absl::Status CheckUsable(const Object* object) {
  if (object == nullptr) return absl::FailedPreconditionError("the handle is empty");
  return object->loop().forked() ? EventLoop::ForkedError() : absl::OkStatus();
}

// Assigning through a reference to a base class can leave any kind of object in any handle.
template <typename T>
absl::StatusOr<T*> CheckedObjectOf(const Handle& handle) {
  Object* const object = HandleAccess::ObjectOf(handle);
  RETURN_IF_ERROR(CheckUsable(object));
  if constexpr (std::is_same_v<T, Object>) {
    return object;
  } else {
    if (typeid(*object) == typeid(T)) return static_cast<T*>(object);  // Far cheaper than the cast.
    if (T* const typed = dynamic_cast<T*>(object)) return typed;
    return object->WrongKindError();
  }
}

// Returns `action(object)`, run with the lock held, or an error if the object is not alive.
template <typename T, typename Action>
auto Enter(const Handle& handle, Action&& action) -> std::invoke_result_t<Action, T&> {
  ASSIGN_OR_RETURN(T* const object, CheckedObjectOf<T>(handle));
  const EventLoop::Guard guard(object->loop());
  if (!object->alive()) return object->DeadError();
  return action(*object);
}

// The object behind a further handle given to a call on `peer`, whose lock is held.
template <typename T>
absl::StatusOr<T*> Resolve(const Handle& handle, const Object& peer) {
  ASSIGN_OR_RETURN(T* const object, CheckedObjectOf<T>(handle));
  if (&object->loop() != &peer.loop()) {
    return Error(Code::kInvalidArgument, "{} and {} belong to different loops", object->Name(),
                 peer.Name());
  }
  if (!object->alive()) return object->DeadError();
  return object;
}

// A blocking call. `start(object, done)` begins work that calls `done(result)` once, with the lock
// held, unless `start` fails.
template <typename T, typename Result, typename Start>
Result EnterAndWait(const Handle& handle, Start&& start) {
  ASSIGN_OR_RETURN(T* const checked, CheckedObjectOf<T>(handle));
  const Ref<T> object(checked);
  const EventLoop::Guard guard(object->loop());
  RETURN_IF_ERROR(guard.MayBlock());
  if (!object->alive()) return object->DeadError();
  std::optional<Result> result;
  RETURN_IF_ERROR(
      start(*object, [&result](Result outcome) { result.emplace(std::move(outcome)); }));
  object->loop().Await([&result] { return result.has_value(); });
  return *std::move(result);
}

}  // namespace madrigal::internal
