// Whether the switches' tables lead from everywhere to every LID.

#include <map>

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

using Table = LinearForwardingTable;

struct Switch {
  NodeIndex node = 0;
  bool has_hosts = false;
  std::vector<std::optional<Table>> blocks;  // As far as the highest LID in use.
  uint32_t last_walk = 0;                    // The latest that passed it.
};

struct Destination {
  Lid lid;
  PortRef port;
};

// A LID that two ports have is a finding already, and has no right route.
std::vector<Destination> DestinationsIn(const SubnetMap& map) {
  std::vector<std::pair<PortRef, int /*owners*/>> by_lid(Raw(kFirstMulticastLid));
  for (const PortRef ref : EndPortsOf(map)) {
    const SubnetPort& port = map.port(ref);
    if (!IsUnicast(port.lid) || (ref.port != 0 && StateOf(port) != PortState::kActive)) continue;
    const size_t end = std::min(by_lid.size(), Raw(port.lid) + (size_t{1} << port.lmc));
    for (size_t lid = Raw(port.lid); lid < end; ++lid) by_lid[lid] = {ref, by_lid[lid].second + 1};
  }
  std::vector<Destination> destinations;
  for (size_t lid = 0; lid < by_lid.size(); ++lid) {
    if (by_lid[lid].second == 1) destinations.push_back({static_cast<Lid>(lid), by_lid[lid].first});
  }
  return destinations;
}

