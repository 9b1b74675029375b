#include "madrigal/al/internal/poller.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <algorithm>

#include "madrigal/al/base/status.h"

namespace madrigal::internal {

absl::StatusOr<Poller> Poller::Create() {
  Poller poller;
  poller.epoll_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  poller.wake_ = Descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  poller.alarm_ = Descriptor(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
  if (!poller.epoll_.valid() || !poller.wake_.valid() || !poller.alarm_.valid()) {
    return SystemError(errno, "cannot create the loop's descriptors");
  }
  RETURN_IF_ERROR(poller.Add(poller.wake_.get()));
  RETURN_IF_ERROR(poller.Add(poller.alarm_.get()));
  return poller;
}

absl::Status Poller::Add(int descriptor) {
  epoll_event event{.events = EPOLLIN, .data = {.fd = descriptor}};
  if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &event) == 0) return absl::OkStatus();
  return SystemError(errno, "cannot watch a descriptor");
}

void Poller::Remove(int descriptor) { epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, descriptor, nullptr); }

void Poller::SetInterest(int descriptor, WatchFor what) {
  const uint32_t input = what != WatchFor::kWritable ? uint32_t{EPOLLIN} : 0;
  const uint32_t room = what != WatchFor::kReadable ? uint32_t{EPOLLOUT} : 0;
  epoll_event event{.events = input | room, .data = {.fd = descriptor}};
  epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, descriptor, &event);
}

void Poller::Wake() { eventfd_write(wake_.get(), 1); }

void Poller::SetAlarm(std::optional<Instant> deadline) {
  constexpr int64_t kBillion = 1'000'000'000;
  itimerspec alarm{};  // All zero switches it off.
  if (deadline) {
    const int64_t nanoseconds = std::max<int64_t>(deadline->time_since_epoch().count(), 1);
    alarm.it_value = {.tv_sec = nanoseconds / kBillion, .tv_nsec = nanoseconds % kBillion};
  }
  timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &alarm, nullptr);
}

std::span<const int> Poller::Wait(bool block) {
  std::array<epoll_event, std::tuple_size_v<decltype(ready_)>> events;
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), block ? -1 : 0);
  size_t ready_count = 0;
  for (const epoll_event& event :
       std::span(events).first(static_cast<size_t>(std::max(count, 0)))) {
    const int descriptor = event.data.fd;
    if (descriptor == wake_.get() || descriptor == alarm_.get()) {
      eventfd_t ignored = 0;
      eventfd_read(descriptor, &ignored);
    } else {
      ready_[ready_count++] = descriptor;
    }
  }
  return std::span(ready_).first(ready_count);
}

}  // namespace madrigal::internal
