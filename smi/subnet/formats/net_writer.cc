#include "madrigal/smi/subnet/formats/net_writer.h"

#include <set>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/formats/chassis.h"
#include "madrigal/smi/subnet/formats/gap_line.h"

namespace madrigal::internal {
namespace {

// What each format calls a type of node.
struct TypeWords {
  NodeType type;
  char id_letter;
  std::string_view header;
  std::string_view guid_setting;
  std::string_view in_node_list;
  std::string_view in_port_list;
};

constexpr std::array<TypeWords, 3> kTypes{{
    {NodeType::kSwitch, 'S', "Switch", "switchguid", "Switch", "SW"},
    {NodeType::kCa, 'H', "Ca", "caguid", "Ca", "CA"},
    {NodeType::kRouter, 'R', "Rt", "rtguid", "Router", "RT"},
}};

// A type that the specification does not know is written as an adapter, so that the file loads.
const TypeWords& WordsFor(const SubnetNode& node) {
  const auto* words = std::ranges::find(kTypes, node.type, &TypeWords::type);
  return words != kTypes.end() ? *words : kTypes[1];
}

std::string RateText(const SubnetPort& port, std::string_view separator) {
  if (!port.rate) return fmt::format("??{}???", separator);
  return fmt::format("{}x{}{}", Raw(port.rate->width), separator, ToString(port.rate->speed));
}

enum class ChassisSection : uint8_t { kSpines, kLines, kSwitches, kAdapters };

constexpr std::pair<ChassisSection, std::string_view> kChassisSections[] = {
    {ChassisSection::kSpines, "Spine Nodes"},
    {ChassisSection::kLines, "Line Nodes"},
    {ChassisSection::kSwitches, "Chassis Switches"},
    {ChassisSection::kAdapters, "Chassis CAs"}};

// The stock tool leaves a chassis's routers out. Here they go with the adapters, so that the file
// loads.
ChassisSection SectionOf(const SubnetNode& node) {
  if (!node.is_switch()) return ChassisSection::kAdapters;
  const std::optional<ChassisSlot> slot = SlotOf(node);
  if (!slot) return ChassisSection::kSwitches;
  return slot->kind == ChassisSlot::Kind::kLine ? ChassisSection::kLines : ChassisSection::kSpines;
}

std::string SlotText(const SubnetNode& node) {
  const std::optional<ChassisSlot> slot = SlotOf(node);
  if (!slot) return "";
  return fmt::format("{} {} {} Chip {}", slot->model,
                     slot->kind == ChassisSlot::Kind::kLine ? "Line" : "Spine", slot->number,
                     slot->chip);
}

class NetWriter {
 public:
  NetWriter(const SubnetMap& map, const NetFileOptions& options) : map_(map), options_(options) {
    absl::flat_hash_map<Guid, int> uses;
    for (const SubnetNode& node : map.nodes) {
      ids_.push_back(fmt::format("{}-{:016x}", WordsFor(node).id_letter, Raw(node.guid)));
      // A map that was loaded can have a GUID twice, but no file can have an id twice.
      if (const int use = ++uses[node.guid]; use > 1) ids_.back() += fmt::format("-{}", use);
      names_.push_back(ShownName(options.names, node.guid, node.description));
    }
  }

  std::string Write() && {
    WriteHeader();
    if (options_.by_chassis) {
      size_t number = 0;
      for (const Chassis& chassis : ChassisOf(map_)) WriteChassis(chassis, ++number);
      text_ += "\nNon-Chassis Nodes\n";
    }
    for (const TypeWords& words : kTypes) {
      for (NodeIndex index = 0; index < map_.nodes.size(); ++index) {
        if (&WordsFor(map_.nodes[index]) == &words && !chassis_numbers_.contains(index))
          WriteNode(index);
      }
    }
    return std::move(text_);
  }

 private:
  template <typename... Values>
  void Add(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format(format, std::forward<Values>(values)...);
  }

  void WriteHeader() {
    Add("#\n# Topology file: generated on {}\n#\n{}", options_.time, options_.more_header);
    if (map_.origin) {
      Add("# Initiated from node {:016x} port {:016x}\n", Raw(map_.nodes[map_.origin.node].guid),
          Raw(map_.end_port(map_.origin).guid));
    }
    for (const SubnetGap& gap : map_.gaps) text_ += FormatGapLine({ids_[gap.port.node], gap});
  }

  void WriteChassis(const Chassis& chassis, size_t number) {
    std::set<std::tuple<ChassisSection, uint64_t, NodeIndex>> places;
    for (const NodeIndex index : chassis.nodes) {
      chassis_numbers_[index] = number;
      const SubnetNode& node = map_.nodes[index];
      places.emplace(SectionOf(node), SlotOf(node).value_or(ChassisSlot()).number, index);
    }
    Add("\nChassis {} (guid {:#x})\n", number, Raw(chassis.guid));
    for (const auto& [section, title] : kChassisSections) {
      Add("\n# {}", title);
      for (const auto& [its_section, slot, index] : places) {
        if (its_section == section) WriteNode(index);
      }
    }
  }

