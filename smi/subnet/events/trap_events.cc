#include "madrigal/smi/subnet/events/trap_events.h"

#include <fmt/format.h>

namespace madrigal::internal {
namespace {

using Kind = SubnetEvent::Kind;

constexpr size_t kSourcesMax = 4096;
// A switch repeats a trap until a manager takes it, which may be after a failover.
constexpr Duration kTrapDelayMax = std::chrono::minutes(10);
// IBA 14.2.5.1.
constexpr Trap kFlowControlTimeout{131};
constexpr Trap kBadQKey{258};

bool IsThresholdTrap(Trap trap) {
  return trap == Trap::kLocalLinkIntegrity || trap == Trap::kExcessiveBufferOverrun ||
         trap == kFlowControlTimeout;
}

std::pair<Kind, std::string> MeaningOf(Trap trap, bool is_generic) {
  if (!is_generic) return {Kind::kOtherTrap, "sent a trap of its maker's own"};
  if (trap == Trap::kLinkStateChanged)
    return {Kind::kLinkChangeReported, "reported a change of a link that no sweep found"};
  if (trap == Trap::kBadMKey) return {Kind::kKeyViolation, "refused an SMP with a wrong M_Key"};
  if (trap == Trap::kBadPKey || trap == Trap::kBadPKeyAtSwitch)
    return {Kind::kKeyViolation, "dropped a packet with a wrong P_Key"};
  if (trap == kBadQKey) return {Kind::kKeyViolation, "dropped a packet with a wrong Q_Key"};
  return {Kind::kOtherTrap, fmt::format("sent trap {}", Raw(trap))};
}

}  // namespace

bool CallsForDiscovery(const Notice& notice) {
  const Trap trap = notice.Get(Notice::kTrap);
  return notice.Get(Notice::kGeneric) &&
         (trap == Trap::kPortInService || trap == Trap::kPortOutOfService ||
          trap == Trap::kLinkStateChanged || trap == Trap::kCapabilitiesChanged);
}

void TrapEvents::Note(const Notice& notice, Instant now) {
  Source source{notice.Get(Notice::kTrap), notice.Get(Notice::kGeneric),
                notice.Get(Notice::kIssuerLid)};
  if (IsAboutGroup(notice) || (CallsForDiscovery(notice) && source.trap != Trap::kLinkStateChanged))
    return;
  if (source.is_generic && IsThresholdTrap(source.trap))
    source.port = notice.Get(Notice::kPortNumber);
  if (waiting_.size() >= kSourcesMax && !waiting_.contains(source)) return;
  Tally& tally = waiting_.try_emplace(source, Tally{{now, now}}).first->second;
  tally.time.last = now;
  ++tally.count;
}

void TrapEvents::Add(const Changes& changes, Instant swept, Instant now,
                     std::vector<SubnetEvent>& events) {
  for (const auto& [key, time] : changes.times) changed_[key.node] = now;
  std::erase_if(changed_, [&](const auto& each) { return now - each.second > kTrapDelayMax; });
  std::map<Lid, const PortStatus*> issuers;
  for (const auto& [source, tally] : waiting_) issuers[source.issuer];
  for (size_t place = 0; place < changes.after.size() && !issuers.empty(); ++place) {
    const PortStatus& port = changes.after[place];
    const auto issuer = issuers.find(port.lid);
    if (issuer != issuers.end() && (issuer->second == nullptr || port.node_is_seen))
      issuer->second = &port;
  }
  std::erase_if(waiting_, [&](const auto& each) {
    const auto& [source, tally] = each;
    if (source.trap == Trap::kLinkStateChanged && tally.time.first > swept) return false;
    AddOne(source, tally, issuers[source.issuer], changes, now, events);
    return true;
  });
}

void TrapEvents::AddOne(const Source& source, const Tally& tally, const PortStatus* issuer,
                        const Changes& changes, Instant now, std::vector<SubnetEvent>& events) {
  const Guid node = issuer != nullptr ? issuer->key().node : Guid();
  if (source.is_generic && source.trap == Trap::kLinkStateChanged && changed_.contains(node))
    return;
  if (const PortStatus* const end = changes.After({node, source.port}))
    return bursts_.NoteTrap(end->is_near_end ? end->key() : end->peer.key(), tally.time);
  const PortKey key{issuer != nullptr ? node : Guid{Raw(source.issuer)}};
  Episode& episode = episodes_.Continue({Episodes::Topic::Kind::kTrap, key, Raw(source.trap)},
                                        tally.time, tally.count);
  const auto [kind, predicate] = MeaningOf(source.trap, source.is_generic);
  const std::string who = issuer != nullptr ? "$0" : fmt::format("LID {}", Raw(source.issuer));
  SubnetEvent event{.kind = kind,
                    .sentence = who + " " + predicate,
                    .time = episode.time,
                    .count = episode.count,
                    .sums_up_episode = true};
  if (issuer != nullptr) event.subjects.push_back(NodeOf(issuer->label));
  if (episode.count > 1)
    event.sentence += fmt::format(", {} times{}", episode.count, Within(episode.time));
  events.push_back(Episodes::Tell(episode, std::move(event), now));
}

}  // namespace madrigal::internal
