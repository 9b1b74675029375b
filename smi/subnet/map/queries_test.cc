#include "madrigal/smi/subnet/map/queries.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/smi/subnet/formats/topology_file.h"

namespace madrigal::internal {
namespace {

TEST(RouteTo, LeadsInByTheNamedPortAndFailsForALoadedMap) {
  SubnetMap map = Must(ParseSavedFabric("f", R"(Ca 1 "local"
[1] "switch"[1]
Switch 4 "switch"
[2] "far"[1]
[4] "far"[2]
Ca 2 "far"
)"))
                      .topology.TakeMap();
  map.origin = {0, 1};
  for (const PortRef ref : EndPortsOf(map))
    EXPECT_ERROR(RouteTo(map, ref), kFailedPrecondition, "the map has no route to");

  using Path = std::vector<PortNumber>;
  map.nodes[0].path = Path();
  map.nodes[1].path = Path{1};
  map.nodes[2].path = Path{1, 2};
  EXPECT_EQ(Must(RouteTo(map, {0, 1})).path, Path());
  EXPECT_EQ(Must(RouteTo(map, {1, 4})).path, Path{1});
  EXPECT_EQ(Must(RouteTo(map, {2, 2})).path, (Path{1, 4}));
}

}  // namespace
}  // namespace madrigal::internal
