// Whether a name leads to each adapter.

#include <map>
#include <set>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

bool SaysLocalhost(const SubnetNode& node) {
  return Folded(node.description).starts_with("localhost");
}

bool IsUnnamed(const SubnetNode& node) {
  return IsFactoryDescription(node.description) || SaysLocalhost(node);
}

// One end port of each adapter that told its description.
std::vector<PortRef> AdaptersIn(const SubnetMap& map) {
  std::set<NodeIndex> passed;
  for (const SubnetGap& gap : map.gaps) {
    if (gap.kind == SubnetGap::Kind::kMissingAttribute) passed.insert(gap.port.node);
  }
  std::vector<PortRef> adapters;
  for (const PortRef ref : EndPortsOf(map)) {
    const SubnetNode& node = map.nodes[ref.node];
    if (node.type == NodeType::kCa && IsHost(node) && passed.insert(ref.node).second)
      adapters.push_back(ref);
  }
  return adapters;
}

std::vector<Case> PlacesOf(const Subject& subject, const std::vector<PortRef>& adapters) {
  std::map<NodeIndex, std::map<PortNumber, PortRef>> by_neighbor;
  std::vector<Case> cases;
  for (const PortRef ref : adapters) {
    if (const PortRef peer = subject.map.port(ref).peer) {
      by_neighbor[peer.node][peer.port] = ref;
    } else {
      cases.push_back({{ref}, subject.names.Of(ref)});
    }
  }
  for (const auto& [neighbor, by_port] : by_neighbor) {
    Case& each = cases.emplace_back();
    std::vector<std::string> numbers;
    for (const auto& [number, ref] : by_port) {
      numbers.push_back(std::to_string(number));
      each.ports.push_back(ref);
    }
    each.text = fmt::format("on {} {} {}", subject.names.Of(neighbor),
                            numbers.size() == 1 ? "port" : "ports", Join(numbers, ", "));
  }
  SortByText(cases);
  return cases;
}

// A list of ports makes a node of each port of a card, and their GUIDs are neighbours.
bool AreOneCard(const SubnetMap& map, PortRef one, PortRef other) {
  const SubnetNode& first = map.nodes[one.node];
  const SubnetNode& second = map.nodes[other.node];
  if (first.system_image_guid != Guid{} && first.system_image_guid == second.system_image_guid)
    return true;
  return one.port != other.port && Raw(first.guid) - one.port == Raw(second.guid) - other.port;
}

}  // namespace

void NoteUnnamedAdapters(const Subject& subject, CheckReport& report) {
  std::vector<PortRef> unnamed = AdaptersIn(subject.map);
  std::erase_if(unnamed, [&](PortRef ref) {
    return !IsUnnamed(subject.map.nodes[ref.node]) || !subject.scope.Includes(ref);
  });
  const auto localhost_count = static_cast<size_t>(std::ranges::count_if(
      unnamed, [&](PortRef ref) { return SaysLocalhost(subject.map.nodes[ref.node]); }));
  std::vector<std::string> parts;
  if (unnamed.size() > localhost_count)
    parts.push_back(Counted(unnamed.size() - localhost_count, "adapter has", "adapters have") +
                    " no host's name");
  if (localhost_count > 0)
    parts.push_back(Counted(localhost_count, "adapter says", "adapters say") + " localhost");
  AddNote(Finding::Kind::kUnnamed,
          Join(parts, ", and ") + "; rdma-ndd on a host names its adapters",
          PlacesOf(subject, unnamed), report);
}

void NoteSameNames(const Subject& subject, CheckReport& report) {
  const SubnetMap& map = subject.map;
  std::map<std::string, std::vector<PortRef>> by_name;
  for (const PortRef ref : AdaptersIn(map)) {
    if (!IsUnnamed(map.nodes[ref.node]))
      by_name[Folded(map.nodes[ref.node].description)].push_back(ref);
  }
  std::vector<Case> cases;
  for (const auto& [name, adapters] : by_name) {
    const PortRef first = adapters[0];
    const auto is_first = [&](PortRef ref) { return ref == first || AreOneCard(map, first, ref); };
    if (std::ranges::all_of(adapters, is_first) || !subject.scope.IncludesAny(adapters)) continue;
    std::vector<std::string> places;
    for (const PortRef ref : adapters)
      places.push_back(subject.names.Of(map.port(ref).peer ? map.port(ref).peer : ref));
    cases.push_back({adapters, fmt::format("{} is on {}", Quoted(map.nodes[first.node].description),
                                           SomeOf(std::move(places)))});
  }
  SortByText(cases);
  std::string text = Counted(cases.size(), "name belongs", "names belong") + " to several adapters";
  AddNote(Finding::Kind::kSameName, std::move(text), std::move(cases), report);
}

}  // namespace madrigal::internal
