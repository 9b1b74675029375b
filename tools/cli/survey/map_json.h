// A map and its parts as JSON.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"
#include "madrigal/tools/program/json.h"

namespace madrigal::cli {

// Its "guid", "type", "description" and short "name".
Json NodeJson(const SubnetNode& node);
// The same, with "port", "port_guid" and "lid". Null for no port.
Json PortJson(const SubnetMap& map, PortRef ref);
// "4xEDR", or null.
Json RateJson(const SubnetPort& port);
// With "state", "rate" and "peer" too.
Json LinkJson(const SubnetMap& map, PortRef ref);
Json LinksJson(const SubnetMap& map, std::span<const PortRef> refs);
Json StringsJson(std::span<const std::string> texts);
Json GapsJson(const SubnetMap& map);
Json MapJson(const SubnetMap& map);

}  // namespace madrigal::cli
