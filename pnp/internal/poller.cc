#include "madrigal/pnp/internal/poller.h"

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {
namespace {

// Whoever came up last goes down first.
bool GoesToNewestFirst(PnpEventType type) {
  return type == PnpEventType::kPortDown || type == PnpEventType::kPortRemoved ||
         type == PnpEventType::kCaRemoved;
}

}  // namespace

Registrant::Registrant(PnpPoller& poller, PnpRegistration::Callback on_event, PnpOptions options,
                       Caller caller)
    : Object("PnpRegistration", poller),
      poller_(poller),
      on_event_(std::move(on_event)),
      options_(std::move(options)),
      caller_(caller) {}

void Registrant::Deliver(const PnpEvent& event) {
  TRACE_CALL(kPnp);
  if (alive()) loop().CallBack(caller_, [&] { on_event_(event); });
}

void Registrant::OnDestroyed() {
  loop().CallBack(caller_, [this] { on_event_ = nullptr; });
}

absl::StatusOr<PnpRegistration> PnpPoller::Register(AlObject& al,
                                                    PnpRegistration::Callback on_event,
                                                    const PnpOptions& options, Caller caller) {
  TRACE_CALL(kPnp);
  if (!on_event || options.poll_interval < std::chrono::milliseconds(1) ||
      options.poll_interval > std::chrono::hours(24)) {
    return absl::InvalidArgumentError(
        "a registration needs a callback, and a poll interval from 1 ms to a day");
  }
  PnpPoller* poller = al.FindChild<PnpPoller>([](PnpPoller&) { return true; });
  if (poller == nullptr) poller = &Make<PnpPoller>(al);
  poller->RequestPoll();
  return HandleTo<PnpRegistration>(Make<Registrant>(*poller, std::move(on_event), options, caller));
}

void PnpPoller::RequestPoll() {
  if (phase_ != Phase::kIdle) {
    poll_again_ = true;
  } else if (alive() && !start_.pending()) {
    loop().Post(start_);
  }
}

void PnpPoller::StartPoll() {
  TRACE_CALL(kPnp);
  phase_ = Phase::kReading;
  al_.provider().CatchUp([self = Ref(this)] {
    if (self->alive()) self->ReadAdapters();
  });
}

// Opening an adapter through a daemon lets go of the lock, so another thread may destroy the
// poller.
void PnpPoller::ReadAdapters() {
  walking_watched_ = true;
  WatchWantedAdapters();
  for (auto& [name, watched] : watched_) watched.StartRead([this] { loop().Post(continue_); });
  walking_watched_ = false;
  loop().Post(continue_);
  if (!alive()) OnDestroying();
}

void PnpPoller::WatchWantedAdapters() {
  const std::vector<Registrant*> registrants = Registrants();
  for (Registrant* registrant : registrants) registrant->covered_by_poll = true;
  const auto is_wanted = [&](const std::string& name) {
    return std::ranges::any_of(registrants,
                               [&](const Registrant* each) { return each->Wants(name); });
  };
  std::erase_if(watched_, [&](const auto& each) { return !is_wanted(each.first); });
  for (auto& [name, watched] : watched_) watched.ReopenIfClosed(al_);
  for (const std::string& name :
       al_.provider().ListDevices().value_or(std::vector<std::string>())) {
    if (watched_.contains(name) || just_removed_.contains(name) || !is_wanted(name)) continue;
    // One that cannot be opened is tried again at each poll.
    const absl::StatusOr<CaObject*> ca = al_.OpenCa(name);
    if (ca.ok()) watched_.try_emplace(name, **ca, [this] { RequestPoll(); });
  }
}

void PnpPoller::ContinuePoll() {
  if (phase_ == Phase::kReading) {
    if (std::ranges::any_of(watched_, [](const auto& each) { return each.second.reading(); }))
      return;
    phase_ = Phase::kDelivering;
    QueueChanges();
    QueueReplays();
  }
  if (deliveries_.empty()) return EndPoll();
  const auto [registrant, event] = std::move(deliveries_.front());
  deliveries_.pop_front();
  loop().Post(continue_);
  registrant->Deliver(event);
}

void PnpPoller::QueueChanges() {
  std::vector<PnpEvent> events;
  for (auto& [name, watched] : watched_) {
    watched.TakeChanges(events);
    if (watched.removed()) just_removed_.insert(name);
  }
  std::erase_if(watched_, [](const auto& each) { return each.second.removed(); });
  for (const PnpEvent& event : events) {
    TRACE_STORED(kPnpEvent, ToString(event.type), event.ca_name,
                 event.port ? event.port->number : 0);
    std::vector<Registrant*> registrants = Registrants();
    if (GoesToNewestFirst(event.type)) std::ranges::reverse(registrants);
    for (Registrant* registrant : registrants) {
      if (registrant->replayed && registrant->Wants(event.ca_name))
        deliveries_.emplace_back(Ref(registrant), event);
    }
  }
}

void PnpPoller::QueueReplays() {
  // One that came during the reading may want an adapter that was not read. Another poll follows.
  for (Registrant* registrant : Registrants()) {
    if (!registrant->covered_by_poll || std::exchange(registrant->replayed, true)) continue;
    std::vector<PnpEvent> events;
    for (const auto& [name, watched] : watched_) {
      if (watched.snapshot() && registrant->Wants(name))
        DescribeArrival(*watched.snapshot(), events);
    }
    events.push_back({PnpEventType::kInitialStateDone});
    for (PnpEvent& event : events) deliveries_.emplace_back(Ref(registrant), std::move(event));
  }
}

void PnpPoller::EndPoll() {
  phase_ = Phase::kIdle;
  if (std::exchange(poll_again_, false)) RequestPoll();
  Duration interval = std::chrono::hours(24);
  for (const Registrant* registrant : Registrants())
    interval = std::min(interval, registrant->options().poll_interval);
  loop().Schedule(timer_, interval);
}

std::vector<Registrant*> PnpPoller::Registrants() const {
  std::vector<Registrant*> registrants;
  for (Object& child : children()) {
    if (child.alive()) registrants.push_back(static_cast<Registrant*>(&child));
  }
  return registrants;
}

void PnpPoller::OnDestroying() {
  if (!walking_watched_) watched_.clear();
  deliveries_.clear();
  for (Task* task : {&start_, &continue_, &timer_}) task->Cancel();
}

}  // namespace madrigal::internal