class ForwardingCheck {
 public:
  explicit ForwardingCheck(const SubnetMap& map)
      : map_(map), destinations_(DestinationsIn(map)), places_(map.nodes.size()) {
    const auto leads_to_host = [&](const SubnetPort& port) {
      return port.peer && IsHost(map.nodes[port.peer.node]);
    };
    for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
      if (map.nodes[index].is_switch())
        switches_.push_back({index, std::ranges::any_of(map.nodes[index].ports, leads_to_host)});
    }
    std::ranges::stable_partition(switches_, &Switch::has_hosts);
    for (Switch& entry : switches_) places_[entry.node] = &entry;
  }

  void AskForTables(QueryBatch& sweep) {
    for (Switch& entry : switches_) {
      const SubnetNode& node = map_.nodes[entry.node];
      if (!node.switch_info || destinations_.empty()) continue;
      const Lid top =
          std::min(node.switch_info->Get(SwitchInfo::kLinearFdbTop), destinations_.back().lid);
      entry.blocks.resize(Raw(top) / Table::kEntryCount + 1);
      AskForBlock(sweep, sweep.AddTarget(Route::Directed(node.path.value())), entry, 0);
    }
  }

  // Each switch is passed once a LID, so the time is that of reading the tables.
  void Report(Findings& findings) {
    for (const Destination& destination : destinations_) {
      const uint32_t first_walk = walk_ + 1;
      const bool to_host = IsHost(map_.nodes[destination.port.node]);
      for (Switch& start : switches_) {
        // Fat-tree and up/down routing leave out routes between upper switches on purpose.
        if (start.last_walk < first_walk && (start.has_hosts || to_host))
          Walk(start, destination, first_walk);
      }
    }
    for (const auto& [place, fault] : faults_) findings.push_back(FindingOf(place, fault));
    for (const Switch& entry : switches_) {
      if (std::ranges::all_of(entry.blocks, [](const auto& block) { return block.has_value(); }))
        continue;
      findings.push_back({.kind = Finding::Kind::kNoAnswer,
                          .ports = {{entry.node, 0}},
                          .text = "the switch did not give all of its forwarding table"});
    }
  }

 private:
  enum class Cause : uint8_t { kNoRoute, kPortDown, kPortNotActive, kWrongNode, kLoop };
  using Place = std::pair<PortRef, Cause>;

  struct Fault {
    Destination first;
    size_t lid_count = 0;
    bool hits_hosts = false;
  };

  // One after another, so that a large subnet's millions of questions never wait in memory.
  static void AskForBlock(QueryBatch& sweep, QueryBatch::Target target, Switch& entry,
                          uint32_t block) {
    sweep.Get<Table>(target, {.modifier = block},
                     [&sweep, target, &entry, block](const absl::StatusOr<Table>& table) {
                       if (table.ok()) entry.blocks[block] = *table;
                       if (block + 1 < entry.blocks.size())
                         AskForBlock(sweep, target, entry, block + 1);
                     });
  }

  // Nothing if the switch did not tell.
  std::optional<PortNumber> OutputPort(const Switch& entry, Lid lid) const {
    const std::optional<SwitchInfo>& info = map_.nodes[entry.node].switch_info;
    if (!info) return std::nullopt;
    if (lid > info->Get(SwitchInfo::kLinearFdbTop)) return Table::kNoRoute;
    const std::optional<Table>& block = entry.blocks[Raw(lid) / Table::kEntryCount];
    return block ? std::optional(block->At(Raw(lid))) : std::nullopt;
  }

  void Walk(Switch& start, const Destination& destination, uint32_t first_walk) {
    const auto note = [&](PortRef ref, Cause cause) {
      Fault& fault = faults_.try_emplace({ref, cause}, Fault{destination}).first->second;
      ++fault.lid_count;
      fault.hits_hosts = fault.hits_hosts || start.has_hosts;
    };
    ++walk_;
    for (Switch* at = &start; at->last_walk < first_walk;) {
      at->last_walk = walk_;
      const std::optional<PortNumber> port = OutputPort(*at, destination.lid);
      if (!port) return;
      if (*port >= map_.nodes[at->node].ports.size()) return note({at->node, 0}, Cause::kNoRoute);
      const PortRef out{at->node, *port};
      const PortRef next = *port == 0 ? out : map_.port(out).peer;
      const PortState state = StateOf(map_.port(out)).value_or(PortState::kActive);
      if (*port != 0 && state != PortState::kActive)
        return note(out, state == PortState::kDown ? Cause::kPortDown : Cause::kPortNotActive);
      if (!next || next == destination.port) return;
      if (*port == 0 || places_[next.node] == nullptr) return note(out, Cause::kWrongNode);
      at = places_[next.node];
      if (at->last_walk == walk_) return note(out, Cause::kLoop);
    }
  }

  Finding FindingOf(const Place& place, const Fault& fault) const {
    static constexpr std::array<std::string_view, 5> kWords{
        "has no route to {}", "sends {} to this port, which is down",
        "sends {} to this port, which is not Active",
        "sends {} to this port, which leads to another node",
        "sends {} round a loop through this cable"};
    std::string lids = fmt::format("LID {} of {}", Raw(fault.first.lid),
                                   DescribeNode(map_.nodes[fault.first.port.node]));
    if (fault.lid_count > 1) lids += fmt::format(" and {} more", fault.lid_count - 1);
    return {
        fault.hits_hosts ? Finding::Severity::kError : Finding::Severity::kWarning,
        place.second == Cause::kLoop ? Finding::Kind::kForwardingLoop
                                     : Finding::Kind::kForwardingHole,
        {place.first},
        fmt::format("the switch {}{}", fmt::format(fmt::runtime(kWords[Raw(place.second)]), lids),
                    fault.hits_hosts ? "" : "; no host's packets come this way")};
  }

  const SubnetMap& map_;
  const std::vector<Destination> destinations_;
  std::vector<Switch> switches_;  // Those with hosts first, so that their walks find a fault first.
  std::vector<Switch*> places_;   // By node.
  std::map<Place, Fault> faults_;
  uint32_t walk_ = 0;
};

}  // namespace

absl::Status CheckForwarding(QueryService& smp, const SubnetMap& map, Findings& findings) {
  ForwardingCheck check(map);
  RETURN_IF_ERROR(smp.Run([&](QueryBatch& sweep) { check.AskForTables(sweep); }));
  check.Report(findings);
  return absl::OkStatus();
}

}  // namespace madrigal::internal
