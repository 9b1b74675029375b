#include "madrigal/smi/subnet/events/link_events.h"

#include <fmt/format.h>

#include "madrigal/smi/subnet/map/link_limits.h"

namespace madrigal::internal {
namespace {

using Kind = SubnetEvent::Kind;

Episodes::Topic LinkTopic(PortKey near_end) { return {Episodes::Topic::Kind::kLink, near_end}; }

std::string StateInWords(const PortStatus& end) {
  if (!end.was_up) return "down";
  return end.state.value_or(PortState::kActive) == PortState::kActive ? "up" : "up but not Active";
}

// Nothing if the link is down, or runs as it did.
std::optional<SubnetEvent> RateEvent(const PortStatus& old, const PortStatus& end) {
  if (!end.was_up || !old.last_rate || !end.last_rate || old.last_rate == end.last_rate)
    return std::nullopt;
  const bool is_slower = IsSlower(*end.last_rate, *old.last_rate);
  return CableEvent(end, is_slower ? Kind::kLinkSlower : Kind::kLinkFaster,
                    fmt::format("came back at {}, {} from {}", ToString(*end.last_rate),
                                is_slower ? "down" : "up", ToString(*old.last_rate)));
}

const PortStatus* FarEndBefore(const Changes& changes, const PortStatus& end) {
  return end.peer_place != PortStatus::kNoPlace ? changes.Before(end.peer.key()) : nullptr;
}

// Nothing if neither end of the cable had another peer.
std::optional<SubnetEvent> MovedEvent(const Changes& changes, const PortStatus& end) {
  for (const auto& [old, peer] : {std::pair(changes.Before(end.key()), &end.peer),
                                  std::pair(FarEndBefore(changes, end), &end.label)}) {
    if (old != nullptr && old->peer && old->peer.key() != peer->key())
      return SubnetEvent{
          Kind::kLinkMoved, "$0 now leads to $1, in place of $2", {old->label, *peer, old->peer}};
  }
  return std::nullopt;
}

// The far end counts first, since an adapter takes its rate along when hosts change places.
std::optional<SubnetEvent> SlowerAfterMove(const Changes& changes, const PortStatus& end) {
  const PortStatus* const near = changes.Before(end.key());
  const PortStatus* old = FarEndBefore(changes, end);
  if (old == nullptr || (!old->was_up && near != nullptr && near->was_up)) old = near;
  std::optional<SubnetEvent> event = RateEvent(*old, end);
  return event && event->kind == Kind::kLinkSlower ? event : std::nullopt;
}

std::vector<SubnetEvent> EventsOfMove(const Changes& changes, const PortStatus& end,
                                      SubnetEvent moved) {
  const auto is_new = [&](const PortLabel& port) {
    return PortsOfNode(changes.before, port.key().node).empty();
  };
  const PortLabel& old_peer = moved.subjects.back();
  const PortStatus* const left = changes.After(old_peer.key());
  const bool switch_is_replaced =
      old_peer.is_on_switch() && (left == nullptr || !left->node_is_seen);
  // The event of a node that takes another's place stands for all its cables.
  if (changes.explained.contains(end.key()) &&
      (is_new(end.label) || is_new(end.peer) || switch_is_replaced))
    return {};
  std::vector<SubnetEvent> events{std::move(moved)};
  if (std::optional<SubnetEvent> slower = SlowerAfterMove(changes, end))
    events.push_back(*std::move(slower));
  return events;
}

SubnetEvent FlappingEvent(const PortStatus& end, const Episode& episode,
                          const std::optional<SubnetEvent>& rate_event) {
  const bool tells_rate = rate_event || end.was_degraded();
  const std::string outage =
      episode.out_time > Duration::zero() ? ", was down for " + Roughly(episode.out_time) : "";
  SubnetEvent event =
      CableEvent(end, end.was_up ? Kind::kLinkFlapped : Kind::kLinkDown,
                 fmt::format("flapped {} times{}{}, and is {}{}", episode.count,
                             Within(episode.time), outage, StateInWords(end),
                             tells_rate && end.last_rate ? " at " + ToString(*end.last_rate) : ""));
  if (rate_event) event.kind = rate_event->kind;
  event.time = episode.time;
  event.count = episode.count;
  event.sums_up_episode = true;
  return event;
}

}  // namespace

SubnetEvent CableEvent(const PortStatus& end, Kind kind, std::string_view predicate) {
  if (!end.peer) return {kind, fmt::format("$0 {}", predicate), {end.label}};
  return {kind, fmt::format("$0 to $1 {}", predicate), {end.label, end.peer}};
}

bool LinkEvents::IsFlapping(const PortStatus& end) const {
  return episodes_.CountOf(LinkTopic(end.is_near_end ? end.key() : end.peer.key())) > 1;
}

void LinkEvents::Add(const Changes& changes, Instant now, std::vector<SubnetEvent>& events) {
  for (const auto& [key, time] : changes.times) {
    const PortStatus* const end = changes.After(key);
    if (end != nullptr && end->is_near_end) {
      if (std::optional<SubnetEvent> moved = MovedEvent(changes, *end)) {
        for (SubnetEvent& event : EventsOfMove(changes, *end, *std::move(moved)))
          events.emplace_back(std::move(event)).time = time;
      } else if (std::optional<SubnetEvent> event = EventOf(changes, *end, time, now)) {
        events.push_back(*std::move(event));
      }
    }
    if (end == nullptr || end->was_up) {
      down_since_.erase(key);
    } else {
      down_since_.emplace(key, time.first);
    }
  }
}

std::optional<SubnetEvent> LinkEvents::EventOf(const Changes& changes, const PortStatus& end,
                                               const TimeSpan& time, Instant now) {
  const auto at_this_time = [&](std::optional<SubnetEvent> event) {
    if (event) event->time = time;
    return event;
  };
  const PortStatus* const old = changes.Before(end.key());
  std::optional<SubnetEvent> rate_event = old != nullptr ? RateEvent(*old, end) : std::nullopt;
  if (changes.explained.contains(end.key())) return at_this_time(std::move(rate_event));
  const uint64_t downs = changes.DownsOf(end.key());
  if (old == nullptr && downs == 0) return at_this_time(CableEvent(end, Kind::kLinkUp, "came up"));
  if (downs == 0 && old->was_up == end.was_up && !rate_event) return std::nullopt;

  Episode& episode = episodes_.Continue(LinkTopic(end.key()), time, downs);
  const auto since = down_since_.find(end.key());
  if (end.was_up && since != down_since_.end()) episode.out_time += time.first - since->second;
  if (episode.count > 1)
    return Episodes::Tell(episode, FlappingEvent(end, episode, rate_event), now);
  SubnetEvent event;
  if (!end.was_up) {
    event = CableEvent(end, Kind::kLinkDown, "went down");
  } else if (rate_event) {
    event = *std::move(rate_event);
  } else if (since != down_since_.end()) {
    event =
        CableEvent(end, Kind::kLinkUp, "came back after " + Roughly(time.first - since->second));
  } else {
    event = CableEvent(end, Kind::kLinkFlapped, "flapped once, and is " + StateInWords(end));
  }
  event.time = time;
  return Episodes::Tell(episode, std::move(event), now);
}

}  // namespace madrigal::internal
