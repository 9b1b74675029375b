// Events that wait for a program, behind a descriptor that is readable while there are any.
#pragma once

#include <condition_variable>
#include <functional>
#include <unordered_map>

#include <infiniband/verbs.h>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/ca/transport/daemon/daemon_adapter.h"

namespace madrigal::verbs {

// A completion event is kept as an ibv_async_event with only its CQ set.
class EventQueue {
 public:
  // On failure the descriptor is negative, with the cause in errno.
  EventQueue();

  int descriptor() const { return readable_.get(); }

  void Push(const ibv_async_event& event);
  // Waits as read() would on the descriptor, and fails as that does, with false and errno. Before
  // it sleeps, it does the work of `adapter`, if one is given.
  bool Take(ibv_async_event& event, transport::DaemonAdapter* adapter = nullptr);
  void Acknowledge(const void* subject, unsigned count);

  // Drops the subject's events, waits until those that were taken are acknowledged, and returns
  // `destroy()`.
  int Retire(const void* subject, const std::function<int()>& destroy);

 private:
  struct Subject {
    int64_t unacknowledged = 0;
    bool is_retiring = false;
  };

  bool WorkForEvent(transport::DaemonAdapter& adapter);
  bool TryTake(ibv_async_event& event);
  void UpdateDescriptor();

  // An eventfd. It may be a blocking one, so it is cleared only while no sleeper could clear it
  // first.
  const internal::Descriptor readable_;
  std::mutex mutex_;
  std::condition_variable acknowledged_;
  std::vector<ibv_async_event> events_;
  size_t taken_ = 0;  // From the front of `events_`.
  std::atomic<bool> has_events_ = false;
  bool is_readable_ = false;
  int sleepers_ = 0;
  int workers_ = 0;  // Threads in Take() that will look again without being woken.
  std::unordered_map<const void*, Subject> subjects_;
};

}  // namespace madrigal::verbs
