#include "madrigal/tools/dropin/rdmacm/event_channel.h"

#include <sys/socket.h>

#include "madrigal/tools/dropin/rdmacm/id.h"

namespace madrigal::rdmacm {

Id& Event::owner() const { return Id::Of(listen_id != nullptr ? listen_id : id); }

std::unique_ptr<EventChannel> EventChannel::Create(Session& session) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return nullptr;
  auto channel = std::make_unique<EventChannel>();
  channel->session_ = &session;
  channel->readable_ = internal::Descriptor(channel->fd = ends[0]);
  channel->writable_ = internal::Descriptor(ends[1]);
  return channel;
}

// A program that waits with EPOLLET reads until the channel is empty, so one byte is enough.
void EventChannel::Push(std::unique_ptr<Event> event) {
  if (events_.empty()) send(writable_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  ++event->owner().queued_events;
  events_.push_back(std::move(event));
}

std::unique_ptr<Event> EventChannel::Unlink(Events::iterator place) {
  std::unique_ptr<Event> event = std::move(*place);
  events_.erase(place);
  --event->owner().queued_events;
  char byte = 0;
  if (events_.empty()) recv(fd, &byte, 1, MSG_DONTWAIT);
  return event;
}

// An ID's events are mostly the latest ones.
EventChannel::Events EventChannel::TakeAllOf(Id& owner) {
  Events taken;
  for (auto next = events_.end(); owner.queued_events > 0;) {
    if (const auto place = std::prev(next); &(*place)->owner() == &owner) {
      taken.push_front(Unlink(place));
    } else {
      next = place;
    }
  }
  return taken;
}

Event* EventChannel::Take() {
  if (session_->is_inherited()) return errno = EIO, nullptr;
  while (true) {
    {
      const Session::Lock lock(*session_);
      if (!events_.empty()) {
        ++events_.front()->owner().unacknowledged_events;
        return Unlink(events_.begin()).release();
      }
    }
    char byte = 0;
    const ssize_t count = recv(fd, &byte, 1, MSG_PEEK);
    if (count == 0) errno = EBADF;  // The channel has been freed.
    if (count <= 0) return nullptr;
  }
}

}  // namespace madrigal::rdmacm

using madrigal::rdmacm::Event;
using madrigal::rdmacm::EventChannel;
using madrigal::rdmacm::Fail;
using madrigal::rdmacm::Session;

rdma_event_channel* rdma_create_event_channel() {
  Session* const session = Session::Current();
  return session != nullptr ? EventChannel::Create(*session).release() : nullptr;
}

// As in Linux, the IDs that are left go with it. Programs such as rping end with a thread still
// waiting, and the kernel lets that thread sleep on. So a channel is freed only when the next is
// destroyed.
void rdma_destroy_event_channel(rdma_event_channel* channel) {
  static std::atomic<EventChannel*> latest = nullptr;
  const madrigal::remote::NoCancel no_cancel;
  EventChannel& own = EventChannel::Of(channel);
  if (!own.session().is_inherited()) {
    const Session::Lock lock(own.session());
    while (!own.ids().empty()) (*own.ids().begin())->Retire();
  }
  delete latest.exchange(&own);
}

int rdma_get_cm_event(rdma_event_channel* channel, rdma_cm_event** event) {
  if (event == nullptr) return Fail(EINVAL);
  Event* const taken = EventChannel::Of(channel).Take();
  if (taken == nullptr) return -1;
  madrigal::rdmacm::PrepareForProgram(*taken);
  *event = taken;
  return 0;
}

int rdma_ack_cm_event(rdma_cm_event* event) {
  if (event == nullptr) return Fail(EINVAL);
  const std::unique_ptr<Event> whole(static_cast<Event*>(event));
  Session& session = whole->owner().session;
  if (session.is_inherited()) return 0;
  const Session::Lock lock(session);
  --whole->owner().unacknowledged_events;
  session.progress().notify_all();
  return 0;
}

const char* rdma_event_str(rdma_cm_event_type event) {
  constexpr std::array kNames{"RDMA_CM_EVENT_ADDR_RESOLVED",   "RDMA_CM_EVENT_ADDR_ERROR",
                              "RDMA_CM_EVENT_ROUTE_RESOLVED",  "RDMA_CM_EVENT_ROUTE_ERROR",
                              "RDMA_CM_EVENT_CONNECT_REQUEST", "RDMA_CM_EVENT_CONNECT_RESPONSE",
                              "RDMA_CM_EVENT_CONNECT_ERROR",   "RDMA_CM_EVENT_UNREACHABLE",
                              "RDMA_CM_EVENT_REJECTED",        "RDMA_CM_EVENT_ESTABLISHED",
                              "RDMA_CM_EVENT_DISCONNECTED",    "RDMA_CM_EVENT_DEVICE_REMOVAL",
                              "RDMA_CM_EVENT_MULTICAST_JOIN",  "RDMA_CM_EVENT_MULTICAST_ERROR",
                              "RDMA_CM_EVENT_ADDR_CHANGE",     "RDMA_CM_EVENT_TIMEWAIT_EXIT"};
  const auto index = std::bit_cast<unsigned>(event);
  return index < kNames.size() ? kNames[index] : "UNKNOWN EVENT";
}
