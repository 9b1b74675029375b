// What the agent's attribute handlers share.
#pragma once

#include "madrigal/smi/agent/sma.h"

namespace madrigal::internal {

struct SmaRequest {
  NodeState& node;
  PortNumber arrival_port;
  bool is_set;
  bool may_see_key;
  uint32_t modifier;
  ByteSpan data;  // The request's on the way in, and the response's on the way out.
  SmaEffects& effects;

  template <size_t kSize>
  MadStatus Answer(const std::array<uint8_t, kSize>& bytes) const {
    std::ranges::fill(data, 0);
    std::ranges::copy(bytes, data.begin());
    return MadStatus::kOk;
  }

  // The port that a modifier names. On an adapter, 0 is the one that the SMP came in by.
  std::optional<PortNumber> NamedPort(uint32_t number) const {
    if (number > node.port_count()) return std::nullopt;
    return number == 0 ? node.EndPortNumber(arrival_port) : static_cast<PortNumber>(number);
  }
};

// In port_attributes.cc.
MadStatus ServePortInfo(const SmaRequest& request);
MadStatus ServePortInfoExtended(const SmaRequest& request);
MadStatus ServeMlnxExtPortInfo(const SmaRequest& request);

// In tables.cc.
MadStatus ServeGuidInfo(const SmaRequest& request);
MadStatus ServePKeyTable(const SmaRequest& request);
MadStatus ServeSlToVlTable(const SmaRequest& request);
MadStatus ServeVlArbitrationTable(const SmaRequest& request);
MadStatus ServeLinearForwardingTable(const SmaRequest& request);
MadStatus ServeMulticastForwardingTable(const SmaRequest& request);
MadStatus ServeLedInfo(const SmaRequest& request);

}  // namespace madrigal::internal
