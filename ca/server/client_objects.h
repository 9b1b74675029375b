// The objects that one client has opened, by the numbers that it gave them.
#pragma once

#include "madrigal/al/internal/access.h"
#include "madrigal/ca/protocol/protocol.h"
#include "madrigal/ca/server/policy.h"

namespace madrigal::daemon {

class ClientObjects {
 public:
  explicit ClientObjects(const Limits& limits) : limits_(limits) {}
  ClientObjects(const ClientObjects&) = delete;
  ClientObjects& operator=(const ClientObjects&) = delete;
  ~ClientObjects() {
    while (!entries_.empty()) Close(entries_.rbegin()->first);
  }

  size_t size() const { return entries_.size(); }

  absl::Status CheckRoomFor(remote::ObjectId id) const {
    if (entries_.contains(id))
      return internal::Error(internal::Code::kInvalidArgument, "object {} is open already", id);
    if (entries_.size() < limits_.objects) return absl::OkStatus();
    return internal::Error(internal::Code::kResourceExhausted,
                           "this client has {} objects, which is the daemon's limits.objects",
                           entries_.size());
  }

  // Closing destroys `root`, which is `object` or an ancestor that exists only for it.
  void Add(remote::ObjectId id, internal::Object& object, Handle root) {
    entries_.emplace(id, Entry{internal::Ref(&object), std::move(root)});
  }

  template <typename T>
  absl::StatusOr<T*> Find(remote::ObjectId id) const {
    const auto entry = entries_.find(id);
    T* const object =
        entry != entries_.end() ? dynamic_cast<T*>(entry->second.object.get()) : nullptr;
    if (object == nullptr)
      return internal::Error(internal::Code::kInvalidArgument,
                             "no object of that kind has the number {}", id);
    if (!object->alive()) return object->DeadError();
    return object;
  }

  void Close(remote::ObjectId id) {
    if (const auto entry = entries_.extract(id)) entry.mapped().root.DestroyAsync().IgnoreError();
  }

 private:
  struct Entry {
    internal::Ref<internal::Object> object;
    Handle root;
  };

  const Limits& limits_;
  std::map<remote::ObjectId, Entry> entries_;
};

}  // namespace madrigal::daemon
