// The encodings of the types that both the daemon's protocol and trace files hold. Released ones
// never change.
#pragma once

#include <algorithm>

#include <absl/strings/cord.h>

#include "madrigal/al/base/codec.h"
#include "madrigal/al/provider/provider.h"

namespace madrigal::internal {

MADRIGAL_FIELDS_OF(Gid, m.prefix, m.guid);
MADRIGAL_FIELDS_OF(GlobalRoute, m.gid, m.source_gid_index, m.hop_limit, m.traffic_class,
                   m.flow_label);
MADRIGAL_FIELDS_OF(Address, m.lid, m.qp, m.q_key, m.p_key, m.sl, m.path_bits, m.global);
MADRIGAL_FIELDS_OF(PortAttributes, m.number, m.guid, m.subnet_prefix, m.link_layer,
                   m.link_layer_name, m.state, m.physical_state, m.lid, m.lmc, m.sm_lid, m.sm_sl,
                   m.subnet_timeout, m.capability_mask, m.rate_gbps, m.fdr10, m.p_keys, m.gids,
                   m.needs_global_route);
MADRIGAL_FIELDS_OF(CaAttributes, m.name, m.node_type, m.node_guid, m.system_image_guid, m.model,
                   m.firmware_version, m.hardware_version, m.ports);

// An LMC has three bits, and libibumad holds a rate in 32.
template <>
inline bool IsPossible(const PortAttributes& value) {
  return value.lmc <= 7 && value.rate_gbps >= 0 && value.rate_gbps <= UINT32_MAX;
}

// Ports are listed once each and in order, which also bounds their count.
template <>
inline bool IsPossible(const CaAttributes& value) {
  return std::ranges::adjacent_find(value.ports, std::greater_equal(), &PortAttributes::number) ==
         value.ports.end();
}

// An absl::Status.
struct EncodedStatus {
  struct Payload {
    std::string name;
    std::string value;
    MADRIGAL_FIELDS(m.name, m.value)
  };
  absl::StatusCode code = absl::StatusCode::kOk;
  std::string message;
  std::vector<Payload> payloads;
  MADRIGAL_FIELDS(m.code, m.message, m.payloads)
};

inline EncodedStatus EncodeStatus(const absl::Status& status) {
  EncodedStatus outcome{status.code(), std::string(status.message())};
  status.ForEachPayload([&](absl::string_view name, const absl::Cord& value) {
    outcome.payloads.push_back({std::string(name), std::string(value)});
  });
  return outcome;
}

inline absl::Status ToStatus(const EncodedStatus& outcome) {
  absl::Status status(outcome.code, outcome.message);
  for (const EncodedStatus::Payload& payload : outcome.payloads)
    status.SetPayload(payload.name, absl::Cord(payload.value));
  return status;
}

}  // namespace madrigal::internal
