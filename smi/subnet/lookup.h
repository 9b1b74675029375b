// Questions about a SubnetMap. names.h finds nodes by name. Nothing here asks the fabric.
#pragma once

#include "madrigal/mad/wire/sa.h"
#include "madrigal/smi/route.h"
#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal {

struct Cable {
  PortRef near{};  // A switch if either end is one, and otherwise the end that comes first.
  PortRef far{};
};

// False for an empty PortRef too. The calls below take any.
bool HasPort(const SubnetMap& map, PortRef ref);

// Each once, in the order of their near ends.
std::vector<Cable> CablesOf(const SubnetMap& map);
// The ports that have a GUID and a LID to themselves: port 0 of each switch, and the ports of
// adapters that are in the subnet.
std::vector<PortRef> EndPortsOf(const SubnetMap& map);

// These three search the whole map. The first two give an empty PortRef if there is no such end
// port. Any of a port's LIDs finds it.
PortRef FindPortByGuid(const SubnetMap& map, Guid guid);
PortRef FindPortByLid(const SubnetMap& map, Lid lid);
std::optional<NodeIndex> FindNodeByGuid(const SubnetMap& map, Guid guid);

// The base LIDs that several nodes have, in order. Which of them answers at such a LID is not
// known.
std::vector<Lid> SharedLidsOf(const SubnetMap& map);

// The directed route that comes in by this port, or to a switch by any. Only discovery records
// routes, so this fails for a map that was loaded from a file.
absl::StatusOr<Route> RouteTo(const SubnetMap& map, PortRef ref);

inline constexpr uint32_t kUnreachable = UINT32_MAX;
// For each node, the fewest cables between it and any of `starts`, through switches only.
std::vector<uint32_t> HopsFrom(const SubnetMap& map, const std::vector<NodeIndex>& starts);

// Nothing if the port did not tell.
std::optional<PortState> StateOf(const SubnetPort& port);
bool IsLocalPortDown(const SubnetMap& map);

enum class RateLimit : uint8_t { kSupported, kEnabled };
// The best rate that both ends of the cable in `ref` support, or have enabled. Nothing if there is
// no cable or an end did not tell. FDR10 counts as enabled wherever it is supported.
std::optional<LinkRate> BestCommonRate(const SubnetMap& map, PortRef ref, RateLimit limit);

// These are safe for a terminal. "'leaf0001' (0x0002c90200400001)", and the same with " port 3".
std::string DescribeNode(const SubnetNode& node);
std::string DescribePort(const SubnetMap& map, PortRef ref);
std::string DescribeGap(const SubnetMap& map, const SubnetGap& gap);
// As in JSON: "unknown_neighbor".
std::string ToString(SubnetGap::Kind kind);

// The nodes that the SA has told of, with each end port's GUID and LID, and no cables.
absl::StatusOr<SubnetMap> MapOfNodeRecords(std::span<const NodeRecord> records);

}  // namespace madrigal
