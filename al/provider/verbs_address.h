#pragma once

#include <endian.h>

#include <infiniband/verbs.h>

#include "madrigal/al/types.h"

namespace madrigal::internal {

inline ibv_gid VerbsGidOf(const Gid& gid) {
  return {.global = {htobe64(gid.prefix), htobe64(Raw(gid.guid))}};
}

inline ibv_ah_attr AhAttributesOf(const Address& address, PortNumber port) {
  ibv_ah_attr attributes{.dlid = Raw(address.lid),
                         .sl = address.sl,
                         .src_path_bits = address.path_bits,
                         .port_num = port};
  if (const std::optional<GlobalRoute>& route = address.global) {
    attributes.is_global = 1;
    attributes.grh = {.dgid = VerbsGidOf(route->gid),
                      .flow_label = route->flow_label,
                      .sgid_index = route->source_gid_index,
                      .hop_limit = route->hop_limit,
                      .traffic_class = route->traffic_class};
  }
  return attributes;
}

}  // namespace madrigal::internal
