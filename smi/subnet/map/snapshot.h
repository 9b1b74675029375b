// A fabric's state at one time, as far as it was read or a file holds it. It is plain data.
#pragma once

#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/mad/wire/internal/general_info.h"
#include "madrigal/mad/wire/perf.h"
#include "madrigal/mad/wire/sa.h"
#include "madrigal/smi/agent/block.h"
#include "madrigal/smi/subnet/map/builder.h"
#include "madrigal/smi/subnet/parts.h"
#include "madrigal/smi/subnet/snapshot.h"

namespace madrigal::internal {

inline constexpr FabricParts kPartsSetByManager =
    FabricPart::kLids | FabricPart::kPortStates | FabricPart::kManagers | FabricPart::kRoutes |
    FabricPart::kPartitions | FabricPart::kVirtualLanes | FabricPart::kGroups;

struct PortSnapshot {
  // What a listing of links tells of a port whose PortInfo it does not hold.
  std::optional<PortState> state;
  std::optional<PhysicalState> physical_state;
  std::optional<Mtu> mtu;
  std::optional<LinkRate> best_rate;  // Of both ends, if the link runs below that.

  std::optional<PortCounters> counters;
  std::optional<PortCountersExtended> extended_counters;
  std::optional<PortRcvErrorDetails> receive_details;
  std::optional<PortXmitDiscardDetails> discard_details;
};

// A Get that brought no attribute.
struct Unread {
  // A node that refuses in one of these ways has no such thing, so nothing is missing.
  bool is_unsupported() const {
    return refusal == MadStatus::kBadVersion || refusal == MadStatus::kBadMethod ||
           refusal == MadStatus::kBadAttribute || refusal == MadStatus::kBadValue;
  }

  ClassAttribute attribute;
  // An SMP's modifier, or the port of a counter. Without one it stands for all.
  std::optional<uint32_t> selector;
  std::optional<MadStatus> refusal;  // Without one there was no answer.

  auto operator<=>(const Unread&) const = default;
};

struct NodeSnapshot {
  std::optional<NodeInfo> info;
  std::vector<PortSnapshot> ports;  // By number.
  std::optional<std::vector<PortNumber>> linear_forwarding;
  // The other tables, with PortInfoExtended and MlnxExtPortInfo as block 0 of their port.
  std::vector<std::pair<BlockKey, Block>> blocks;
  // The map of each pair of ports that is not among the blocks.
  std::optional<SlToVlTable> usual_sl_to_vl;
  std::optional<ClassPortInfo> performance_agent;
  std::optional<GeneralInfo> firmware;
  std::vector<Unread> unread;
};

struct ManagerSnapshot {
  PortRef port;
  SmInfo info;
};

struct Snapshot {
  // A part that could not be read at all.
  struct Omission {
    FabricParts parts = 0;
    std::string reason;
  };

  // Gives each node of the topology its entry, with all its ports.
  void MatchTopology();
  // Whether the file says how a manager had left the ports, which a plain topology does not.
  bool has_state() const { return !nodes.empty(); }
  bool Holds(FabricParts parts) const { return (held & parts) == parts; }
  PortSnapshot& port(PortRef ref) { return nodes[ref.node].ports[ref.port]; }
  const PortSnapshot& port(PortRef ref) const { return nodes[ref.node].ports[ref.port]; }

  SubnetMapBuilder topology;
  FabricParts held = 0;
  std::vector<NodeSnapshot> nodes;  // By the topology's index.
  std::vector<ManagerSnapshot> managers;
  // One for each member if the SA named them, and otherwise one for each group.
  std::vector<McMemberRecord> groups;
  std::vector<ServiceRecord> services;
  std::vector<Omission> omissions;
  std::chrono::sys_seconds taken_at{};
};

struct SnapshotAccess {
  static SubnetSnapshot Wrap(Snapshot state) { return SubnetSnapshot(std::move(state)); }
  static Snapshot& StateOf(SubnetSnapshot& snapshot) { return *snapshot.state_; }
};

// A sentence for each omission and gap, and one for each node with all that it did not give.
std::vector<std::string> DescribeUnread(const Snapshot& snapshot);

}  // namespace madrigal::internal
