#include "madrigal/tools/cli/ibportstate/way_back.h"

#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::cli {

using namespace internal;

namespace {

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
  const auto found = std::ranges::find(map.nodes, guid, &SubnetNode::guid);
  if (found == map.nodes.end() || port >= found->ports.size())
    return Error(Code::kUnavailable, "discovery did not find node {}", ToString(guid));
  const PortRef ref{static_cast<NodeIndex>(found - map.nodes.begin()), port};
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
