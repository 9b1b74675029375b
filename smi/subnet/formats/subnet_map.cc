#include "madrigal/smi/subnet/subnet_map.h"

#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/formats/net_writer.h"
#include "madrigal/smi/subnet/formats/topology_file.h"

namespace madrigal {

using namespace internal;

absl::StatusOr<SubnetMap> LoadSubnetMap(const std::string& path,
                                        std::vector<std::string>* warnings) {
  ASSIGN_OR_RETURN(Snapshot saved, LoadSavedFabric(path));
  SubnetMapBuilder& topology = saved.topology;
  if (warnings != nullptr) std::ranges::move(topology.warnings(), std::back_inserter(*warnings));
  return std::move(topology).TakeMap();
}

std::string FormatSubnetMap(const SubnetMap& map) { return WriteNetFile(map, {}); }

}  // namespace madrigal
