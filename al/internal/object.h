// A member of the counted tree.
//
// References keep an object's memory; they come from handles, children, Ref<T> and from being
// alive. Destroying has two phases. The first runs at once and calls no user code: it cancels work,
// in the children first. The second is a task that runs when the children are gone and the last
// callback has been delivered: it frees what the object holds and then lets go of the parent.
//
// An object may also use others, as a QP does its CQs. A used object goes only after its users.
#pragma once

#include <atomic>
#include <list>
#include <string>
#include <vector>

#include "madrigal/al/internal/event_loop.h"

namespace madrigal::internal {

// Keeps an object's memory, but does not stop it from being destroyed.
template <typename T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* object) : object_(object) {
    if (object_ != nullptr) object_->AddRef();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->Release();
  }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

// Counting needs no lock. Everything else needs the loop's.
class Object : public ListNode<Object> {
 public:
  enum class Owner {
    kHandles,  // Destroyed when it has no handle, no user and no child that handles own.
    kParent,   // Infrastructure: it lives as long as its parent and outlasts its siblings.
  };

  // Makes a T under `parent`, which must be alive. The tree owns it.
  template <typename T, typename Parent, typename... Arguments>
  static T& Make(Parent& parent, Arguments&&... arguments) {
    return *new T(parent, std::forward<Arguments>(arguments)...);
  }

  void AddRef();
  void Release();
  void AddHandle();
  // Returns whether that was the last. The handle's reference remains to be released.
  bool RemoveHandle() { return handle_count_.fetch_sub(1) == 1; }
  int handle_count() const { return handle_count_; }

  EventLoop& loop() const { return *loop_; }
  uint64_t id() const { return id_; }
  bool alive() const { return state_ == State::kAlive; }
  bool destroyed() const { return state_ == State::kDestroyed; }
  const List<Object>& children() const { return children_; }

  // The first living child that is a T and satisfies `matches`, or null.
  template <typename T, typename Predicate>
  T* FindChild(Predicate matches) const {
    for (Object& child : children_) {
      auto* typed = dynamic_cast<T*>(&child);
      if (typed != nullptr && typed->alive() && matches(*typed)) return typed;
    }
    return nullptr;
  }

  // Keeps `used`, which must be alive, until this object has gone.
  void Use(Object& used);
  // An error that names a living user, if there is one.
  absl::Status CheckUnused() const;

  // It takes the object's users along. `cause`, if it is an error, is what pending work ends with
  // and what handles report afterwards.
  void BeginDestroy(const absl::Status& cause = absl::OkStatus());
  void RetireIfUnused();
  void CallWhenDestroyed(absl::AnyInvocable<void() &&> callback);
  void AwaitDestroyed();

  // Returns `call()`, in which the provider may wait for a daemon without the lock, or DeadError()
  // if this object was destroyed meanwhile. The second phase waits for the call, so the object and
  // its ancestors keep what they hold. Any other object may be gone afterwards.
  template <typename Call>
  auto CallProvider(Call&& call) -> decltype(call()) {
    if (!alive()) return DeadError();
    ++provider_calls_;
    const bool could_wait = loop_->SetProviderMayWait(true);
    auto result = call();
    loop_->SetProviderMayWait(could_wait);
    --provider_calls_;
    FinishIfReady();
    if (!alive()) return DeadError();
    return result;
  }

  // "MadService#7".
  std::string Name() const;
  // What a call on a dead object fails with, and what work that its death cut short ends with.
  absl::Status DeadError() const;
  absl::Status CancelledError() const;
  absl::Status WrongKindError() const;
  // This object and its descendants, one a line, with their counts.
  std::string Dump(size_t depth = 0) const;
  // What the application still holds of this object, such as "2 handles". Empty if nothing.
  virtual std::string DescribeHeld() const;

 protected:
  Object(const char* kind, std::shared_ptr<EventLoop> loop);
  Object(const char* kind, Object& parent, Owner owner = Owner::kHandles);
  virtual ~Object() = default;

  // Call when busy() may have become false.
  void FinishIfReady() {
    if (state_ == State::kDying) PostFinish();
  }

  virtual std::string Details() const { return {}; }
  virtual void OnDestroying() {}               // The first phase.
  virtual bool busy() const { return false; }  // Holds the second phase back.
  virtual void OnDestroyed() {}                // The second phase. It may call user code.

 private:
  enum class State { kAlive, kDying, kFinishing, kDestroyed };

  struct UseEdge : ListNode<UseEdge> {
    UseEdge(Object& from, Object& to) : user(from), used(&to) {}

    Object& user;
    const Ref<Object> used;
  };

  void PostFinish();
  void Finish();

  const char* const kind_;
  const std::shared_ptr<EventLoop> loop_;
  const uint64_t id_;
  const Owner owner_ = Owner::kHandles;
  std::atomic<int> reference_count_ = 1;  // For being alive.
  std::atomic<int> handle_count_ = 0;

  State state_ = State::kAlive;
  int provider_calls_ = 0;
  absl::Status cause_;
  Ref<Object> parent_;
  List<Object> children_;
  std::list<UseEdge> uses_;
  List<UseEdge> users_;
  std::vector<absl::AnyInvocable<void() &&>> destroy_callbacks_;
  Task finish_{[this] { Finish(); }};
};

}  // namespace madrigal::internal
