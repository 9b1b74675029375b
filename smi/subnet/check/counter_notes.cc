// What the counters show that is no fault now: errors of the past, and congestion.

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/link_limits.h"
#include "madrigal/smi/subnet/sweep/counter_total.h"

namespace madrigal::internal {
namespace {

using Wide = PortCountersExtended;

struct WeighedCase {
  double weight;
  Case item;
};

void AddWorstFirst(Finding::Kind kind, std::string_view text, std::vector<WeighedCase> weighed,
                   CheckReport& report) {
  std::ranges::stable_sort(weighed, std::greater(), &WeighedCase::weight);
  std::vector<Case> cases;
  cases.reserve(weighed.size());
  for (WeighedCase& each : weighed) cases.push_back(std::move(each.item));
  AddNote(kind, fmt::format("{} {}", Counted(weighed.size(), "port has", "ports have"), text),
          std::move(cases), report);
}

template <typename Visit>
void ForEachReading(const CounterSample& first, const CounterSample& second, Visit visit) {
  for (NodeIndex index = 0; index < second.size(); ++index) {
    for (size_t place = 0; place < std::min(first[index].ports.size(), second[index].ports.size());
         ++place) {
      const PortReading& after = second[index].ports[place];
      visit(PortRef{index, after.port}, first[index].ports[place], after);
    }
  }
}

// A counter that rises or is full is a finding instead.
uint64_t StandingValue(const CounterField& counter, const PortReading& before,
                       const PortReading& after) {
  const CounterPair now = FindBoth(after, counter);
  const uint64_t value = now.Higher().value_or(CounterValue()).value;
  if (value == 0 || (now.narrow && now.narrow->is_saturated)) return 0;
  return CounterTotal(FindBoth(before, counter)).Add(now) == 0 ? value : 0;
}

// Multicast and sweeps raise the other two on every sound fabric.
bool CountsErrors(const CounterField& counter) {
  return counter.bit != Wide::kLinkDowns.bit &&
         counter.bit != Wide::kReceiveSwitchRelayErrors.bit &&
         counter.bit != Wide::kVl15Dropped.bit;
}

bool CountsLinkDowns(const CounterField& counter) { return counter.bit == Wide::kLinkDowns.bit; }

std::vector<WeighedCase> StandingCounts(const Subject& subject, const CounterSample& first,
                                        const CounterSample& second,
                                        bool (*is_wanted)(const CounterField&)) {
  std::vector<WeighedCase> cases;
  ForEachReading(
      first, second, [&](PortRef ref, const PortReading& before, const PortReading& after) {
        std::vector<std::string> counts;
        double sum = 0;
        for (const CounterField& counter : kErrorCounters) {
          const uint64_t value = is_wanted(counter) ? StandingValue(counter, before, after) : 0;
          if (value > 0) counts.push_back(fmt::format("{} {}", counter.label, value));
          sum += static_cast<double>(value);
        }
        if (!counts.empty())
          cases.push_back({sum, {{ref}, subject.names.WithPeer(ref) + ": " + Join(counts, ", ")}});
      });
  return cases;
}

}  // namespace

void NoteCountedErrors(const Subject& subject, const CounterSample& first,
                       const CounterSample& second, CheckReport& report) {
  AddWorstFirst(Finding::Kind::kCountedErrors, "counted errors since the counters were cleared",
                StandingCounts(subject, first, second, CountsErrors), report);
  AddWorstFirst(Finding::Kind::kCountedErrors,
                "lost the link since the counters were cleared, which a host's restart also causes",
                StandingCounts(subject, first, second, CountsLinkDowns), report);
}

void NoteCongestion(const Subject& subject, const CounterSample& first, const CounterSample& second,
                    Duration between, CheckReport& report) {
  std::vector<WeighedCase> cases;
  size_t full_count = 0;
  ForEachReading(first, second,
                 [&](PortRef ref, const PortReading& before, const PortReading& after) {
                   CounterTotal waits(FindBoth(before, Wide::kTransmitWait));
                   const uint64_t rise = waits.Add(FindBoth(after, Wide::kTransmitWait));
                   const std::optional<LinkRate> rate = subject.map.port(ref).rate;
                   const double share = rate ? WaitingShare(rise, *rate, between) : 0;
                   if (share >= kCongestedShare) {
                     cases.push_back({share,
                                      {{ref},
                                       fmt::format("{} waits about {:.0f}% of the time",
                                                   subject.names.WithPeer(ref), share * 100)}});
                   } else if (waits.is_saturated()) {
                     ++full_count;
                   }
                 });
  AddWorstFirst(Finding::Kind::kCongestion,
                "data that the far end is too slow to take, by PortXmitWait", std::move(cases),
                report);
  if (full_count > 0)
    report.not_checked.push_back({"congestion at " + Counted(full_count, "port", "ports"),
                                  "PortXmitWait is full there until it is cleared"});
}

}  // namespace madrigal::internal
