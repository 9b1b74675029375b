#include "madrigal/smi/subnet/events/manager_events.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

using Kind = SubnetEvent::Kind;

// How long the trouble may still turn out to be a failover, a handover or a busy manager. By
// default, OpenSM's standby takes over after four polls that are 10 s apart.
Duration PatienceWith(const ManagerCensus& census) {
  if (census.standby_count > 0) return std::chrono::seconds(60);
  return std::chrono::seconds(census.silent_count > 0 || !census.masters.empty() ? 15 : 4);
}

SubnetEvent ConflictEvent(const ManagerCensus& census) {
  return {.kind = Kind::kManagerConflict,
          .sentence = fmt::format("{} subnet managers each say that they are master, on $0 and $1",
                                  census.masters.size()),
          .subjects = {census.masters[0].port, census.masters[1].port},
          .count = census.masters.size()};
}

}  // namespace

std::optional<SubnetEvent> ManagerEvents::Note(const std::optional<ManagerCensus>& census,
                                               Instant now) {
  if (!census) {
    if (!told_) trouble_since_.reset();
    return std::nullopt;
  }
  if (census->masters.size() == 1) return NoteMaster(census->masters[0].port, now);
  const Instant since = trouble_since_.emplace(trouble_since_.value_or(now));
  const Kind kind = census->masters.empty() ? Kind::kManagerLost : Kind::kManagerConflict;
  if (told_ == kind || now - since < PatienceWith(*census)) return std::nullopt;
  told_ = kind;
  SubnetEvent event = census->masters.empty() ? LossEvent(*census) : ConflictEvent(*census);
  event.time = {since, since};
  return event;
}

std::optional<SubnetEvent> ManagerEvents::NoteMaster(const PortLabel& master, Instant now) {
  const PortLabel before = std::exchange(master_, master);
  const TimeSpan time{std::exchange(trouble_since_, std::nullopt).value_or(now), now};
  const std::optional<Kind> told = std::exchange(told_, std::nullopt);
  const std::string gap = told == Kind::kManagerLost
                              ? fmt::format(", after {} without one", Roughly(time.length()))
                              : "";
  if (before && before.key() != master.key())
    return SubnetEvent{Kind::kManagerMoved,
                       "the subnet manager moved from $0 to $1" + gap,
                       {before, master},
                       time};
  if (!told) return std::nullopt;
  return SubnetEvent{
      Kind::kManagerFound, "the subnet has its master manager on $0" + gap, {master}, time};
}

SubnetEvent ManagerEvents::LossEvent(const ManagerCensus& census) const {
  const std::string rest =
      census.standby_count == 0
          ? "none stands by"
          : Counted(census.standby_count, "standby has", "standbys have") + " not taken over";
  if (!master_) return {Kind::kManagerLost, "no subnet manager answers as master, and " + rest};
  return {Kind::kManagerLost,
          "the subnet manager on $0 no longer answers as master, and " + rest,
          {master_}};
}

}  // namespace madrigal::internal
