// Everything that a node's subnet management agent serves, as plain data.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include <absl/functional/function_ref.h>

#include "madrigal/mad/perf/internal/counters.h"
#include "madrigal/mad/wire/internal/general_info.h"
#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/smi/agent/block.h"

namespace madrigal::internal {

struct PortData {
  PortInfo info;
  Guid guid{};
  // The speed fields of MlnxExtPortInfo.
  bool fdr10_supported = false;
  bool fdr10_enabled = false;
  bool fdr10_active = false;
  // When the M_Key's protection lapses, unless the right key comes first.
  std::optional<Instant> lease_end;
  std::unique_ptr<PortCounterSet> counters;  // Most ports of a large fabric never see a packet.

  PortCounterSet& Counters() {
    if (counters == nullptr) counters = std::make_unique<PortCounterSet>();
    return *counters;
  }

  Lid lid() const { return info.Get(PortInfo::kLid); }
  bool is_sm() const { return (info.Get(PortInfo::kCapabilityMask) & PortInfo::kIsSm) != 0; }
  void set_is_sm(bool is_sm) {
    const uint32_t others = info.Get(PortInfo::kCapabilityMask) & ~PortInfo::kIsSm;
    info.Set(PortInfo::kCapabilityMask, is_sm ? others | PortInfo::kIsSm : others);
  }
  Gid gid() const { return {info.Get(PortInfo::kGidPrefix), guid}; }
  PortState state() const { return info.Get(PortInfo::kState); }
  bool link_up() const { return info.Get(PortInfo::kPhysicalState) == PhysicalState::kLinkUp; }
  bool Owns(Lid other) const { return InLidRange(other, lid(), info.Get(PortInfo::kLmc)); }
};

struct NodeState {
  NodeInfo info;
  NodeDescription description;
  std::vector<PortData> ports;  // By number. Only a switch uses number 0.
  SwitchInfo switch_info;
  std::vector<PortNumber> linear_forwarding;  // By LID, as far as it has been written.
  std::map<BlockKey, Block> changed_blocks;   // The other tables. Most nodes keep the defaults.
  SlToVlTable usual_sl_to_vl;                 // Of each pair of ports that has no changed block.
  // What a snapshot held of the node's other agents.
  std::optional<ClassPortInfo> performance_agent;
  std::optional<GeneralInfo> firmware;

  bool is_switch() const { return info.Get(NodeInfo::kNodeType) == NodeType::kSwitch; }
  PortNumber port_count() const { return info.Get(NodeInfo::kPortCount); }

  // The port that holds the GUID, LID and key for what arrives by `port`.
  PortNumber EndPortNumber(PortNumber port) const { return is_switch() ? 0 : port; }
  PortData& EndPort(PortNumber port) { return ports[EndPortNumber(port)]; }
  const PortData& EndPort(PortNumber port) const { return ports[EndPortNumber(port)]; }

  PortNumber OutputPortFor(Lid lid) const {
    const bool listed =
        Raw(lid) < linear_forwarding.size() && lid <= switch_info.Get(SwitchInfo::kLinearFdbTop);
    return listed ? linear_forwarding[Raw(lid)] : LinearForwardingTable::kNoRoute;
  }

  // As last set, or as after power-on.
  Block ReadBlock(const BlockKey& key) const;
  uint16_t PKeyCapacityOf(PortNumber port) const;
  std::vector<uint16_t> PKeysOf(PortNumber port) const;
  // The first valid key in the port's table that `fits`.
  std::optional<uint16_t> FindPKey(PortNumber port, absl::FunctionRef<bool(uint16_t)> fits) const;
  // Keys past the table's capacity are left out.
  void SetPKeys(PortNumber port, std::span<const uint16_t> keys);
  // Stores nothing for a block that is as after power-on.
  void WriteBlock(const BlockKey& key, const Block& block);
  std::vector<PortNumber> MulticastPortsFor(Lid mlid) const;
  void SetMulticastPort(Lid mlid, PortNumber port, bool included);
  MlnxExtPortInfo MellanoxInfoOf(PortNumber port) const;
};

}  // namespace madrigal::internal
