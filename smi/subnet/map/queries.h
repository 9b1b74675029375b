// Questions that checks, reports and pictures all ask of a map.
#pragma once

#include "madrigal/smi/route.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {

struct Cable {
  PortRef near;  // A switch if either end is one, and otherwise the end that comes first.
  PortRef far;
};

// Each once, in the order of their near ends.
std::vector<Cable> CablesOf(const SubnetMap& map);
// The ports that have a LID to themselves: port 0 of each switch, and adapters' cabled ports.
std::vector<PortRef> EndPortsOf(const SubnetMap& map);
// Whether both are the same end port. The planes of an XDR port each have a cable and a number,
// but share one GUID and one LID.
bool AreOneEndPort(const SubnetMap& map, PortRef one, PortRef other);
// The port with this GUID, or none.
PortRef FindPortByGuid(const SubnetMap& map, Guid guid);

inline constexpr uint32_t kUnreachable = UINT32_MAX;
// For each node, the fewest cables between it and any of `starts`, through switches only.
std::vector<uint32_t> HopsFrom(const SubnetMap& map, const std::vector<NodeIndex>& starts);

// Whether the node of `ref` could no longer be reached from the map's origin without that cable.
bool IsOnlyWayTo(const SubnetMap& map, PortRef ref);

// The directed route that comes in by this port, or to a switch by any. Only discovery
// records routes, so this fails for a map that was loaded from a file.
absl::StatusOr<Route> RouteTo(const SubnetMap& map, PortRef ref);
// Nothing if the port did not tell.
std::optional<PortState> StateOf(const SubnetPort& port);
bool IsLocalPortDown(const SubnetMap& map);

// Whether the node's name alone would leave open which port is meant.
bool NeedsPortNumber(const SubnetMap& map, PortRef ref);
// "'leaf0001' (0x0002c90200400001)", and the same with " port 3".
std::string DescribeNode(const SubnetNode& node);
std::string DescribePort(const SubnetMap& map, PortRef ref);
std::string DescribeGap(const SubnetMap& map, const SubnetGap& gap);

}  // namespace madrigal::internal
