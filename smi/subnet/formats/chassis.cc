#include "madrigal/smi/subnet/formats/chassis.h"

#include <map>

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/internal/general_info.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {
namespace {

constexpr uint32_t kTopspinVendor = 0x5AD;
constexpr uint32_t kSilverStormVendor = 0x66A;
constexpr uint32_t kVoltaireVendor = 0x8F1;
constexpr uint16_t kInfiniScale4 = 0xBD36;
constexpr size_t kExternalPortsOfALine = 18;

// 0 for a node that cannot be in a chassis.
Guid ChassisGuidOf(const SubnetNode& node) {
  // The stock tool groups these only by a director's inner cabling.
  if (node.vendor_id == kVoltaireVendor) return Guid{0};
  // These makers put the slot into one byte of the GUID.
  if (node.vendor_id == kTopspinVendor || node.vendor_id == kSilverStormVendor)
    return Guid{Raw(node.system_image_guid) & ~uint64_t{0xFF00'0000}};
  return node.system_image_guid;
}

}  // namespace

std::optional<ChassisSlot> SlotOf(const SubnetNode& node) {
  if (!node.is_switch() || node.vendor_id != kMellanoxVendorId || node.device_id != kInfiniScale4)
    return std::nullopt;
  const std::optional<ManagedName> name = ManagedNameIn(node.description);
  if (!name) return std::nullopt;
  const auto [board, unit] = SplitOnce(name->place, '/');  // "L01/U1", or "L01:TYPE/U1".
  const bool is_line = board.starts_with('L');
  if ((!is_line && !board.starts_with('S')) || !unit.starts_with('U')) return std::nullopt;
  const std::optional<uint64_t> number = ParseNumber(SplitOnce(board.substr(1), ':').first);
  const std::optional<uint64_t> chip = ParseNumber(unit.substr(1));
  if (!number || !chip) return std::nullopt;
  return ChassisSlot{is_line ? ChassisSlot::Kind::kLine : ChassisSlot::Kind::kSpine, *number, *chip,
                     CleanDescription(std::string(name->model))};
}

bool IsExternalPort(const SubnetNode& node, size_t port) {
  const std::optional<ChassisSlot> slot = SlotOf(node);
  return slot && slot->kind == ChassisSlot::Kind::kLine && port <= kExternalPortsOfALine;
}

std::vector<Chassis> ChassisOf(const SubnetMap& map) {
  std::map<Guid, std::vector<NodeIndex>> sharing;
  for (NodeIndex index = 0; index < map.nodes.size(); ++index)
    sharing[ChassisGuidOf(map.nodes[index])].push_back(index);
  std::vector<Chassis> all;
  for (auto& [guid, nodes] : sharing) {
    if (guid != Guid{0} && nodes.size() > 1) all.push_back({guid, std::move(nodes)});
  }
  return all;
}

}  // namespace madrigal::internal
