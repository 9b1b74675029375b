// Converts addresses and adapters to and from their version 1 layouts. A member that version 1 does
// not have is left out, and comes back with its default.
//
// All of this is inline, since the libraries that stock programs load use it too.
#pragma once

#include "madrigal/al/ca_attributes.h"
#include "madrigal/ca/protocol/layouts.h"

namespace madrigal::internal {

template <typename To>
To CopyGlobalRoute(const auto& value) {
  return {.gid = value.gid,
          .source_gid_index = value.source_gid_index,
          .hop_limit = value.hop_limit,
          .traffic_class = value.traffic_class,
          .flow_label = value.flow_label};
}

inline v1::GlobalRoute ToV1(const GlobalRoute& value) {
  return CopyGlobalRoute<v1::GlobalRoute>(value);
}
inline GlobalRoute FromV1(const v1::GlobalRoute& value) {
  return CopyGlobalRoute<GlobalRoute>(value);
}

inline v1::Address ToV1(const Address& value) {
  v1::Address result{.lid = value.lid,
                     .qp = value.qp,
                     .q_key = value.q_key,
                     .p_key = value.p_key,
                     .sl = value.sl,
                     .path_bits = value.path_bits};
  if (value.global) result.global = ToV1(*value.global);
  return result;
}

inline Address FromV1(const v1::Address& value) {
  Address result{.lid = value.lid,
                 .qp = value.qp,
                 .q_key = value.q_key,
                 .p_key = value.p_key,
                 .sl = value.sl,
                 .path_bits = value.path_bits};
  if (value.global) result.global = FromV1(*value.global);
  return result;
}

template <typename To>
To CopyPortAttributes(const auto& value) {
  return {.number = value.number,
          .guid = value.guid,
          .subnet_prefix = value.subnet_prefix,
          .link_layer = value.link_layer,
          .link_layer_name = value.link_layer_name,
          .state = value.state,
          .physical_state = value.physical_state,
          .lid = value.lid,
          .lmc = value.lmc,
          .sm_lid = value.sm_lid,
          .sm_sl = value.sm_sl,
          .subnet_timeout = value.subnet_timeout,
          .capability_mask = value.capability_mask,
          .rate_gbps = value.rate_gbps,
          .fdr10 = value.fdr10,
          .p_keys = value.p_keys,
          .gids = value.gids,
          .needs_global_route = value.needs_global_route};
}

inline v1::PortAttributes ToV1(const PortAttributes& value) {
  return CopyPortAttributes<v1::PortAttributes>(value);
}
inline PortAttributes FromV1(const v1::PortAttributes& value) {
  return CopyPortAttributes<PortAttributes>(value);
}

inline v1::CaAttributes ToV1(const CaAttributes& value) {
  v1::CaAttributes result{.name = value.name,
                          .node_type = value.node_type,
                          .node_guid = value.node_guid,
                          .system_image_guid = value.system_image_guid,
                          .model = value.model,
                          .firmware_version = value.firmware_version,
                          .hardware_version = value.hardware_version};
  for (const PortAttributes& port : value.ports) result.ports.push_back(ToV1(port));
  return result;
}

inline CaAttributes FromV1(const v1::CaAttributes& value) {
  CaAttributes result{.name = value.name,
                      .node_type = value.node_type,
                      .node_guid = value.node_guid,
                      .system_image_guid = value.system_image_guid,
                      .model = value.model,
                      .firmware_version = value.firmware_version,
                      .hardware_version = value.hardware_version};
  for (const v1::PortAttributes& port : value.ports) result.ports.push_back(FromV1(port));
  return result;
}

}  // namespace madrigal::internal
