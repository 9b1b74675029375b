#include "madrigal/al/trace/internal/stored_events.h"

#include <gtest/gtest.h>

#include "madrigal/al/types.h"

namespace madrigal::trace {
namespace {

struct PinnedEvent {
  StoredEvent event;
  std::string_view component;
  std::string_view level;
  std::string_view format;
};

// Released traces hold these texts. Rows may be added, but never changed.
constexpr PinnedEvent kPinnedEvents[] = {
    {stored::kCreateRoot, "al", "event", "create object={}#{} loop={}"},
    {stored::kCreate, "al", "event", "create object={}#{} parent={}#{} loop={}"},
    {stored::kRef, "al", "reference", "ref object={}#{} count={} loop={}"},
    {stored::kDeref, "al", "reference", "deref object={}#{} count={} loop={}"},
    {stored::kDestroyed, "al", "event", "destroyed object={}#{} loop={}"},
    {stored::kPnpEvent, "pnp", "event", "event type={} ca={} port={}"},
    {stored::kRenew, "mad", "event", "renew tid={:#x} qp={} as={:#x}"},
    {stored::kTimeout, "mad", "error", "timeout tid={:#x} qp={}"},
    {stored::kOverdue, "mad", "event", "overdue count={} qp={}"},
    {stored::kFailed, "mad", "error", "failed tid={:#x} qp={} code={} cause={}"},
    {stored::kUnmatched, "mad", "event", "unmatched tid={:#x}"},
    {stored::kDrop, "ca", "error", "drop tid={:#x} reason={}"},
    {stored::kDropAtNode, "ca", "error", "drop tid={:#x} node={} reason={}"},
    {stored::kDropForPKey, "ca", "error",
     "drop tid={:#x} node={} reason=P_Key {:#x} is not one of the port's"},
    {stored::kMalformed, "mad", "error", "malformed size={} class={:#04x} lid={}"},
    {stored::kRmppBroken, "mad", "error", "rmpp_broken tid={:#x} cause={}"},
    {stored::kMKeyViolation, "smi", "error", "m_key_violation node={:#x} tid={:#x}"},
    {stored::kDaemonLost, "ca", "error", "daemon_lost socket={} cause={}"},
    {stored::kDaemonBack, "ca", "event", "daemon_back socket={}"},
    {stored::kClientCame, "ca", "event", "client_came number={} pid={} uid={}"},
    {stored::kClientWent, "ca", "event", "client_went number={}"},
    {stored::kSend, "mad", "event",
     "send tid={:#x} class={:#04x} method={:#04x} attribute={:#06x} modifier={:#x} lid={} "
     "retry={}"},
    {stored::kReceive, "mad", "event",
     "receive tid={:#x} class={:#04x} method={:#04x} attribute={:#06x} status={:#x} lid={}"},
    {stored::kRedirect, "mad", "event", "redirect tid={:#x} lid={} qp={}"},
    {stored::kUnclaimed, "mad", "event", "unclaimed tid={:#x}"},
    {stored::kRequestDropped, "mad", "error", "request_dropped tid={:#x} backlog={}"},
    {stored::kRmppStop, "mad", "error", "rmpp_stop tid={:#x} reason={}"},
    {stored::kRmppComplete, "mad", "event", "rmpp_complete tid={:#x} size={}"},
    {stored::kRoute, "smi", "event", "route to={} tid={:#x}"},
    {stored::kDiscard, "smi", "error", "discard tid={:#x} reason={}"},
    {stored::kTrapSent, "ca", "event", "trap number={} lid={} tid={:#x}"},
    {stored::kTrapReceived, "smi", "event", "trap number={} lid={}"},
    {stored::kConnectionUp, "mad", "event", "connection_up node={:#x} peer_node={:#x} peer={}"},
    {stored::kConnectionDown, "mad", "event",
     "connection_down node={:#x} peer_node={:#x} peer={} code={} cause={}"},
    {stored::kConnectFailed, "mad", "error",
     "connect_failed node={:#x} peer_node={:#x} peer={} code={} cause={}"},
    {stored::kCmState, "mad", "event", "cm_state node={:#x} id={:#x} from={} to={}"},
};

TEST(StoredEvents, EachKeepsItsReleasedForm) {
  for (const auto& [event, component, level, format] : kPinnedEvents) {
    EXPECT_EQ(event.format, format);
    EXPECT_EQ(kComponentNames[Raw(event.component)], component) << format;
    EXPECT_EQ(kLevelNames[Raw(event.level)], level) << format;
  }
}

TEST(StoredEvents, EachIsPinned) {
  for (const StoredEvent& event : stored::kAll)
    EXPECT_EQ(
        std::ranges::count(kPinnedEvents, std::string_view(event.format), &PinnedEvent::format), 1)
        << event.format;
}

TEST(StoredEvents, NamesAndKeysAreWholeWords) {
  EXPECT_EQ(stored::kRenew.name(), "renew");
  EXPECT_EQ(stored::kRenew.value_count(), 3U);
  EXPECT_EQ(stored::kRenew.Key("as"), " as=");
  EXPECT_TRUE(HasStoredName("receive tid=0x1"));
  EXPECT_FALSE(HasStoredName("receive_failed port=1"));
}

}  // namespace
}  // namespace madrigal::trace
