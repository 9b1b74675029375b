#include "madrigal/smi/subnet/snapshot/take.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/snapshot/table_reader.h"
#include "madrigal/smi/subnet/sweep/counter_reader.h"
#include "madrigal/smi/subnet/sweep/firmware_reader.h"
#include "madrigal/smi/subnet/sweep/group_reader.h"

namespace madrigal::internal {
namespace {

absl::Status ReadRegistrations(const SnapshotSources& sources, Snapshot& snapshot) {
  const SaClient& sa = sources.trusted_sa != nullptr ? *sources.trusted_sa : sources.sa;
  ASSIGN_OR_RETURN(std::vector<McMemberRecord> groups, ReadGroups(sources.sa, sources.trusted_sa));
  ASSIGN_OR_RETURN(snapshot.services, sa.GetTable<ServiceRecord>());
  snapshot.groups = std::move(groups);
  for (ServiceRecord& service : snapshot.services) service.Set(ServiceRecord::kKey, {});
  return absl::OkStatus();
}

template <typename Attribute>
void Keep(const absl::StatusOr<Attribute>& answer, std::optional<uint32_t> selector,
          std::optional<Attribute>& place, NodeSnapshot& node) {
  if (answer.ok()) {
    place = *answer;
  } else {
    node.unread.push_back(
        {ClassAttribute::Of<Attribute>(), selector, ResponseStatus(answer.status())});
  }
}

void KeepReading(const PortReading& reading, NodeSnapshot& node) {
  const auto answer = [&]<typename Attribute>(const std::optional<Attribute>& read) {
    return read ? absl::StatusOr<Attribute>(*read) : absl::StatusOr<Attribute>(reading.status);
  };
  PortSnapshot& port = node.ports[reading.port];
  Keep(answer(reading.narrow), reading.port, port.counters, node);
  if (reading.features.wide_traffic)
    Keep(answer(reading.wide), reading.port, port.extended_counters, node);
  if (reading.receive_details)
    Keep(*reading.receive_details, reading.port, port.receive_details, node);
  if (reading.discard_details)
    Keep(*reading.discard_details, reading.port, port.discard_details, node);
}

absl::Status ReadCounters(const SnapshotSources& sources, Snapshot& snapshot) {
  const SubnetMap& map = snapshot.topology.map();
  CounterReader reader(sources.perf, map, {}, sources.p_key);
  const auto can_be_asked = [&](PortRef ref) {
    const SubnetNode& node = map.nodes[ref.node];
    return node.is_switch() ? ref.port != 0 || node.enhanced_port0
                            : StateOf(map.port(ref)) == PortState::kActive;
  };
  ASSIGN_OR_RETURN(CounterSample sample, reader.Read({.traffic = true, .includes = can_be_asked}));
  RETURN_IF_ERROR(
      reader.ReadDetails(sample, [](const PortReading&, const CounterField&) { return true; }));
  for (NodeIndex index = 0; index < sample.size(); ++index) {
    const NodeReading& read = sample[index];
    NodeSnapshot& node = snapshot.nodes[index];
    if (read.agent) {
      // The rest says where to redirect and to send traps, which does not describe the agent.
      node.performance_agent = ClassPortInfo::FromBytes(
          ByteView(read.agent->bytes).first(ClassPortInfo::kRedirectGid.bit / 8));
    } else {
      node.unread.push_back(
          {{ManagementClass::kPerformance, ClassPortInfo::kId}, {}, ResponseStatus(read.status)});
    }
    for (const PortReading& reading : read.ports) KeepReading(reading, node);
  }
  return absl::OkStatus();
}

absl::Status ReadFirmware(const SnapshotSources& sources, Snapshot& snapshot) {
  return AskForFirmware(
      sources.vendor, snapshot.topology.map(), sources.p_key, [](PortRef) { return true; },
      [&](PortRef ref, const absl::StatusOr<GeneralInfo>& info) {
        NodeSnapshot& node = snapshot.nodes[ref.node];
        Keep(info, {}, node.firmware, node);
        if (node.firmware) node.firmware->Set(GeneralInfo::kVendorKey, 0);
      });
}

void BlankMKeys(SubnetMap& map) {
  for (SubnetNode& node : map.nodes) {
    for (SubnetPort& port : node.ports) {
      if (port.info) port.info->Set(PortInfo::kMKey, 0);
    }
  }
}

void NoteOutcome(FabricParts parts, const absl::Status& status, Snapshot& snapshot) {
  if (status.ok()) return;
  snapshot.held &= ~parts;
  snapshot.omissions.push_back({parts, Message(status)});
}

}  // namespace

absl::StatusOr<Snapshot> ReadState(const SnapshotSources& sources, SubnetMap map) {
  TRACE_CALL(kSmi);
  if (!map.origin || !RouteTo(map, map.origin).ok())
    return absl::FailedPreconditionError("a snapshot needs a discovered map, not a saved one");
  const SubnetPort& local = map.port(map.origin);
  const bool can_use_lids =
      IsUnicast(local.lid) && (map.origin.port == 0 || StateOf(local) == PortState::kActive);
  BlankMKeys(map);
  Snapshot snapshot{.topology = SubnetMapBuilder(std::move(map)), .held = FabricPart::kAll};
  snapshot.MatchTopology();
  if (can_use_lids) {
    // The counters come first, since the other requests' own losses would count in them.
    NoteOutcome(FabricPart::kCounters, ReadCounters(sources, snapshot), snapshot);
    NoteOutcome(FabricPart::kFirmware, ReadFirmware(sources, snapshot), snapshot);
    NoteOutcome(FabricPart::kGroups, ReadRegistrations(sources, snapshot), snapshot);
  } else {
    NoteOutcome(FabricPart::kCounters | FabricPart::kFirmware | FabricPart::kGroups,
                absl::UnavailableError("the local port is not Active"), snapshot);
  }
  RETURN_IF_ERROR(ReadTables(sources.smp, snapshot));
  // Answers come in any order, and one fabric should give one file.
  std::ranges::sort(snapshot.managers, {}, &ManagerSnapshot::port);
  for (NodeSnapshot& node : snapshot.nodes) {
    std::ranges::sort(node.blocks);
    std::ranges::sort(node.unread);
  }
  return snapshot;
}

}  // namespace madrigal::internal
