// The agent's handlers for the attributes that come in blocks.

#include "madrigal/smi/agent/request.h"

namespace madrigal::internal {
namespace {

MadStatus ServeBlock(const SmaRequest& request, const BlockKey& key) {
  if (request.is_set) std::ranges::copy(request.data, request.node.changed_blocks[key].begin());
  return request.Answer(request.node.ReadBlock(key));
}

// An adapter ignores the port in a table's modifier.
std::optional<PortNumber> TablePort(const SmaRequest& request, uint32_t number) {
  return request.NamedPort(request.node.is_switch() ? number : 0);
}

}  // namespace

MadStatus ServeGuidInfo(const SmaRequest& request) {
  const PortNumber number = request.node.EndPortNumber(request.arrival_port);
  const PortData& port = request.node.ports[number];
  if (request.modifier * GuidInfo::kEntryCount >= port.info.Get(PortInfo::kGuidCap)) {
    return MadStatus::kBadValue;
  }
  if (request.modifier == 0) WriteBits(request.data, 0, 64, Raw(port.guid));  // It is read-only.
  return ServeBlock(request, {GuidInfo::kId, number, request.modifier});
}

MadStatus ServePKeyTable(const SmaRequest& request) {
  const NodeState& node = request.node;
  const std::optional<PortNumber> port = TablePort(request, request.modifier >> 16);
  const uint32_t block = request.modifier & 0xFFFF;
  if (!port) return MadStatus::kBadValue;
  if (block * PKeyTable::kEntryCount >= node.PKeyCapacityOf(*port)) return MadStatus::kBadValue;
  return ServeBlock(request, {PKeyTable::kId, *port, block});
}

MadStatus ServeSlToVlTable(const SmaRequest& request) {
  const std::optional<PortNumber> input = TablePort(request, request.modifier >> 8);
  const std::optional<PortNumber> output = TablePort(request, request.modifier & 0xFF);
  if (!input || !output) return MadStatus::kBadValue;
  std::ranges::fill(request.data.subspan(SlToVlTable::kSize), 0);
  return ServeBlock(request, {SlToVlTable::kId, *output, *input});
}

MadStatus ServeVlArbitrationTable(const SmaRequest& request) {
  const std::optional<PortNumber> port = TablePort(request, request.modifier & 0xFFFF);
  const uint32_t block = request.modifier >> 16;
  if (!port) return MadStatus::kBadValue;
  const std::vector<uint32_t> blocks = ArbitrationBlocksOf(request.node.ports[*port].info);
  if (std::ranges::find(blocks, block) == blocks.end()) return MadStatus::kBadValue;
  return ServeBlock(request, {VlArbitrationTable::kId, *port, block});
}

MadStatus ServeLinearForwardingTable(const SmaRequest& request) {
  if (!request.node.is_switch()) return MadStatus::kBadAttribute;
  const size_t first = request.modifier * LinearForwardingTable::kEntryCount;
  if (first >= request.node.switch_info.Get(SwitchInfo::kLinearFdbCap)) return MadStatus::kBadValue;
  std::vector<PortNumber>& table = request.node.linear_forwarding;
  if (request.is_set) {
    table.resize(std::max(table.size(), first + request.data.size()),
                 LinearForwardingTable::kNoRoute);
    std::ranges::copy(request.data, &table[first]);
  }
  for (size_t index = 0; index < request.data.size(); ++index) {
    request.data[index] =
        first + index < table.size() ? table[first + index] : LinearForwardingTable::kNoRoute;
  }
  return MadStatus::kOk;
}

MadStatus ServeMulticastForwardingTable(const SmaRequest& request) {
  if (!request.node.is_switch()) return MadStatus::kBadAttribute;
  const auto position = static_cast<PortNumber>(request.modifier >> 28);
  const uint32_t block = request.modifier & 0x1FF;
  if (position * 16 > request.node.port_count() ||
      block * MulticastForwardingTable::kEntryCount >=
          request.node.switch_info.Get(SwitchInfo::kMulticastFdbCap)) {
    return MadStatus::kBadValue;
  }
  return ServeBlock(request, {MulticastForwardingTable::kId, position, block});
}

MadStatus ServeLedInfo(const SmaRequest& request) { return ServeBlock(request, {LedInfo::kId}); }

}  // namespace madrigal::internal
