#include "madrigal/tools/cli/survey/probe_list.h"

#include <deque>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::cli {

using namespace internal;

namespace {

struct ListedProbe {
  PortRef arrival;
  std::string path;
};

std::string_view ProbedTypeName(const SubnetNode& node) {
  if (node.is_switch()) return "Switch";
  return node.type == NodeType::kRouter ? "Router" : "Channel Adapter";
}

// The stock tool prints a line before it has asked for the LID, or for a new node's description.
std::string ProbeLine(const SubnetMap& map, const ListedProbe& probe, bool is_new) {
  const SubnetNode& node = map.nodes[probe.arrival.node];
  const SubnetPort unread;
  const SubnetPort& port = node.is_switch() && !is_new ? node.ports[0] : unread;
  return fmt::format(
      "DR path slid 0; dlid 0; {} -> {} {} {{{:016x}}} portnum {} lid {}-{} \"{}\"\n", probe.path,
      is_new ? "new" : "known", ProbedTypeName(node), Raw(node.guid),
      node.is_switch() ? 0 : probe.arrival.port, Raw(port.lid), Raw(port.lid) + (1 << port.lmc) - 1,
      is_new ? "" : CleanDescription(node.description));
}

// A switch is left by every port but the one it was entered by, and the local adapter by its own.
bool GoesOnBy(const SubnetMap& map, PortRef arrival, size_t port) {
  if (map.nodes[arrival.node].is_switch()) return port != arrival.port;
  return arrival == map.origin && port == arrival.port;
}

}  // namespace

std::string WriteProbeList(const SubnetMap& map) {
  std::string text;
  std::vector<bool> seen(map.nodes.size());
  for (std::deque<ListedProbe> probes{{map.origin, "0"}}; !probes.empty(); probes.pop_front()) {
    const ListedProbe& probe = probes.front();
    text += ProbeLine(map, probe, !seen[probe.arrival.node]);
    if (seen[probe.arrival.node]) continue;
    seen[probe.arrival.node] = true;
    const std::vector<SubnetPort>& ports = map.nodes[probe.arrival.node].ports;
    for (size_t number = 1; number < ports.size(); ++number) {
      if (ports[number].peer && GoesOnBy(map, probe.arrival, number))
        probes.push_back({ports[number].peer, fmt::format("{},{}", probe.path, number)});
    }
  }
  return text;
}

}  // namespace madrigal::cli
