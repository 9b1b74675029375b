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
  if (WalkTables(SimRoutes{subnet, to}, position, next_port) != WalkEnd::kArrived &&
      !(subnet.IsStandIn(position.at.node) && subnet.DestinationBeyondStandIn(to)))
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

// Every path has SL 0.
void AddPath(const Listing& listing, PortRef from, PortRef to, SaQuery<PathRecord> query) {
  const Directory& directory = listing.directory;
  const SimSubnet& subnet = directory.subnet;
  using Path = PathRecord;
  const std::optional<uint16_t> p_key = directory.SharedPKey(
      from, to,
      query.Names(Path::kPKey) ? std::optional(query.record.Get(Path::kPKey)) : std::nullopt);
  if (!p_key || !directory.MaySee(listing.requester, from) ||
      !directory.MaySee(listing.requester, to))
    return;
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
                  .Set(Path::kPKey, *p_key);
  const std::optional<LinkLimits> limits = Measure(subnet, from, path.Get(Path::kDestinationLid));
  const bool other_sl = query.Names(Path::kSl) && query.record.Get(Path::kSl) != 0;
  if (limits && !other_sl && ApplyLimits(query, *limits, /*can_lower=*/true, path))
    listing.matches.Add(path);
}

Steps ListPairs(Listing listing, SaQuery<PathRecord> query, std::vector<PortRef> sources,
                std::vector<PortRef> targets, size_t count_max) {
  constexpr size_t kPairCost = 100;
  // Pairs that match nothing cost time too, so it is their number that is bounded.
  size_t pairs_left = size_t{1} << 20;
  Matches& matches = listing.matches;
  for (const PortRef from : sources) {
    for (const PortRef to : targets) {
      if (pairs_left-- == 0) matches.Overflow();
      if (matches.overflowed() || matches.size() / PathRecord::kSize == count_max) co_return;
      AddPath(listing, from, to, query);
      co_yield kPairCost;
    }
  }
}

// IBA 15.2.5.20. The GIDs of the sources and then of the destinations follow these fields.
struct MultiPath : Layout<MultiPath, 24> {
  static constexpr F<uint8_t> kPathCount{"path_count", "NumbPath", 41, 7};
  static constexpr F<uint8_t> kSourceCount{"source_count", "SGIDCount", 120, 8};
  static constexpr F<uint8_t> kDestinationCount{"destination_count", "DGIDCount", 128, 8};
  // Bits of the component mask.
  static constexpr uint64_t kNamesPathCount = 1U << 6;
  static constexpr uint64_t kNamesBothCounts = 3U << 19;
  // Its first 13 bytes, with 16 components, are those of a PathRecord from RawTraffic on.
  static constexpr size_t kPathBytes = 13;
  static constexpr uint64_t kPathComponents = 0xFFFF;
};

constexpr size_t kGidSize = 16;

size_t GidCountOf(const MultiPath& record) {
  return size_t{record.Get(MultiPath::kSourceCount)} + record.Get(MultiPath::kDestinationCount);
}

std::vector<PortRef> PortsOfMultiPath(const Listing& listing, size_t count) {
  constexpr Field<MultiPath, Gid> kGid{"gid", "GID", 0, 128};
  std::vector<PortRef> ports;
  for (size_t index = 0; index < count; ++index) {
    const size_t offset = kSaDataOffset + MultiPath::kSize + index * kGidSize;
    ports.push_back(listing.directory.Find(Read(listing.request.subspan(offset), kGid)));
  }
  return ports;
}

}  // namespace

Steps ListPaths(Listing listing) {
  using Path = PathRecord;
  const SaQuery<Path> query = QueryIn<Path>(listing.request);
  return ListPairs(
      listing, query, EndsOf(listing.directory, query, Path::kSourceGid, Path::kSourceLid),
      EndsOf(listing.directory, query, Path::kDestinationGid, Path::kDestinationLid), SIZE_MAX);
}

MadStatus CheckMultiPathQuery(const Listing& listing, size_t request_size) {
  const auto [record, mask, modifier] = QueryIn<MultiPath>(listing.request);
  if ((mask & MultiPath::kNamesBothCounts) != MultiPath::kNamesBothCounts)
    return MadStatus::kSaTooFewComponents;
  if (record.Get(MultiPath::kSourceCount) == 0 || record.Get(MultiPath::kDestinationCount) == 0 ||
      kSaDataOffset + MultiPath::kSize + GidCountOf(record) * kGidSize > request_size)
    return MadStatus::kSaInvalidRequest;
  return std::ranges::count(PortsOfMultiPath(listing, GidCountOf(record)), PortRef()) == 0
             ? MadStatus::kOk
             : MadStatus::kSaInvalidGid;
}

Steps ListMultiPaths(Listing listing) {
  const auto [record, mask, modifier] = QueryIn<MultiPath>(listing.request);
  SaQuery<PathRecord> query{.mask = (mask & MultiPath::kPathComponents) *
                                    ComponentMaskOf<PathRecord>(PathRecord::kRawTraffic)};
  std::copy_n(record.bytes.begin(), MultiPath::kPathBytes,
              &query.record.bytes[PathRecord::kRawTraffic.bit / 8]);
  const std::vector<PortRef> ports = PortsOfMultiPath(listing, GidCountOf(record));
  const auto first_target = ports.begin() + record.Get(MultiPath::kSourceCount);
  return ListPairs(
      listing, query, {ports.begin(), first_target}, {first_target, ports.end()},
      (mask & MultiPath::kNamesPathCount) != 0 ? record.Get(MultiPath::kPathCount) : SIZE_MAX);
}

}  // namespace madrigal::internal
