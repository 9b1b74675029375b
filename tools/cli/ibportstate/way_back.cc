#include "madrigal/tools/cli/ibportstate/way_back.h"

#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/lookup.h"

namespace madrigal::cli {

using namespace internal;

namespace {

// Whether the node of `ref` could no longer be reached from the map's origin without that cable.
bool IsOnlyWayTo(const SubnetMap& map, PortRef ref) {
  SubnetMap without = map;
  const auto remove_cable = [&](PortRef end) {
    if (const PortRef peer = std::exchange(without.nodes[end.node].ports[end.port].peer, {}))
      without.nodes[peer.node].ports[peer.port].peer = {};
  };
  remove_cable(ref);
  // An adapter sends by the port that was opened, and not by its others.
  const SubnetNode& local = map.nodes[map.origin.node];
  for (size_t number = 1; !local.is_switch() && number < local.ports.size(); ++number) {
    if (number != map.origin.port) remove_cable({map.origin.node, static_cast<PortNumber>(number)});
  }
  return HopsFrom(without, {map.origin.node})[ref.node] == kUnreachable;
}

// A directed route can pass through its own target. It then also depends on the port by which it
// first came in, which the answer to the whole route does not tell.
absl::StatusOr<PortNumber> FirstEntrance(const SmpClient& smp, const Route& route,
                                         const NodeInfo& node) {
  for (size_t hops = 1; route.path && hops < route.path->size(); ++hops) {
    std::vector<PortNumber> start = *route.path;
    start.resize(hops);
    ASSIGN_OR_RETURN(const NodeInfo passed, smp.Get<NodeInfo>(Route::Directed(std::move(start))));
    if (passed.Get(NodeInfo::kNodeGuid) == node.Get(NodeInfo::kNodeGuid))
      return passed.Get(NodeInfo::kLocalPort);
  }
  return node.Get(NodeInfo::kLocalPort);
}

// The port's description if there is no other way to its node.
absl::StatusOr<std::optional<std::string>> OnlyEntrance(const StockSession& session,
                                                        const SmpClient& smp, const Route& route,
                                                        const NodeInfo& node, PortNumber port) {
  const Guid guid = node.Get(NodeInfo::kNodeGuid);
  ASSIGN_OR_RETURN(const NodeInfo local, smp.Get<NodeInfo>(Route::Directed({})));
  if (local.Get(NodeInfo::kNodeGuid) == guid) return std::nullopt;  // -D 0 needs no link.
  ASSIGN_OR_RETURN(const PortNumber entrance, FirstEntrance(smp, route, node));
  if (entrance != port) return std::nullopt;
  ASSIGN_OR_RETURN(const SubnetMap map, session.port.Discover(session.survey_options().discovery));
  const std::optional<NodeIndex> found = FindNodeByGuid(map, guid);
  if (!found || port >= map.nodes[*found].ports.size())
    return Error(Code::kUnavailable, "discovery did not find node {}", ToString(guid));
  const PortRef ref{*found, port};
  if (!IsOnlyWayTo(map, ref)) return std::nullopt;
  return DescribePort(map, ref);
}

}  // namespace

absl::Status CheckWayBack(const StockSession& session, const SmpClient& smp, const Route& route,
                          const NodeInfo& node, PortNumber port) {
  // On an adapter, 0 is the port that the SMP comes in by.
  if (port == 0 && node.Get(NodeInfo::kNodeType) != NodeType::kSwitch)
    port = node.Get(NodeInfo::kLocalPort);
  const absl::StatusOr<std::optional<std::string>> only =
      OnlyEntrance(session, smp, route, node, port);
  if (!only.ok()) {
    return WithContext(
        "nothing is changed without --force, since it is not known whether the port could be "
        "enabled again",
        only.status());
  }
  if (!*only) return absl::OkStatus();
  return Error(Code::kFailedPrecondition,
               "{} is the only way to that node that was found, so it could not be enabled again "
               "from here; nothing is changed. Disable the port at the cable's other end, or add "
               "--force",
               **only);
}

}  // namespace madrigal::cli
