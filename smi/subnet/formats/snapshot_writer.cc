#include "madrigal/smi/subnet/formats/snapshot_writer.h"

#include <map>

#include "madrigal/smi/subnet/formats/snapshot_layouts.h"

namespace madrigal::internal {
namespace {

ByteView WithoutFinalZeros(ByteView bytes) {
  while (!bytes.empty() && bytes.back() == 0) bytes = bytes.first(bytes.size() - 1);
  return bytes;
}

template <typename Attribute>
std::optional<ByteView> Stored(const std::optional<Attribute>& attribute) {
  return attribute ? std::optional(WithoutFinalZeros(attribute->bytes)) : std::nullopt;
}

stored::Port StoredPort(const SubnetPort& port, const PortSnapshot& state) {
  stored::Port result{.guid = Raw(port.guid),
                      .lid = Raw(port.lid),
                      .lmc = port.lmc,
                      .supports_fdr10 = port.supports_fdr10,
                      .info = Stored(port.info),
                      .counters = Stored(state.counters),
                      .extended_counters = Stored(state.extended_counters),
                      .receive_details = Stored(state.receive_details),
                      .discard_details = Stored(state.discard_details)};
  if (port.rate) result.rate = {Raw(port.rate->width), Raw(port.rate->speed)};
  if (port.peer) result.peer = {port.peer.node, port.peer.port};
  return result;
}

stored::Node StoredNode(const SubnetNode& node, const NodeSnapshot& state) {
  stored::Node result{.type = Raw(node.type),
                      .guid = Raw(node.guid),
                      .system_image_guid = Raw(node.system_image_guid),
                      .vendor_id = node.vendor_id,
                      .device_id = node.device_id,
                      .description = node.description,
                      .info = Stored(state.info),
                      .switch_info = Stored(node.switch_info),
                      .linear_forwarding = state.linear_forwarding,
                      .usual_sl_to_vl = Stored(state.usual_sl_to_vl),
                      .performance_agent = Stored(state.performance_agent),
                      .firmware = Stored(state.firmware)};
  for (size_t number = 0; number < node.ports.size(); ++number)
    result.ports.push_back(StoredPort(node.ports[number], state.ports[number]));
  for (const auto& [key, block] : state.blocks)
    result.blocks.push_back({Raw(key.attribute), key.port, key.block, WithoutFinalZeros(block)});
  for (const auto& [attribute, selector, refusal] : state.unread) {
    result.unread.push_back({Raw(attribute.management_class), Raw(attribute.id), selector,
                             refusal ? std::optional(Raw(*refusal)) : std::nullopt});
  }
  return result;
}

stored::End StoredEnd(const Snapshot& snapshot) {
  const PortRef origin = snapshot.topology.origin();
  stored::End end{
      snapshot.taken_at.time_since_epoch().count(), {origin.node, origin.port}, snapshot.held};
  for (const auto& [parts, reason] : snapshot.omissions) end.omissions.push_back({parts, reason});
  return end;
}

}  // namespace

void WriteSnapshot(const Snapshot& snapshot, absl::FunctionRef<void(ByteView)> write) {
  std::vector<uint8_t> bytes(stored::kSnapshotMagic.begin(), stored::kSnapshotMagic.end());
  Encoder(bytes).Put(stored::kSnapshotVersion);
  const auto put = [&]<typename Body>(const Body& body) {
    AppendSized(bytes, stored::BlockHeader{.type = Body::kType}, body);
    write(bytes);
    bytes.clear();
  };
  const SubnetMap& map = snapshot.topology.map();
  std::map<NodeIndex, std::vector<stored::Gap>> gaps;
  for (const SubnetGap& gap : map.gaps)
    gaps[gap.port.node].push_back(
        {Raw(gap.kind), gap.port.port, gap.detail, Raw(gap.far_guid), gap.far_port});
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    stored::Node node = StoredNode(map.nodes[index], snapshot.nodes[index]);
    if (gaps.contains(index)) node.gaps = std::move(gaps[index]);
    put(node);
  }
  for (const auto& [port, info] : snapshot.managers)
    put(stored::Manager{{port.node, port.port}, WithoutFinalZeros(info.bytes)});
  for (const McMemberRecord& group : snapshot.groups)
    put(stored::Group{WithoutFinalZeros(group.bytes)});
  for (const ServiceRecord& service : snapshot.services)
    put(stored::Service{WithoutFinalZeros(service.bytes)});
  put(StoredEnd(snapshot));
}

}  // namespace madrigal::internal
