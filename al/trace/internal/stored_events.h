// The events that replay interprets, declared once for their writers and their readers.
//
// These texts are a stored format: every release reads the traces of the others by them. Never
// change a declaration. Add an event under a new name instead, and pin it in stored_events_test.cc.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "madrigal/al/trace/internal/selection.h"

namespace madrigal::trace {

// The first word of an event's format or of its text.
constexpr std::string_view EventName(std::string_view text) {
  return text.substr(0, text.find(' '));
}

struct StoredEvent {
  constexpr std::string_view name() const { return EventName(format); }
  constexpr size_t value_count() const {
    return static_cast<size_t>(std::ranges::count(std::string_view(format), '{'));
  }
  // The text before a value: " qp=" for "qp". A key that the event lacks does not compile.
  consteval std::string_view Key(std::string_view key) const {
    const std::string_view text = format;
    for (size_t at = 0; at + key.size() + 1 < text.size(); ++at) {
      const std::string_view mark = text.substr(at, key.size() + 2);
      if (mark.front() == ' ' && mark.back() == '=' && mark.substr(1, key.size()) == key)
        return mark;
    }
    std::abort();
  }

  Component component;
  Level level;
  const char* format;
};

namespace stored {

// The object tree. Each loop numbers its own objects, and `count` is that after the change.
inline constexpr StoredEvent kCreateRoot{Component::kAl, Level::kEvent,
                                         "create object={}#{} loop={}"};
inline constexpr StoredEvent kCreate{Component::kAl, Level::kEvent,
                                     "create object={}#{} parent={}#{} loop={}"};
inline constexpr StoredEvent kRef{Component::kAl, Level::kReference,
                                  "ref object={}#{} count={} loop={}"};
inline constexpr StoredEvent kDeref{Component::kAl, Level::kReference,
                                    "deref object={}#{} count={} loop={}"};
inline constexpr StoredEvent kDestroyed{Component::kAl, Level::kEvent,
                                        "destroyed object={}#{} loop={}"};

// `type` is the name of a PnpEventType.
inline constexpr StoredEvent kPnpEvent{Component::kPnp, Level::kEvent,
                                       "event type={} ca={} port={}"};

// What becomes of a request. `qp` is its channel's trace number, `as` the TID of its next try, and
// `code` an absl::StatusCode.
inline constexpr StoredEvent kRenew{Component::kMad, Level::kEvent,
                                    "renew tid={:#x} qp={} as={:#x}"};
inline constexpr StoredEvent kTimeout{Component::kMad, Level::kError, "timeout tid={:#x} qp={}"};
inline constexpr StoredEvent kFailed{Component::kMad, Level::kError,
                                     "failed tid={:#x} qp={} code={} cause={}"};
// A sweep has taken its `count` oldest requests out of its window.
inline constexpr StoredEvent kOverdue{Component::kMad, Level::kEvent, "overdue count={} qp={}"};
// Follows the MAD of a response that no request waits for.
inline constexpr StoredEvent kUnmatched{Component::kMad, Level::kEvent, "unmatched tid={:#x}"};

// A provider has lost a packet. `reason` is for people.
inline constexpr StoredEvent kDrop{Component::kCa, Level::kError, "drop tid={:#x} reason={}"};
inline constexpr StoredEvent kDropAtNode{Component::kCa, Level::kError,
                                         "drop tid={:#x} node={} reason={}"};
inline constexpr StoredEvent kDropForPKey{
    Component::kCa, Level::kError,
    "drop tid={:#x} node={} reason=P_Key {:#x} is not one of the port's"};

// Failures that replay knows by name, since a trace as text has no levels.
inline constexpr StoredEvent kMalformed{Component::kMad, Level::kError,
                                        "malformed size={} class={:#04x} lid={}"};
inline constexpr StoredEvent kRmppBroken{Component::kMad, Level::kError,
                                         "rmpp_broken tid={:#x} cause={}"};
inline constexpr StoredEvent kMKeyViolation{Component::kSmi, Level::kError,
                                            "m_key_violation node={:#x} tid={:#x}"};
inline constexpr StoredEvent kDaemonLost{Component::kCa, Level::kError,
                                         "daemon_lost socket={} cause={}"};

// Connections, as the program at one end sees them. `node` and `peer_node` are the GUIDs of the
// adapters, or 0 where one is not known. `peer` and `cause` are for people.
inline constexpr StoredEvent kConnectionUp{Component::kMad, Level::kEvent,
                                           "connection_up node={:#x} peer_node={:#x} peer={}"};
inline constexpr StoredEvent kConnectionDown{
    Component::kMad, Level::kEvent,
    "connection_down node={:#x} peer_node={:#x} peer={} code={} cause={}"};
inline constexpr StoredEvent kConnectFailed{
    Component::kMad, Level::kError,
    "connect_failed node={:#x} peer_node={:#x} peer={} code={} cause={}"};

// Marks on the timeline.
inline constexpr StoredEvent kCmState{Component::kMad, Level::kEvent,
                                      "cm_state node={:#x} id={:#x} from={} to={}"};
inline constexpr StoredEvent kDaemonBack{Component::kCa, Level::kEvent, "daemon_back socket={}"};
inline constexpr StoredEvent kClientCame{Component::kCa, Level::kEvent,
                                         "client_came number={} pid={} uid={}"};
inline constexpr StoredEvent kClientWent{Component::kCa, Level::kEvent, "client_went number={}"};

// Steps of a MAD, which `replay --tid` finds by their TIDs.
inline constexpr StoredEvent kSend{
    Component::kMad, Level::kEvent,
    "send tid={:#x} class={:#04x} method={:#04x} attribute={:#06x} modifier={:#x} lid={} retry={}"};
inline constexpr StoredEvent kReceive{
    Component::kMad, Level::kEvent,
    "receive tid={:#x} class={:#04x} method={:#04x} attribute={:#06x} status={:#x} lid={}"};
inline constexpr StoredEvent kRedirect{Component::kMad, Level::kEvent,
                                       "redirect tid={:#x} lid={} qp={}"};
inline constexpr StoredEvent kUnclaimed{Component::kMad, Level::kEvent, "unclaimed tid={:#x}"};
inline constexpr StoredEvent kRequestDropped{Component::kMad, Level::kError,
                                             "request_dropped tid={:#x} backlog={}"};
inline constexpr StoredEvent kRmppStop{Component::kMad, Level::kError,
                                       "rmpp_stop tid={:#x} reason={}"};
inline constexpr StoredEvent kRmppComplete{Component::kMad, Level::kEvent,
                                           "rmpp_complete tid={:#x} size={}"};
inline constexpr StoredEvent kRoute{Component::kSmi, Level::kEvent, "route to={} tid={:#x}"};
inline constexpr StoredEvent kDiscard{Component::kSmi, Level::kError,
                                      "discard tid={:#x} reason={}"};
inline constexpr StoredEvent kTrapSent{Component::kCa, Level::kEvent,
                                       "trap number={} lid={} tid={:#x}"};
inline constexpr StoredEvent kTrapReceived{Component::kSmi, Level::kEvent, "trap number={} lid={}"};

// TRACE_STORED() takes only the events in this list, so that the test sees them all.
inline constexpr std::array kAll{
    kCreateRoot,     kCreate,     kRef,          kDeref,          kDestroyed,     kPnpEvent,
    kRenew,          kTimeout,    kFailed,       kUnmatched,      kDrop,          kDropAtNode,
    kDropForPKey,    kMalformed,  kRmppBroken,   kMKeyViolation,  kDaemonLost,    kDaemonBack,
    kClientCame,     kClientWent, kSend,         kReceive,        kRedirect,      kUnclaimed,
    kRequestDropped, kRmppStop,   kRmppComplete, kRoute,          kDiscard,       kTrapSent,
    kTrapReceived,   kOverdue,    kConnectionUp, kConnectionDown, kConnectFailed, kCmState};

}  // namespace stored

consteval bool IsListed(const StoredEvent& event) {
  return std::ranges::any_of(stored::kAll, [&](const StoredEvent& each) {
    return std::string_view(each.format) == event.format;
  });
}

constexpr bool HasStoredName(std::string_view text) {
  return std::ranges::any_of(
      stored::kAll, [&](const StoredEvent& each) { return each.name() == EventName(text); });
}

}  // namespace madrigal::trace
