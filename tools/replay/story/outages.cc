#include "madrigal/tools/replay/story/outages.h"

namespace madrigal::replay {
namespace {

using namespace std::chrono_literals;

// Both ends of a cable, or all the ranks of a host, tell of one change within this.
constexpr Duration kOneChange = 5s;
// A manager sweeps within this of a switch's trap.
constexpr Duration kSweepAfterTrap = 15s;

bool IsAboutNode(Meaning meaning) { return meaning >= Meaning::kNodeLeft; }

bool BeginsOutage(Meaning meaning) {
  return meaning == Meaning::kLinkDown || meaning == Meaning::kLinkFlapped ||
         meaning == Meaning::kNodeLeft || meaning == Meaning::kNodeSilent;
}

bool LeadsTo(const Directory& directory, const Place& far, End end) {
  const std::optional<End> found = far.empty() ? std::nullopt : directory.Find(far);
  return found && found->node == end.node;
}

// A log may lack the records of a link that comes up.
bool IsAnotherDown(const Incident& down, const Incident& next) {
  return down.meaning == next.meaning &&
         down.first().position.source == next.first().position.source &&
         Between(down.first(), next.first()) > kOneChange;
}

// Each log tells of the same changes, and one log may tell of both the link and the node.
uint64_t CountDowns(const Outage& outage) {
  struct Tally {
    uint64_t count = 0;
    const Incident* latest_down = nullptr;
  };
  std::map<std::pair<uint32_t /*source*/, bool /*is about the node*/>, Tally> tallies;
  uint64_t most = 0;
  for (const Incident* witness : outage.witnesses) {
    Tally& tally = tallies[{witness->first().position.source, IsAboutNode(witness->meaning)}];
    const bool is_down = BeginsOutage(witness->meaning);
    if (is_down && witness->count > 1) {
      // The daemon's count is of all the flaps so far.
      tally.count = std::max(tally.count, witness->count);
    } else if (is_down && (tally.latest_down == nullptr ||
                           Between(tally.latest_down->first(), witness->first()) > kOneChange)) {
      ++tally.count;
    }
    tally.latest_down = is_down ? witness : nullptr;
    most = std::max(most, tally.count);
  }
  return most;
}

}  // namespace

Outages::Outages(const Directory& directory, std::span<const Incident* const> incidents)
    : directory_(directory) {
  for (const Incident* incident : incidents) {
    if (!IsLostWithManagersPort(*incident) && IsAboutLinkOrNode(incident->meaning)) Take(*incident);
    if (incident->meaning == Meaning::kLinkAltered) TakeAltered(*incident);
  }
  for (Outage& outage : all_) outage.count = CountDowns(outage);
}

bool Outages::IsLostWithManagersPort(const Incident& incident) {
  const Incident*& port_down = latest_port_down_by_source_[incident.first().position.source];
  if (incident.meaning == Meaning::kManagerPortDown) port_down = &incident;
  if (incident.meaning != Meaning::kNodeLeft || port_down == nullptr ||
      Between(port_down->last, incident.first()) > kOneChange)
    return false;
  ++lost_by_port_down_[port_down];
  return true;
}

uint64_t Outages::LostWith(const Incident& port_down) const {
  const auto lost = lost_by_port_down_.find(&port_down);
  return lost != lost_by_port_down_.end() ? lost->second : 0;
}

void Outages::Take(const Incident& incident) {
  const Meaning meaning = incident.meaning;
  if (meaning == Meaning::kLinkReported) {
    latest_report_by_switch_[directory_.SubjectOf(incident).node] = &incident;
    return;
  }
  Outage& outage = OutageFor(incident);
  outage.witnesses.push_back(&incident);
  if (meaning == Meaning::kNodeLeft) NoteReportedLink(outage, incident);
  if (meaning == Meaning::kNodeLeft && outage.departure == nullptr) outage.departure = &incident;
  if (meaning == Meaning::kNodeSilent && outage.silence == nullptr) outage.silence = &incident;
  const bool begins = BeginsOutage(meaning);
  if (begins && !IsAboutNode(meaning)) outage.is_link = true;
  if (begins && (outage.spans.empty() || outage.is_back() ||
                 IsAnotherDown(*outage.spans.back().down, incident)))
    outage.spans.push_back({&incident});
  if ((!begins || meaning == Meaning::kLinkFlapped) && !outage.spans.empty() && !outage.is_back())
    outage.spans.back().up = &incident;
}

// It only ends an outage, since it has a finding of its own.
void Outages::TakeAltered(const Incident& incident) {
  const std::optional<End> subject = directory_.Find(incident.subject);
  const std::optional<KnownCable> cable = subject ? directory_.CableAt(*subject) : std::nullopt;
  if (!cable) return;
  // If a switch's port now leads elsewhere, the node that it led to may still be cut off.
  if (*subject == cable->near && !LeadsTo(directory_, incident.far, cable->far)) return;
  const auto known = by_end_.find(cable->near);
  if (known == by_end_.end() || known->second->spans.empty() || known->second->is_back()) return;
  known->second->witnesses.push_back(&incident);
  known->second->spans.back().up = &incident;
}

Outage& Outages::OutageFor(const Incident& incident) {
  const End subject = directory_.SubjectOf(incident);
  const std::optional<KnownCable> cable = directory_.CableAt(subject);
  Outage*& outage = by_end_[cable ? cable->near : subject];
  if (outage == nullptr)
    outage = &all_.emplace_back(cable ? Outage{cable->near, cable->far} : Outage{subject});
  return *outage;
}

// Plain OpenSM names no port, but a node that leaves as its switch reports a link has lost that
// link.
void Outages::NoteReportedLink(Outage& outage, const Incident& departure) const {
  const auto report = latest_report_by_switch_.find(outage.end.node);
  if (outage.far && report != latest_report_by_switch_.end() &&
      Elapsed(report->second->first(), departure.first()).value_or(Duration::max()) <=
          kSweepAfterTrap)
    outage.is_link = true;
}

std::vector<const Outage*> Outages::At(End end) const {
  std::vector<const Outage*> outages;
  const auto add = [&](End key) {
    const auto known = by_end_.find(key);
    if (known != by_end_.end() && !known->second->spans.empty()) outages.push_back(known->second);
  };
  std::optional<KnownCable> cable = directory_.CableAt(end);
  if (!cable) cable = directory_.CableAt({end.node});
  add(cable ? cable->near : end);
  if (end.port) add({end.node});
  // A log of the host itself may have named the port.
  for (PortNumber port = 1; !end.port && !cable && port <= 2; ++port) add({end.node, port});
  return outages;
}

}  // namespace madrigal::replay
