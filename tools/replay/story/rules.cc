#include "madrigal/tools/replay/story/rules.h"

#include <absl/container/flat_hash_map.h>

namespace madrigal::replay {
namespace {

using namespace std::chrono_literals;

// The daemon's history tells of a link's trouble, and a little later so does the daemon's log. The
// file that counts more is believed. `incidents` are in order of time.
void RemoveEchoes(IncidentList& incidents) {
  constexpr Duration kEchoWithin = 1min;
  absl::flat_hash_map<std::tuple<std::string, Place, std::string>, const Incident**> latest;
  for (const Incident*& each : incidents) {
    if (each->meaning != Meaning::kLinkTrouble && each->meaning != Meaning::kLinkAltered) continue;
    const Incident**& told = latest[{std::string(each->sentence), each->subject, each->detail}];
    const bool is_echo = told != nullptr &&
                         (*told)->first().position.source != each->first().position.source &&
                         Between((*told)->last, each->first()) <= kEchoWithin;
    if (is_echo && each->count <= (*told)->count) {
      each = nullptr;
      continue;
    }
    if (is_echo) *told = nullptr;
    told = &each;
  }
  std::erase(incidents, nullptr);
}

IncidentList IncidentsOf(const Sources& sources) {
  IncidentList incidents;
  for (const Source& source : sources.all()) {
    for (const Incident& incident : source.model->incidents.all()) incidents.push_back(&incident);
  }
  std::ranges::stable_sort(incidents, IsEarlier, &Incident::first);
  RemoveEchoes(incidents);
  return incidents;
}

}  // namespace

Knowledge::Knowledge(const Sources& all_sources)
    : sources(all_sources),
      incidents(IncidentsOf(sources)),
      directory(sources, incidents),
      outages(directory, incidents),
      causes(sources, directory, outages, incidents) {}

std::string Knowledge::Timing(const Moment& failure, const Moment& down) {
  const std::optional<Duration> elapsed = Elapsed(down, failure);
  if (!elapsed) {
    if (failure.position.source != down.position.source ||
        failure.position.host != down.position.host)
      return {};
    return failure.position.record > down.position.record ? "after" : "before";
  }
  if (std::min(failure.time->digits, down.time->digits) == 0 && std::chrono::abs(*elapsed) < 1s)
    return "within a second of when";
  return *elapsed >= 0s ? RoughlyInWords(*elapsed) + " after"
                        : RoughlyInWords(-*elapsed) + " before the logs show that";
}

std::vector<Evidence> Knowledge::EvidenceFrom(std::initializer_list<IncidentList> lists) {
  std::vector<Evidence> evidence;
  for (size_t place = 0; place < LogFinding::kEvidenceMax; ++place) {
    for (const IncidentList& list : lists) {
      if (place < list.size() && evidence.size() < LogFinding::kEvidenceMax)
        evidence.push_back(list[place]->evidence);
    }
  }
  std::ranges::stable_sort(evidence, IsEarlier, &Evidence::moment);
  return evidence;
}

}  // namespace madrigal::replay
