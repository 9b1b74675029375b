// A map and its parts as JSON.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"
#include "madrigal/tools/program/json.h"

namespace madrigal::cli {

// Its "guid", "type" and "description".
Json NodeJson(const SubnetNode& node);
// The same, with "port", "port_guid" and "lid". Null for no port.
Json PortJson(const SubnetMap& map, PortRef ref);
// "4xEDR", or null.
Json RateJson(const SubnetPort& port);
// With "state", "rate" and "peer" too.
Json LinkJson(const SubnetMap& map, PortRef ref);
Json GapsJson(const SubnetMap& map);
Json MapJson(const SubnetMap& map);

}  // namespace madrigal::cli
