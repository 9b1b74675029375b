// PathRecords, worked out by following the forwarding tables.

#include "madrigal/ca/sim/manager/sa/directory.h"
#include "madrigal/ca/sim/model/sim_routes.h"
#include "madrigal/mad/wire/internal/p_keys.h"

namespace madrigal::internal {
namespace {

constexpr uint8_t kPacketLifetime = 18;

// The narrowest link on the way, or nothing if the tables do not lead there.
std::optional<LinkLimits> Measure(const SimSubnet& subnet, PortRef from, Lid to) {
  Mtu mtu = subnet.port(from).info.Get(PortInfo::kMtuCap);
  double gbps = Gbps(subnet.RateOf(from).value_or(LinkRate()));
  const auto next_port = [&](PortRef out) {
    const PortRef next = subnet.LinkedPeerOf(out);
    if (!next) return next;
    mtu = std::min(mtu, subnet.port(next).info.Get(PortInfo::kNeighborMtu));
    gbps = std::min(gbps, Gbps(subnet.RateOf(next).value_or(LinkRate())));
    return next;
  };
  WalkPosition position{from};
  if (WalkTables(SimRoutes{subnet, to}, position, next_port) != WalkEnd::kArrived)
    return std::nullopt;
  return LinkLimits{mtu, RateCodeFor(gbps), position.hops == 0 ? uint8_t{0} : kPacketLifetime};
}

// The ports that one end of a query names: one, none, or all of them.
std::vector<PortRef> EndsOf(const Directory& directory, const SaQuery<PathRecord>& query,
                            const PathRecord::F<Gid>& gid, const PathRecord::F<Lid>& lid) {
  if (!query.Names(gid) && !query.Names(lid)) return directory.ports;
  const PortRef port = query.Names(gid) ? directory.Find(query.record.Get(gid))
                                        : directory.Find(query.record.Get(lid));
  const bool agree =
      port && (!query.Names(lid) || directory.subnet.port(port).Owns(query.record.Get(lid)));
  return agree ? std::vector{port} : std::vector<PortRef>();
}

// Only the default partition is managed, so every path is in it, with SL 0.
void AddPath(const SimSubnet& subnet, PortRef from, PortRef to, SaQuery<PathRecord> query,
             Matches& matches) {
  using Path = PathRecord;
  const auto lid_of = [&](const Path::F<Lid>& field, PortRef port) {
    return query.Names(field) ? query.record.Get(field) : subnet.port(port).lid();
  };
  Path path = Path()
                  .Set(Path::kSourceGid, subnet.port(from).gid())
                  .Set(Path::kDestinationGid, subnet.port(to).gid())
                  .Set(Path::kSourceLid, lid_of(Path::kSourceLid, from))
                  .Set(Path::kDestinationLid, lid_of(Path::kDestinationLid, to))
                  .Set(Path::kServiceId,
                       query.Names(Path::kServiceId) ? query.record.Get(Path::kServiceId) : 0)
                  .Set(Path::kReversible, true)
                  .Set(Path::kPKey, kDefaultPKey);
  const std::optional<LinkLimits> limits = Measure(subnet, from, path.Get(Path::kDestinationLid));
  const bool other_partition =
      query.Names(Path::kPKey) && PartitionOf(query.record.Get(Path::kPKey)) != kDefaultPartition;
  const bool other_sl = query.Names(Path::kSl) && query.record.Get(Path::kSl) != 0;
  if (limits && !other_partition && !other_sl &&
      ApplyLimits(query, *limits, /*can_lower=*/true, path))
    matches.Add(path);
}

}  // namespace

void ListPaths(const Directory& directory, const SaQuery<PathRecord>& query, Matches& matches) {
  const std::vector<PortRef> targets =
      EndsOf(directory, query, PathRecord::kDestinationGid, PathRecord::kDestinationLid);
  // Pairs that match nothing cost time too, so it is their number that is bounded.
  size_t pairs_left = size_t{1} << 20;
  for (const PortRef from :
       EndsOf(directory, query, PathRecord::kSourceGid, PathRecord::kSourceLid)) {
    for (const PortRef to : targets) {
      if (pairs_left-- == 0) return matches.Overflow();
      AddPath(directory.subnet, from, to, query, matches);
      if (matches.overflowed()) return;
    }
  }
}

}  // namespace madrigal::internal
