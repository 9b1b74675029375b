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
  uint32_t last_walk = 0;  // The latest that passed it.
};

class ForwardingCheck {
 public:
  ForwardingCheck(const Subject& subject, const ForwardingTables& tables)
      : map_(subject.map), scope_(subject.scope), tables_(tables), switch_of_(map_.nodes.size()) {
    const SubnetMap& map = map_;
    const auto leads_to_host = [&](const SubnetPort& port) {
      return port.peer && IsHost(map.nodes[port.peer.node]) && scope_.Includes(port.peer);
    };
    for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
      if (map.nodes[index].is_switch())
        switches_.push_back({index, std::ranges::any_of(map.nodes[index].ports, leads_to_host)});
    }
    std::ranges::stable_partition(switches_, &Switch::has_hosts);
    for (Switch& entry : switches_) switch_of_[entry.node] = &entry;
  }

  // Each switch is passed once a LID, so the time is that of reading the tables.
  void Report(std::span<const Destination> destinations, Findings& findings) {
    for (const Destination& destination : destinations) {
      const uint32_t first_walk = walk_ + 1;
      const bool to_host = IsHost(map_.nodes[destination.port.node]);
      for (Switch& start : switches_) {
        if (!start.has_hosts && !scope_.is_whole()) break;
        // Fat-tree and up/down routing leave out routes between upper switches on purpose.
        if (start.last_walk < first_walk && (start.has_hosts || to_host) &&
            ((start.has_hosts && to_host) || !AreUnjoinedRoots(start, destination)))
          Walk(start, destination, first_walk);
      }
    }
    for (const auto& [key, fault] : faults_) findings.push_back(FindingOf(key, fault));
    for (const Switch& entry : switches_) {
      if (tables_.IsWhole(entry.node)) continue;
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
      const std::optional<PortNumber> port = check.tables_.Entry(node, destination.lid);
      if (port && *port >= check.map_.nodes[node].ports.size()) return Table::kNoRoute;
      return port;
    }

    const ForwardingCheck& check;
    const Destination& destination;
  };

  // Whether neither `start` nor the destination's switch has a route to the other, as between the
  // roots of up/down routing. A host on a root makes such a switch look like a leaf.
  bool AreUnjoinedRoots(const Switch& start, const Destination& destination) const {
    const auto has_route = [this](const Switch& from, Lid lid) {
      return tables_.Entry(from.node, lid).value_or(Table::kNoRoute) != Table::kNoRoute;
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
  const Scope& scope_;
  const ForwardingTables& tables_;
  std::vector<Switch> switches_;  // Those with hosts first, so that their walks find a fault first.
  std::vector<Switch*> switch_of_;  // By node.
  std::map<FaultKey, Fault> faults_;
  uint32_t walk_ = 0;
};

}  // namespace

void CheckForwarding(const Subject& subject, const ForwardingTables& tables,
                     std::span<const Destination> destinations, Findings& findings) {
  ForwardingCheck(subject, tables).Report(destinations, findings);
}

}  // namespace madrigal::internal
