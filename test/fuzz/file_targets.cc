// Topology files, and the files that map GUIDs to names and keys.

#include "madrigal/al/base/codec.h"
#include "madrigal/al/base/status.h"
#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/smi/subnet/check/check.h"
#include "madrigal/smi/subnet/formats/name_map.h"
#include "madrigal/smi/subnet/graph/dot.h"
#include "madrigal/smi/subnet/graph/slurm.h"
#include "madrigal/smi/subnet/map/diff.h"
#include "madrigal/test/fuzz/support.h"

namespace madrigal::fuzz {
namespace {

using namespace internal;

void BringUp(const std::string& path) {
  const absl::StatusOr<Fabric> fabric = Fabric::Open("sim:" + path);
  const absl::StatusOr<Port> port = fabric.ok() ? fabric->OpenPort() : fabric.status();
  if (!port.ok()) return RequireInert(Message(port.status()));
  const SubnetMap found = Must(port->Discover());
  for (const SubnetGap& gap : found.gaps)
    Require(gap.kind == SubnetGap::Kind::kDuplicateGuid, "every node that was loaded answers");
}

void ReadTopology(ByteView bytes) {
  const MemoryFile file(bytes);
  std::vector<std::string> warnings;
  const absl::StatusOr<SubnetMap> map = LoadSubnetMap(file.path(), &warnings);
  for (const std::string& warning : warnings) RequireInert(warning);
  if (!map.ok()) return RequireInert(Message(map.status()));

  const std::string saved = FormatSubnetMap(*map);
  const SubnetMap again = Must(LoadSubnetMap(MemoryFile(AsBytes(saved)).path()));
  Require(CompareMaps(*map, again).empty() && map->gaps.size() == again.gaps.size(),
          "what is saved loads as it was");
  for (const std::string& text :
       {saved, DrawSubnet(*map, CheckMap(*map).findings), WriteSlurmTopology(*map).text})
    RequireInert(text);
  BringUp(file.path());
}

void ReadNameMap(ByteView bytes) {
  const MemoryFile file(bytes);
  const absl::StatusOr<NameMap> names = LoadNameMap(file.path());
  RequireInert(Message(names.status()));
  for (const auto& [guid, name] : names.value_or(NameMap()))
    RequireInert(ShownName(*names, guid, ""));
  // OpenSM's guid2mkey has the same shape.
  RequireInert(Message(MKeys::Load(file.path()).status()));
}

}  // namespace

std::vector<Target> FileTargets() {
  return {{"topology", ReadTopology,
           [] {
             return Both(SampleSeeds("topology"), Both(CorpusSeeds("topologies", "dialect"),
                                                       CorpusSeeds("topologies", "l")));
           }},
          {"name_map", ReadNameMap,
           [] { return Both(SampleSeeds("name-map"), SampleSeeds("guid2mkey")); }}};
}

}  // namespace madrigal::fuzz
