// Whether the paths between hosts make a credit loop. The links alone are looked at first, since
// they need no SA and on a tree settle the matter. A cycle of links is harmless if the paths round
// it use different VLs, so then each path's SL and the SL-to-VL maps on its way are read.

#include <bitset>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/routing/dependencies.h"
#include "madrigal/smi/subnet/routing/lanes.h"
#include "madrigal/smi/subnet/routing/path_walker.h"

namespace madrigal::internal {
namespace {

using Buffer = Dependencies::Buffer;

// The SA serves the whole cluster, and works each path out anew.
constexpr size_t kPathsAskedMax = 1'100'000;
constexpr uint32_t kVlCount = 16;

// A path's step from one cable between switches to the next.
struct Turn {
  PortRef in;  // To the first switch.
  PortRef first;
  PortRef second;
  uint8_t sl;

  auto operator<=>(const Turn&) const = default;
};

class CreditLoopCheck {
 public:
  CreditLoopCheck(const SubnetMap& map, const ForwardingTables& tables,
                  std::vector<Destination> destinations)
      : map_(map),
        destinations_(std::move(destinations)),
        sources_(PortsOf(destinations_)),
        walker_(map, tables, sources_),
        lanes_(map) {}

  // The ports that send on a cycle of links, or none.
  std::vector<PortRef> FindCycleOfLinks() {
    const PortNumbering& numbering = walker_.numbering();
    std::vector<std::bitset<256>> onward(numbering.size());
    Dependencies links;
    for (const Destination& destination : destinations_) {
      const std::span<const PathWalker::Hop> hops = walker_.HopsTo(destination);
      for (const PathWalker::Hop& hop : hops) {
        if (!hop.arrives || hop.next == PathWalker::Hop::kNone) continue;
        const PortRef next = hops[hop.next].out;
        if (onward[numbering(hop.out)][next.port]) continue;
        onward[numbering(hop.out)].set(next.port);
        links.Add(numbering(hop.out), numbering(next));
      }
    }
    core_ = links.Core();
    return core_.empty() ? std::vector<PortRef>() : PortsOf(links.FindCycle(), 1);
  }

  // Finds a cycle of VLs, or none. An error says why that is not known.
  absl::StatusOr<std::optional<Finding>> FindLoop(SmpQueryService& smp, const SaClient& sa,
                                                  const std::vector<PortRef>& cycle_of_links) {
    const std::vector<PortRef> sources = SourcesToAsk(cycle_of_links);
    size_t next_look = 1;
    for (size_t count = 1; count <= sources.size(); ++count) {
      RETURN_IF_ERROR(AddTurnsFrom(sources[count - 1], sa));
      const bool is_spent = count * destinations_.size() >= kPathsAskedMax;
      if (count < std::min(next_look, sources.size()) && !is_spent) continue;
      next_look *= 2;
      RETURN_IF_ERROR(AddDependencies(smp));
      if (const std::vector<Buffer> cycle = buffers_.FindCycle(); !cycle.empty())
        return FindingOf(cycle);
      if (is_spent && count < sources.size())
        return Error(Code::kResourceExhausted, "the SA was asked for the paths from only {} ports",
                     count);
    }
    return std::nullopt;
  }

  size_t unknown_path_count() const { return unknown_path_count_; }

 private:
  static std::vector<PortRef> PortsOf(const std::vector<Destination>& destinations) {
    std::set<PortRef> ports;
    for (const Destination& destination : destinations) ports.insert(destination.port);
    return {ports.begin(), ports.end()};
  }

  std::vector<PortRef> PortsOf(const std::vector<Buffer>& cycle, uint32_t buffers_of_port) const {
    std::vector<PortRef> ports;
    ports.reserve(cycle.size());
    for (const Buffer buffer : cycle)
      ports.push_back(walker_.numbering().PortAt(buffer / buffers_of_port));
    return ports;
  }

  // The turns of one path that could be part of a loop, with SL 0.
  std::vector<Turn> TurnsOf(PortRef source, const Destination& destination) {
    walker_.Follow(source, destination, outs_);
    const auto is_in_core = [&](PortRef out) { return core_.contains(walker_.numbering()(out)); };
    std::vector<Turn> turns;
    for (size_t step = 0; step + 1 < outs_.size(); ++step) {
      if (is_in_core(outs_[step]) && is_in_core(outs_[step + 1]))
        turns.push_back({map_.port(step == 0 ? source : outs_[step - 1]).peer, outs_[step],
                         outs_[step + 1], 0});
    }
    return turns;
  }

