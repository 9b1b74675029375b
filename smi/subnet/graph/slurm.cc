#include "madrigal/smi/subnet/graph/slurm.h"

#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/graph/tiers.h"

namespace madrigal::internal {
namespace {

// Anything else means something to Slurm's parser.
bool IsPlainName(std::string_view name) {
  const auto is_alphanumeric = [](char character) {
    return absl::ascii_isalnum(static_cast<uint8_t>(character));
  };
  return !name.empty() && is_alphanumeric(name[0]) &&
         std::ranges::all_of(name, [&](char character) {
           return is_alphanumeric(character) || character == '-' || character == '_' ||
                  character == '.';
         });
}

// An adapter has its maker's description until its host has started.
std::optional<std::string> HostNameOf(const SubnetNode& node) {
  const std::vector<std::string_view> words = Words(node.description);
  if (node.type != NodeType::kCa || words.empty() || !IsPlainName(words[0]) ||
      node.description.find("Mellanox Technologies") != std::string::npos ||
      words[0].starts_with("HCA-") || words[0].starts_with("localhost")) {
    return std::nullopt;
  }
  return std::string(words[0]);
}

// "node[001-018,020],login".
std::string HostList(const std::set<std::string>& names) {
  constexpr size_t kDigitsMax = 9;
  std::map<std::pair<std::string, size_t /*digits*/>, std::vector<uint64_t>> families;
  for (const std::string& name : names) {
    size_t digits = name.size() - (name.find_last_not_of("0123456789") + 1);
    if (digits > kDigitsMax || digits == name.size()) digits = 0;
    const size_t stem = name.size() - digits;
    families[{name.substr(0, stem), digits}].push_back(ParseNumber(name.substr(stem)).value_or(0));
  }
  std::vector<std::string> parts;
  for (const auto& [family, numbers] : families) {
    const auto& [stem, digits] = family;
    std::vector<std::string> ranges;
    for (size_t first = 0, last = 0; digits > 0 && first < numbers.size(); first = last + 1) {
      for (last = first; last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1;)
        ++last;
      ranges.push_back(fmt::format("{:0{}}", numbers[first], digits));
      if (last > first) ranges.back() += fmt::format("-{:0{}}", numbers[last], digits);
    }
    parts.push_back(numbers.size() > 1 ? fmt::format("{}[{}]", stem, Join(ranges, ","))
                                       : stem + Join(ranges, ""));
  }
  return Join(parts, ",");
}

std::map<NodeIndex, std::string> NameSwitches(const SubnetMap& map,
                                              const std::vector<TieredSwitch>& switches) {
  std::map<std::string_view, int> uses;
  for (const TieredSwitch& entry : switches) ++uses[map.nodes[entry.node].description];
  std::map<NodeIndex, std::string> names;
  for (const TieredSwitch& entry : switches) {
    const std::string& description = map.nodes[entry.node].description;
    const bool serves = IsPlainName(description) && uses[description] == 1 &&
                        !description.starts_with("switch-") && !description.ends_with("-hosts");
    names[entry.node] =
        serves ? description : fmt::format("switch-{:016x}", Raw(map.nodes[entry.node].guid));
  }
  return names;
}

}  // namespace

SlurmTopology WriteSlurmTopology(const SubnetMap& map) {
  std::vector<TieredSwitch> switches = SortIntoTiers(map);
  std::ranges::stable_sort(switches, {}, &TieredSwitch::tier);
  std::map<NodeIndex, std::string> names = NameSwitches(map, switches);
  SlurmTopology result{.text = "# For TopologyPlugin=topology/tree.\n"};
  std::set<std::string> listed_hosts;
  std::map<NodeIndex, uint32_t> listed_tiers;
  for (const TieredSwitch& entry : switches) {
    std::set<std::string> hosts;
    for (const PortRef host : entry.hosts) {
      const std::optional<std::string> name = HostNameOf(map.nodes[host.node]);
      if (!name) result.unnamed_hosts.push_back(host.node);
      if (name && listed_hosts.insert(*name).second) hosts.insert(*name);
    }
    std::set<std::string> below;
    for (const SubnetPort& port : map.nodes[entry.node].ports) {
      const auto tier = listed_tiers.find(port.peer.node);
      if (tier != listed_tiers.end() && tier->second < entry.tier)
        below.insert(names[port.peer.node]);
    }
    if (hosts.empty() && below.empty()) continue;
    listed_tiers[entry.node] = entry.tier;
    const std::string& name = names[entry.node];
    // Slurm lets a switch have nodes or switches, but not both.
    const std::string leaf = below.empty() ? name : name + "-hosts";
    if (!hosts.empty())
      result.text += fmt::format("SwitchName={} Nodes={}\n", leaf, HostList(hosts));
    if (below.empty()) continue;
    if (!hosts.empty()) below.insert(leaf);
    result.text += fmt::format("SwitchName={} Switches={}\n", name, HostList(below));
  }
  return result;
}

}  // namespace madrigal::internal
