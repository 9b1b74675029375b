#include "madrigal/smi/directed/hop_rules.h"

#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {
namespace {

using Action = Hop::Action;

constexpr Hop kDeliver{Action::kDeliver};

Hop Discard(std::string_view reason) { return {.action = Action::kDiscard, .reason = reason}; }

// The fields that the rules turn on.
struct Position {
  explicit Position(ByteView smp)
      : returning(Read(smp, DirectedHeader::kReturning)),
        pointer(Read(smp, DirectedHeader::kHopPointer)),
        count(Read(smp, DirectedHeader::kHopCount)) {}

  // Where the pointer is before the first hop in this direction, and after the last.
  int start() const { return returning ? count + 1 : 0; }
  int end() const { return returning ? 0 : count + 1; }

  bool returning;
  int pointer;
  int count;
};

// Moves the pointer on by one, to the port to leave by or past the end of the path.
Hop Advance(ByteSpan smp, const Position& at, HopNode node) {
  const int next = at.returning ? at.pointer - 1 : at.pointer + 1;
  Write(smp, DirectedHeader::kHopPointer, static_cast<uint8_t>(next));
  if (next != at.end()) {
    const size_t path =
        at.returning ? DirectedHeader::kReturnPathOffset : DirectedHeader::kInitialPathOffset;
    return {.action = Action::kLeave, .port = smp[path + static_cast<size_t>(next)]};
  }
  // C14-9:3 and C14-13:3. Only a switch can carry on by LID.
  const Lid onward =
      Read(smp, at.returning ? DirectedHeader::kSourceLid : DirectedHeader::kDestinationLid);
  if (onward == kPermissiveLid) return kDeliver;
  if (!node.is_switch) return Discard("a LID-routed part follows, but the path ends at no switch");
  return {.action = Action::kByLid, .lid = onward};
}

// C14-6.
bool HasTooManyHops(const Position& at) { return at.count > int{DirectedHeader::kHopsMax}; }

}  // namespace

bool StartsByLid(ByteView smp) {
  const bool returning = Read(smp, DirectedHeader::kReturning);
  return Read(smp, returning ? DirectedHeader::kDestinationLid : DirectedHeader::kSourceLid) !=
         kPermissiveLid;
}

bool DirectedPartIsAhead(ByteView smp) {
  const Position at(smp);
  return at.pointer == at.start();
}

Hop ApplySendRule(ByteSpan smp, HopNode node) {
  const Position at(smp);
  if (HasTooManyHops(at)) return Discard("the path has more than 63 hops");
  if (at.pointer == at.end()) return kDeliver;  // C14-9:4 and C14-13:4.
  if (at.pointer != at.start()) return Discard("the hop pointer is not at the start of the path");
  const Hop hop = Advance(smp, at, node);
  // C14-9:1 and C14-13:1. An adapter cannot pass an SMP from one of its ports to another.
  if (hop.action == Action::kLeave && !node.is_switch && hop.port != node.port) {
    return Discard("the first hop is not the port that it is sent from");
  }
  return hop;
}

Hop ApplyReceiveRule(ByteSpan smp, HopNode node) {
  const Position at(smp);
  if (HasTooManyHops(at)) return Discard("the path has more than 63 hops");
  if (at.pointer == at.end()) return kDeliver;  // C14-9:4 and C14-13:4.
  if (!at.returning && at.count == 0 && at.pointer == 0) return Advance(smp, at, node);
  // C14-9:1, C14-9:5, C14-13:1 and C14-13:5.
  if (at.pointer < 1 || at.pointer > at.count)
    return Discard("the hop pointer is outside the path");
  if (!at.returning)
    smp[DirectedHeader::kReturnPathOffset + static_cast<size_t>(at.pointer)] = node.port;
  const Hop hop = Advance(smp, at, node);
  // C14-9:2 and C14-13:2.
  if (hop.action == Action::kLeave && !node.is_switch) {
    return Discard("the path leads on through a node that is not a switch");
  }
  return hop;
}

}  // namespace madrigal::internal
