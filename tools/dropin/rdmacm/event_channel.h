// What stands behind an rdma_event_channel and an rdma_cm_event.
#pragma once

#include <rdma/rdma_cma.h>

#include <list>
#include <set>

#include "madrigal/tools/dropin/rdmacm/session.h"

namespace madrigal::rdmacm {

struct Event : rdma_cm_event {
  // The ID that cannot be destroyed until the event is acknowledged. For a request, the listener.
  Id& owner() const;

  // From the connection manager, or with a multicast group's record.
  std::optional<internal::CmEvent> news;
  std::optional<McMemberRecord> group;
  remote::ObjectId registration = 0;
};

// Its descriptor is readable while it has events. The session's lock guards it.
class EventChannel : public rdma_event_channel {
 public:
  using Events = std::list<std::unique_ptr<Event>>;

  static EventChannel& Of(rdma_event_channel* channel) {
    return *static_cast<EventChannel*>(channel);
  }
  // On failure null, with the cause in errno.
  static std::unique_ptr<EventChannel> Create(Session& session);

  Session& session() const { return *session_; }

  std::set<Id*>& ids() { return ids_; }
  void Push(std::unique_ptr<Event> event);
  // Takes out the events that `owner` has, in order.
  Events TakeAllOf(Id& owner);

  // Without the lock. It waits as read() would, and fails as that does, with null and errno.
  Event* Take();

 private:
  std::unique_ptr<Event> Unlink(Events::iterator place);

  Session* session_ = nullptr;
  // A socket, since a sleeper can wait for a byte without taking it.
  internal::Descriptor readable_;
  internal::Descriptor writable_;
  std::set<Id*> ids_;
  Events events_;
};

}  // namespace madrigal::rdmacm