  void WriteSettings(NodeIndex index) {
    const SubnetNode& node = map_.nodes[index];
    const auto chassis = chassis_numbers_.find(index);
    const bool is_in_chassis = chassis != chassis_numbers_.end();
    Add("\nvendid={:#x}\ndevid={:#x}\n", node.vendor_id, node.device_id);
    if (node.system_image_guid != Guid{0}) {
      Add("sysimgguid={:#x}{}\n", Raw(node.system_image_guid),
          is_in_chassis ? fmt::format("\t\t# Chassis {}", chassis->second) : "");
    }
    Add("{}={:#x}", WordsFor(node).guid_setting, Raw(node.guid));
    if (!node.is_switch()) return;
    Add("({:x})", Raw(node.ports[0].guid));
    if (options_.by_chassis) Add("\t# {}", is_in_chassis ? SlotText(node) : "");
  }

  std::string ExternalLabel(const SubnetNode& node, size_t port) const {
    return options_.by_chassis && IsExternalPort(node, port) ? fmt::format("[ext {}]", port) : "";
  }

  void WriteNode(NodeIndex index) {
    const SubnetNode& node = map_.nodes[index];
    const TypeWords& words = WordsFor(node);
    WriteSettings(index);
    // The stock tool leaves the name map out of an adapter's own line.
    Add("\n{}\t{} \"{}\"\t\t# \"{}\"", words.header, node.ports.size() - 1, ids_[index],
        node.is_switch() ? names_[index] : CleanDescription(node.description));
    if (node.is_switch()) {
      Add(" {} port 0 lid {} lmc {}", node.enhanced_port0 ? "enhanced" : "base",
          Raw(node.ports[0].lid), node.ports[0].lmc);
    }
    text_ += '\n';
    for (size_t number = 1; number < node.ports.size(); ++number) {
      if (node.ports[number].peer) WritePort(node, number);
    }
  }

  void WritePort(const SubnetNode& node, size_t number) {
    const SubnetPort& port = node.ports[number];
    const SubnetPort& far = map_.end_port(port.peer);
    Add("[{}]{}", number, ExternalLabel(node, number));
    if (!node.is_switch()) Add("({:x}) ", Raw(port.guid));
    Add("\t\"{}\"[{}]{}", ids_[port.peer.node], port.peer.port,
        ExternalLabel(map_.nodes[port.peer.node], port.peer.port));
    if (!map_.nodes[port.peer.node].is_switch())
      Add("{}({:x}) ", node.is_switch() ? "" : " ", Raw(far.guid));
    text_ += "\t\t# ";
    if (!node.is_switch()) Add("lid {} lmc {} ", Raw(port.lid), port.lmc);
    Add("\"{}\" lid {} {}", names_[port.peer.node], Raw(far.lid), RateText(port, ""));
    if (options_.port_details && port.info) {
      Add(" s={} w={} v={}", port.info->Get(PortInfo::kLinkSpeedActive),
          port.info->Get(PortInfo::kLinkWidthActive), port.info->Get(PortInfo::kVlCap));
    }
    text_ += '\n';
  }

  const SubnetMap& map_;
  const NetFileOptions& options_;
  std::vector<std::string> ids_;
  std::vector<std::string> names_;
  absl::flat_hash_map<NodeIndex, size_t> chassis_numbers_;
  std::string text_;
};

std::string PortColumns(const SubnetMap& map, PortRef ref) {
  const SubnetPort& end_port = map.end_port(ref);
  return fmt::format("{} {:5} {:2} {:#018x}", WordsFor(map.nodes[ref.node]).in_port_list,
                     Raw(end_port.lid), ref.port, Raw(end_port.guid));
}

std::string PortListLine(const SubnetMap& map, const NameMap& names, PortRef ref) {
  const auto name_at = [&](PortRef end) {
    return ShownName(names, map.nodes[end.node].guid, map.nodes[end.node].description);
  };
  SubnetPort port = map.port(ref);
  // The stock tool also shows what the fields of a port with no link happen to hold.
  if (!port.rate && port.info && !port.peer)
    port.rate = ActiveRate(*port.info, map.end_port(ref).info.value_or(PortInfo()));
  const std::string near = fmt::format("{} {}", PortColumns(map, ref), RateText(port, " "));
  if (!port.peer) return fmt::format("{}{:36}'{}'\n", near, "", name_at(ref));
  return fmt::format("{} - {} ( '{}' - '{}' )\n", near, PortColumns(map, port.peer), name_at(ref),
                     name_at(port.peer));
}

}  // namespace

std::string WriteNetFile(const SubnetMap& map, const NetFileOptions& options) {
  return NetWriter(map, options).Write();
}

std::string WritePortList(const SubnetMap& map, const NameMap& names) {
  std::string text;
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    const std::vector<SubnetPort>& ports = map.nodes[index].ports;
    for (auto number = static_cast<PortNumber>(ports.size() - 1); number > 0; --number) {
      if (ports[number].info || ports[number].peer)
        text += PortListLine(map, names, {index, number});
    }
  }
  return text;
}

std::string WriteNodeList(const SubnetMap& map, const NameMap& names, NodeType type) {
  std::string text;
  for (const SubnetNode& node : map.nodes) {
    if (node.type != type) continue;
    text +=
        fmt::format("{}\t : {:#018x} ports {} devid {:#x} vendid {:#x} \"{}\"\n",
                    WordsFor(node).in_node_list, Raw(node.guid), node.ports.size() - 1,
                    node.device_id, node.vendor_id, ShownName(names, node.guid, node.description));
  }
  return text;
}

}  // namespace madrigal::internal
