// Failures towards peers, in words.

#include <set>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/tools/replay/model/completion.h"
#include "madrigal/tools/replay/story/rules.h"

namespace madrigal::replay {
namespace {

using namespace std::chrono_literals;

constexpr size_t kPeersNamedMax = 5;
constexpr Duration kSoonAfter = 1min;

struct FailureKind {
  Meaning meaning;
  std::string_view kind;
  Severity severity = Severity::kError;
};

// The first three come first, since they outweigh what else their machine logs.
constexpr size_t kWeightyKinds = 3;
constexpr FailureKind kFailureKinds[] = {
    {Meaning::kAdapterFailure, "adapter_failure"},
    {Meaning::kDuplicateGuid, "duplicate_guid"},
    {Meaning::kEviction, "eviction"},
    {Meaning::kLinkTrouble, "link_trouble", Severity::kWarning},
    {Meaning::kLinkAltered, "link_trouble", Severity::kWarning},
    {Meaning::kErrorCompletion, "error_completion"},
    {Meaning::kPeerTimeout, "connection_timeouts"},
    {Meaning::kConnectionLost, "connection_lost"},
    {Meaning::kRejection, "connection_rejected"},
    {Meaning::kPeerFailure, "peer_failure"},
    {Meaning::kTrap, "trap", Severity::kWarning},
    {Meaning::kNak, "nak", Severity::kWarning},
};

const FailureKind* KindOfFailure(const Incident& incident) {
  const auto* const kind =
      std::ranges::find(kFailureKinds, incident.meaning, &FailureKind::meaning);
  return kind != std::end(kFailureKinds) ? kind : nullptr;
}

uint64_t SumOf(const IncidentList& group, uint64_t Incident::* field) {
  uint64_t sum = 0;
  for (const Incident* incident : group) sum += incident->*field;
  return sum;
}

// The most frequent first, since that is the one to suspect.
std::string ListPeers(const Knowledge& known, const IncidentList& group) {
  std::vector<std::pair<std::string, uint64_t>> counts;
  absl::flat_hash_map<std::string, size_t> places;
  for (const Incident* incident : group) {
    if (incident->subject.empty()) continue;
    const auto [entry, is_new] =
        places.try_emplace(known.directory.Describe(incident->subject), counts.size());
    if (is_new) counts.emplace_back(entry->first, 0);
    counts[entry->second].second += incident->count;
  }
  std::ranges::stable_sort(counts, std::greater(), [](const auto& each) { return each.second; });
  std::vector<std::string> peers;
  peers.reserve(counts.size());
  for (const auto& [peer, count] : counts)
    peers.push_back(
        count > counts.back().second ? fmt::format("{} ({} times)", peer, Grouped(count)) : peer);
  return Listed(peers, kPeersNamedMax);
}

// "gpu03 mlx5_0 port 1 and gpu04 mlx5_1 port 1".
std::string ListReporters(const Knowledge& known, const IncidentList& group) {
  std::vector<std::string> reporters;
  std::set<std::string> seen;
  for (const Incident* incident : group) {
    const Reporter& reporter = incident->reporter;
    const std::string port = reporter.port ? fmt::format(" port {}", *reporter.port) : "";
    std::string name(internal::Trim(
        fmt::format("{} {}{}", known.sources.ShownHost(*incident), reporter.device, port)));
    if (!name.empty() && seen.insert(name).second) reporters.push_back(std::move(name));
  }
  return Listed(reporters, 3);
}

uint64_t CountRanks(const IncidentList& group) {
  std::set<std::tuple<uint32_t, std::string_view, uint64_t>> ranks;
  for (const Incident* incident : group) {
    const Reporter& reporter = incident->reporter;
    if (reporter.process != 0)
      ranks.emplace(reporter.host.empty() ? incident->first().position.source : 0, reporter.host,
                    reporter.process);
  }
  return ranks.size();
}

bool IsTold(const Incident& incident) {
  return !incident.is_reported && KindOfFailure(incident) != nullptr;
}

std::string ParticularsOf(const Knowledge& known, const IncidentList& group) {
  const Incident& first = *group[0];
  const std::string reporters = ListReporters(known, group);
  if (first.meaning != Meaning::kErrorCompletion)
    return (reporters.empty() ? "" : ", as seen on " + reporters) + CountFailures(group);
  return fmt::format("{}{} ({}){}", reporters.empty() ? "" : ", on ", reporters, first.detail,
                     CountFailures(group));
}

// A connection counts as restored if a record says so after its last loss.
std::string RestoredOf(const Knowledge& known, const IncidentList& group) {
  if (group[0]->meaning != Meaning::kConnectionLost) return {};
  const auto key_of = [](const Incident& incident) {
    return std::tuple<uint32_t, std::string_view, std::string_view, std::string_view>(
        incident.first().position.source, incident.reporter.host, incident.reporter.connection,
        incident.subject.address);
  };
  std::map<decltype(key_of(*group[0])), uint64_t> last_losses;
  for (const Incident* loss : group) last_losses[key_of(*loss)] = loss->last.position.record;
  const size_t lost = last_losses.size();
  for (const Incident* incident : known.incidents) {
    const auto loss = incident->meaning == Meaning::kConnectionRestored
                          ? last_losses.find(key_of(*incident))
                          : last_losses.end();
    if (loss != last_losses.end() && incident->last.position.record > loss->second)
      last_losses.erase(loss);
  }
  const size_t restored = lost - last_losses.size();
  if (restored == 0) return {};
  return restored == lost
             ? ", and later restored"
             : fmt::format("; {} of {} were later restored", Grouped(restored), Grouped(lost));
}

// Nearness in time is a hint, and no more.
std::string HintFor(const Knowledge& known, const Incident& first) {
  if (!CouldFollowOutage(first)) return {};
  const Outage* nearest = nullptr;
  const Incident* nearest_down = nullptr;
  Duration shortest = kSoonAfter;
  for (const Outage& outage : known.outages.all()) {
    for (const Outage::Span& span : outage.spans) {
      const Duration elapsed = Elapsed(span.down->first(), first.first()).value_or(-1s);
      if (elapsed >= 0s && elapsed < shortest)
        std::tie(shortest, nearest, nearest_down) = std::tuple(elapsed, &outage, span.down);
    }
  }
  if (nearest == nullptr) return {};
  return fmt::format("; this began {} {}, but nothing shows that the two are connected",
                     Knowledge::Timing(first.first(), nearest_down->first()),
                     DescribeOutages(known, {&nearest, 1}));
}

}  // namespace

std::vector<IncidentList> GroupFailures(const IncidentList& failures) {
  std::vector<IncidentList> groups;
  std::map<std::tuple<Meaning, std::string_view, std::string_view, std::string_view>, size_t>
      places;
  for (const Incident* failure : failures) {
    const auto [entry, is_new] = places.try_emplace(
        {failure->meaning, failure->sentence, failure->reporter.program, failure->detail},
        groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(failure);
  }
  return groups;
}

std::string CountFailures(const IncidentList& group) {
  const uint64_t skipped = SumOf(group, &Incident::skipped);
  // The sentence of error completions has its own count.
  if (group[0]->meaning == Meaning::kErrorCompletion && skipped == 0) return {};
  return CountInWords(SumOf(group, &Incident::count), skipped);
}

std::string DescribeFailures(const Knowledge& known, const IncidentList& group) {
  const Incident& first = *group[0];
  const std::string peers = ListPeers(known, group);
  if (first.meaning != Meaning::kErrorCompletion)
    return absl::StrReplaceAll(
        {first.sentence.data(), first.sentence.size()},
        {{"{peers}", peers}, {"{detail}", known.sources.Named(first.detail, first.first())}});
  const uint64_t ranks = CountRanks(group);
  const std::string completions = Some(SumOf(group, &Incident::count), "error completion");
  const std::string what =
      ranks == 0 ? completions
      : first.detail.ends_with(kRetriesExceeded)
          ? fmt::format("{} exceeded {} retries", Some(ranks, "rank"), ranks == 1 ? "its" : "their")
          : fmt::format("{} had {}", Some(ranks, "rank"), completions);
  return peers.empty() ? what : what + " towards " + peers;
}

std::vector<LogFinding> FindFailures(const Knowledge& known) {
  constexpr size_t kGroupsMax = 200;
  IncidentList failures;
  std::ranges::copy_if(known.incidents, std::back_inserter(failures),
                       [&](const Incident* incident) {
                         return IsTold(*incident) && known.causes.Of(*incident) == nullptr;
                       });
  std::vector<LogFinding> findings;
  std::vector<IncidentList> groups = GroupFailures(failures);
  std::ranges::stable_partition(groups, [](const IncidentList& group) {
    return KindOfFailure(*group[0]) < kFailureKinds + kWeightyKinds;
  });
  for (const IncidentList& group : std::span(groups).first(std::min(groups.size(), kGroupsMax))) {
    const Incident& first = *group[0];
    const std::string_view program = first.reporter.program;
    findings.push_back(
        {first.detail.ends_with(kFlushed) ? Severity::kWarning : KindOfFailure(first)->severity,
         KindOfFailure(first)->kind,
         fmt::format("{}{}{}{}{}{}", program, program.empty() ? "" : ": ",
                     DescribeFailures(known, group), ParticularsOf(known, group),
                     RestoredOf(known, group), HintFor(known, first)),
         Knowledge::EvidenceFrom({group})});
  }
  if (groups.size() > kGroupsMax) {
    findings.push_back(
        {Severity::kError, "peer_failure",
         fmt::format("There are {} of failure", Some(groups.size() - kGroupsMax, "more kind")),
         Knowledge::EvidenceFrom({groups[kGroupsMax]})});
  }
  return findings;
}

}  // namespace madrigal::replay
