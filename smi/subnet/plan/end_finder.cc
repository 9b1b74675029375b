#include "madrigal/smi/subnet/plan/end_finder.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {
namespace {

// More than a chassis has chips.
constexpr size_t kNodesOfNameMax = 128;

// The numbers of "21", "21.0", "port 21", "ib port 1", "p21" or "1/11/2". None if it is no such
// label.
std::vector<uint64_t> NumbersIn(std::string_view label) {
  for (const std::string_view prefix : {"ib port", "port", "p", "#"}) {
    if (label.starts_with(prefix)) label = Trim(label.substr(prefix.size()));
  }
  if (const size_t point = label.find_first_of(".,");
      point != std::string_view::npos &&
      label.find_first_not_of('0', point + 1) == std::string_view::npos)
    label = label.substr(0, point);
  std::vector<uint64_t> numbers;
  for (const std::string_view part : Split(label, '/')) {
    const std::optional<uint64_t> number = ParseNumber(Trim(part));
    if (!number || *number > UINT16_MAX) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

// A switch's own software puts its unit first, as in "1/21". Where each cage has two ports, as on
// Quantum-2 or on a split Quantum, its labels are "1/CAGE/PORT" or "CAGE/PORT". 0 if none fits.
uint64_t PortNumberOf(std::span<const uint64_t> numbers, const SubnetNode& node) {
  if (numbers.size() == 1) return numbers[0];
  const size_t outer_count = (node.ports.size() - 1) & ~size_t{1};  // An odd one is SHARP's.
  const bool has_twin_ports = outer_count == 64 || outer_count == 80;
  if (has_twin_ports && numbers.size() == 3 && numbers[0] == 1) numbers = numbers.subspan(1);
  if (numbers.size() != 2) return 0;
  if (!has_twin_ports) return numbers[0] == 1 ? numbers[1] : 0;
  return numbers[0] > 0 && (numbers[1] == 1 || numbers[1] == 2) ? numbers[0] * 2 + numbers[1] - 2
                                                                : 0;
}

// NVIDIA's "blade 16_port 2/20" is port 20 of the chip L16/U2. Gives the chip and the port.
std::optional<std::pair<std::string, std::string>> PlaceInChassis(std::string_view label) {
  if (!label.starts_with("blade")) return std::nullopt;
  const auto [blade_text, rest] = SplitOnce(label.substr(5), '_');
  const std::optional<uint64_t> blade = ParseNumber(Trim(blade_text));
  const std::vector<uint64_t> numbers = NumbersIn(rest);
  if (!blade || numbers.size() < 2) return std::nullopt;
  return std::pair(fmt::format("L{:02}/U{}", *blade, numbers[0]),
                   std::string(SplitOnce(rest, '/').second));
}

// "mlx5_0/2", "mlx5_0:2" and "mlx5_0 port 2" name a port too.
std::pair<std::string, std::string> SplitAdapterLabel(const std::string& label) {
  size_t at = Folded(label).rfind(" port");
  if (at == std::string::npos || Folded(label).size() != label.size())
    at = label.find_last_of("/:");
  if (at == std::string::npos || NumbersIn(Folded(label.substr(at + 1))).size() != 1)
    return {label, ""};
  return {label.substr(0, at), Folded(label.substr(at + 1))};
}

}  // namespace

const std::vector<NodeIndex>& EndFinder::NodesCalled(const std::string& name) {
  const auto [entry, is_new] = nodes_.try_emplace(name);
  if (is_new) entry->second = names_.nodes().NodesCalled(name);
  return entry->second;
}

bool EndFinder::AreAdapters(const std::vector<NodeIndex>& nodes) const {
  return nodes.empty() || !map_.nodes[nodes[0]].is_switch();
}

std::pair<std::string, std::string> EndFinder::NameAndLabelOf(const PlannedCable::End& end) {
  const std::string label = Folded(end.port);
  if (const auto place = PlaceInChassis(label))
    return {end.node + "/" + place->first, place->second};
  if (!AreAdapters(NodesCalled(end.node)) || label.empty()) return {end.node, label};
  // An adapter may be called "ib0" or "1", so the name is tried before the number.
  if (!NodesCalled(end.node + " " + end.port).empty()) return {end.node + " " + end.port, ""};
  if (!NumbersIn(label).empty()) return {end.node, label};
  auto [adapter, number] = SplitAdapterLabel(end.port);
  const std::string host = Folded(end.node);
  if (Folded(adapter).starts_with(host + " ") || Folded(adapter) == host) return {adapter, number};
  if (host.ends_with(" " + Folded(adapter))) return {end.node, number};
  return {end.node + " " + adapter, number};
}

std::vector<PortRef> EndFinder::PortsLabelled(const std::vector<NodeIndex>& nodes,
                                              std::string_view label) const {
  const std::vector<uint64_t> numbers = NumbersIn(label);
  std::vector<PortRef> ports;
  for (const NodeIndex index : nodes) {
    const SubnetNode& node = map_.nodes[index];
    const uint64_t wanted = PortNumberOf(numbers, node);
    for (size_t number = 1; number < node.ports.size(); ++number) {
      if (label.empty() || number == wanted)
        ports.push_back({index, static_cast<PortNumber>(number)});
    }
  }
  return ports;
}

FoundEnd EndFinder::Find(const PlannedCable::End& end) {
  if (end.node.empty()) return {.text = "nothing", .problem = "a node's name is missing"};
  const auto [name, label] = NameAndLabelOf(end);
  const std::vector<uint64_t> numbers = NumbersIn(label);
  FoundEnd found{.text = Quoted(name)};
  if (!label.empty())
    found.text += " port " + (numbers.size() == 1 ? std::to_string(numbers[0]) : Quoted(end.port));
  const std::vector<NodeIndex>& nodes = NodesCalled(name);
  if (nodes.empty()) {
    found.absent_name = name;
    found.problem = "no node is called " + Quoted(name);
  } else if (nodes.size() > kNodesOfNameMax) {
    found.problem = fmt::format("{} fits {} nodes", Quoted(name), nodes.size());
  } else {
    const auto [entry, is_new] = ports_.try_emplace({name, label});
    if (is_new) entry->second = PortsLabelled(nodes, label);
    found.ports = entry->second;
    if (found.ports.empty())
      found.problem = fmt::format("{} has no port {}", Quoted(name), Quoted(end.port));
  }
  if (found.port()) found.text = names_.Of(found.port());
  return found;
}

}  // namespace madrigal::internal