  // First a few whose paths make up `cycle`, which settles it on a fabric with one VL. Then the
  // rest, taking the switches in turn.
  std::vector<PortRef> SourcesToAsk(const std::vector<PortRef>& cycle) {
    std::set<std::pair<PortRef, PortRef>> unseen;
    for (size_t step = 0; step < cycle.size(); ++step)
      unseen.emplace(cycle[step], cycle[(step + 1) % cycle.size()]);
    std::map<NodeIndex, std::vector<PortRef>> by_switch;
    for (const PortRef source : sources_) by_switch[map_.port(source).peer.node].push_back(source);
    std::set<std::pair<size_t, PortRef>> ranked;
    for (const auto& [node, sources] : by_switch) {
      const size_t unseen_count = unseen.size();
      bool has_turn = false;
      for (const Destination& destination : destinations_) {
        for (const Turn& turn : TurnsOf(sources[0], destination)) {
          has_turn = true;
          unseen.erase({turn.first, turn.second});
        }
      }
      for (size_t place = 0; has_turn && place < sources.size(); ++place)
        ranked.emplace(place == 0 && unseen.size() < unseen_count ? 0 : place + 1, sources[place]);
    }
    std::vector<PortRef> sources;
    sources.reserve(ranked.size());
    for (const auto& [rank, source] : ranked) sources.push_back(source);
    return sources;
  }

  absl::Status AddTurnsFrom(PortRef source, const SaClient& sa) {
    ASSIGN_OR_RETURN(const ServiceLevels levels, ReadServiceLevels(sa, map_.port(source).lid));
    for (const Destination& destination : destinations_) {
      const std::vector<Turn> turns = TurnsOf(source, destination);
      if (turns.empty()) continue;
      const auto [first, end] = levels.equal_range(destination.lid);
      if (first == end) ++unknown_path_count_;
      for (const auto& [lid, sl] : std::ranges::subrange(first, end)) {
        for (const Turn& turn : turns) new_turns_.insert({turn.in, turn.first, turn.second, sl});
      }
    }
    return absl::OkStatus();
  }

  absl::Status AddDependencies(SmpQueryService& smp) {
    const std::set<Turn> turns = std::exchange(new_turns_, {});
    for (const Turn& turn : turns) {
      lanes_.Want(turn.in, turn.first.port);
      lanes_.Want(map_.port(turn.first).peer, turn.second.port);
    }
    RETURN_IF_ERROR(lanes_.Read(smp));
    const auto buffer_of = [&](PortRef in, PortRef out, uint8_t sl) {
      return walker_.numbering()(out) * kVlCount + lanes_.VlOf(in, out.port, sl);
    };
    for (const auto& [in, first, second, sl] : turns) {
      const Buffer holder = buffer_of(in, first, sl);
      const Buffer needed = buffer_of(map_.port(first).peer, second, sl);
      // A switch drops the data that its map puts on VL 15.
      if (holder % kVlCount != 15 && needed % kVlCount != 15) buffers_.Add(holder, needed);
    }
    return absl::OkStatus();
  }

  Finding FindingOf(const std::vector<Buffer>& cycle) const {
    std::set<uint32_t> vls;
    for (const Buffer buffer : cycle) vls.insert(buffer % kVlCount);
    return {
        .kind = Finding::Kind::kCreditLoop,
        .ports = PortsOf(cycle, kVlCount),
        .text = fmt::format("each of these {} links waits for the next on {} {}, so traffic can "
                            "lock up; OpenSM's updn, ftree, lash, nue and torus-2QoS avoid that",
                            cycle.size(), vls.size() == 1 ? "VL" : "VLs", fmt::join(vls, ", "))};
  }

  const SubnetMap& map_;
  const std::vector<Destination> destinations_;
  const std::vector<PortRef> sources_;
  PathWalker walker_;
  LaneMaps lanes_;
  absl::flat_hash_set<Buffer> core_;  // Of the links.
  std::vector<PortRef> outs_;
  std::set<Turn> new_turns_;
  Dependencies buffers_;
  size_t unknown_path_count_ = 0;
};

void NotePossibleLoop(const Subject& subject, const std::vector<PortRef>& cycle,
                      const absl::Status& why_unknown, CheckReport& report) {
  std::vector<Case> cases;
  cases.reserve(cycle.size());
  for (const PortRef ref : cycle) cases.push_back({{ref}, subject.names.WithPeer(ref)});
  AddNote(Finding::Kind::kPossibleCreditLoop,
          fmt::format("paths lead round these {} links, which is a credit loop unless they use "
                      "different VLs; that is not known, since {}",
                      cycle.size(), Message(why_unknown)),
          std::move(cases), report);
}

}  // namespace

void CheckCreditLoops(SmpQueryService& smp, const absl::StatusOr<SaClient>& sa,
                      const Subject& subject, const ForwardingTables& tables,
                      std::vector<Destination> destinations, CheckReport& report) {
  std::erase_if(destinations, [&](const Destination& each) {
    return !IsHost(subject.map.nodes[each.port.node]);
  });
  CreditLoopCheck check(subject.map, tables, std::move(destinations));
  const std::vector<PortRef> cycle = check.FindCycleOfLinks();
  if (cycle.empty()) return;
  absl::StatusOr<std::optional<Finding>> loop =
      sa.ok() ? check.FindLoop(smp, *sa, cycle) : sa.status();
  if (!loop.ok()) return NotePossibleLoop(subject, cycle, loop.status(), report);
  if (const std::optional<Finding>& finding = *loop) return report.findings.push_back(*finding);
  if (check.unknown_path_count() > 0) {
    report.not_checked.push_back(
        {fmt::format("credit loops through {} of the paths", check.unknown_path_count()),
         "the SA does not give them, as between partitions"});
  }
}

}  // namespace madrigal::internal
