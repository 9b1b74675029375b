// Whether the switches' tables lead from everywhere to every LID.

#include <map>

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/map/table_walk.h"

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
    for (size_t lid = Raw(port.lid); lid < end; ++lid) {
      auto& [owner, count] = by_lid[lid];
      if (!owner || !AreOneEndPort(map, owner, ref)) ++count;
      owner = ref;
    }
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
      : map_(map), destinations_(DestinationsIn(map)), switch_of_(map.nodes.size()) {
    const auto leads_to_host = [&](const SubnetPort& port) {
      return port.peer && IsHost(map.nodes[port.peer.node]);
    };
    for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
      if (map.nodes[index].is_switch())
        switches_.push_back({index, std::ranges::any_of(map.nodes[index].ports, leads_to_host)});
    }
    std::ranges::stable_partition(switches_, &Switch::has_hosts);
    for (Switch& entry : switches_) switch_of_[entry.node] = &entry;
  }

  void AskForTables(SmpBatch& batch) {
    for (Switch& entry : switches_) {
      const SubnetNode& node = map_.nodes[entry.node];
      if (!node.switch_info || destinations_.empty()) continue;
      const Lid top =
          std::min(node.switch_info->Get(SwitchInfo::kLinearFdbTop), destinations_.back().lid);
      entry.blocks.resize(Raw(top) / Table::kEntryCount + 1);
      AskForBlock(batch, batch.AddTarget(RouteTo(map_, {entry.node, 0})), entry, 0);
    }
  }

  // Each switch is passed once a LID, so the time is that of reading the tables.
  void Report(Findings& findings) {
    for (const Destination& destination : destinations_) {
      const uint32_t first_walk = walk_ + 1;
      const bool to_host = IsHost(map_.nodes[destination.port.node]);
      for (Switch& start : switches_) {
        // Fat-tree and up/down routing leave out routes between upper switches on purpose.
        if (start.last_walk < first_walk && (start.has_hosts || to_host) &&
            ((start.has_hosts && to_host) || !AreUnjoinedRoots(start, destination)))
          Walk(start, destination, first_walk);
      }
    }
    for (const auto& [key, fault] : faults_) findings.push_back(FindingOf(key, fault));
    for (const Switch& entry : switches_) {
      if (std::ranges::all_of(entry.blocks, [](const auto& block) { return block.has_value(); }))
        continue;
      findings.push_back({.kind = Finding::Kind::kNoAnswer,
                          .ports = {{entry.node, 0}},
                          .text = "the switch did not give all of its forwarding table"});
    }
  }

 private:
  enum class Cause : uint8_t {
    kNoRoute,
    kPortDown,
    kPortNotActive,
    kWrongNode,
    kLoop,
    kTooManyHops
  };
  using FaultKey = std::pair<PortRef, Cause>;

  struct Fault {
    Destination first;
    size_t lid_count = 0;
    bool hits_hosts = false;
  };

  // For WalkTables().
  struct Routes {
    bool IsSwitch(NodeIndex node) const { return check.switch_of_[node] != nullptr; }
    // A switch's own table must send its own LID to port 0.
    bool IsDestination(PortRef at) const {
      if (at.node != destination.port.node) return false;
      return IsSwitch(at.node) ? OutputPort(at.node) == 0
                               : AreOneEndPort(check.map_, at, destination.port);
    }
    std::optional<PortNumber> OutputPort(NodeIndex node) const {
      const std::optional<PortNumber> port =
          check.TableEntry(*check.switch_of_[node], destination.lid);
      if (port && *port >= check.map_.nodes[node].ports.size()) return Table::kNoRoute;
      return port;
    }

    const ForwardingCheck& check;
    const Destination& destination;
  };

  // One after another, so that a large subnet's millions of questions never wait in memory.
  static void AskForBlock(SmpBatch& batch, QueryBatch::Target target, Switch& entry,
                          uint32_t block) {
    batch.Get<Table>(target, {.modifier = block},
                     [&batch, target, &entry, block](const absl::StatusOr<Table>& table) {
                       if (table.ok()) entry.blocks[block] = *table;
                       if (block + 1 < entry.blocks.size())
                         AskForBlock(batch, target, entry, block + 1);
                     });
  }

  // Empty if the switch did not give that part of its table.
  std::optional<PortNumber> TableEntry(const Switch& entry, Lid lid) const {
    const std::optional<SwitchInfo>& info = map_.nodes[entry.node].switch_info;
    if (!info) return std::nullopt;
    if (lid > info->Get(SwitchInfo::kLinearFdbTop)) return Table::kNoRoute;
    const std::optional<Table>& block = entry.blocks[Raw(lid) / Table::kEntryCount];
    return block ? std::optional(block->At(Raw(lid))) : std::nullopt;
  }

  // Whether neither `start` nor the destination's switch has a route to the other, as between the
  // roots of up/down routing. A host on a root makes such a switch look like a leaf.
  bool AreUnjoinedRoots(const Switch& start, const Destination& destination) const {
    const auto has_route = [this](const Switch& from, Lid lid) {
      return TableEntry(from, lid).value_or(Table::kNoRoute) != Table::kNoRoute;
    };
    if (has_route(start, destination.lid)) return false;
    const PortRef end =
        destination.port.port == 0 ? destination.port : map_.port(destination.port).peer;
    const Switch* const far = end ? switch_of_[end.node] : nullptr;
    const auto lid_of = [this](const Switch& entry) { return map_.port({entry.node, 0}).lid; };
    return far != nullptr && far != &start && !has_route(start, lid_of(*far)) &&
           !has_route(*far, lid_of(start));
  }

  // Why packets cannot leave by a switch's port, or nothing if they can.
  std::optional<Cause> FaultOfOutput(PortRef out) const {
    if (out.port == 0) return Cause::kWrongNode;
    const PortState state = StateOf(map_.port(out)).value_or(PortState::kActive);
    if (state == PortState::kActive) return std::nullopt;
    return state == PortState::kDown ? Cause::kPortDown : Cause::kPortNotActive;
  }

  // Stops at a switch that an earlier walk to this destination has passed. The walks to this
  // destination are numbered from `first_walk`.
  void Walk(Switch& start, const Destination& destination, uint32_t first_walk) {
    start.last_walk = ++walk_;
    PortRef last_output;
    std::optional<Cause> cause;
    const auto next_port = [&](PortRef out) {
      last_output = out;
      cause = FaultOfOutput(out);
      const PortRef next = cause ? PortRef() : map_.port(out).peer;
      Switch* const reached = next ? switch_of_[next.node] : nullptr;
      if (reached == nullptr) return next;
      if (reached->last_walk == walk_) cause = Cause::kLoop;
      if (reached->last_walk >= first_walk) return PortRef();
      reached->last_walk = walk_;
      return next;
    };
    WalkPosition position{{start.node, 0}};
    const WalkEnd end = WalkTables(Routes{*this, destination}, position, next_port);
    if (end == WalkEnd::kWrongAdapter) cause = Cause::kWrongNode;
    if (end == WalkEnd::kTooManyHops) cause = Cause::kTooManyHops;
    if (end == WalkEnd::kNoRoute) cause = Cause::kNoRoute;
    if (!cause) return;
    const PortRef port = end == WalkEnd::kNoRoute ? PortRef{position.at.node, 0} : last_output;
    Fault& fault = faults_.try_emplace({port, *cause}, Fault{destination}).first->second;
    ++fault.lid_count;
    fault.hits_hosts = fault.hits_hosts || start.has_hosts;
  }

  Finding FindingOf(const FaultKey& key, const Fault& fault) const {
    static constexpr std::array<std::string_view, 6> kWords{
        "has no route to {}",
        "sends {} to this port, which is down",
        "sends {} to this port, which is not Active",
        "sends {} to this port, which leads to another node",
        "sends {} round a loop through this cable",
        "sends {} through this cable on a route that is too long to follow"};
    std::string lids = fmt::format("LID {} of {}", Raw(fault.first.lid),
                                   DescribeNode(map_.nodes[fault.first.port.node]));
    if (fault.lid_count > 1) lids += fmt::format(" and {} more", fault.lid_count - 1);
    return {fault.hits_hosts ? Finding::Severity::kError : Finding::Severity::kWarning,
            key.second >= Cause::kLoop ? Finding::Kind::kForwardingLoop
                                       : Finding::Kind::kForwardingHole,
            {key.first},
            fmt::format("the switch {}{}", fmt::format(fmt::runtime(kWords[Raw(key.second)]), lids),
                        fault.hits_hosts ? "" : "; no host's packets come this way")};
  }

  const SubnetMap& map_;
  const std::vector<Destination> destinations_;
  std::vector<Switch> switches_;  // Those with hosts first, so that their walks find a fault first.
  std::vector<Switch*> switch_of_;  // By node.
  std::map<FaultKey, Fault> faults_;
  uint32_t walk_ = 0;
};

}  // namespace

absl::Status CheckForwarding(SmpQueryService& smp, const SubnetMap& map, Findings& findings) {
  ForwardingCheck check(map);
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) { check.AskForTables(batch); }));
  check.Report(findings);
  return absl::OkStatus();
}

}  // namespace madrigal::internal
