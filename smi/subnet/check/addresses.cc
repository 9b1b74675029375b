// Who is there, and whether each has an address to itself.

#include <map>

#include <absl/container/flat_hash_map.h>

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

using Kind = Finding::Kind;

std::string LidsOf(const SubnetPort& port) {
  if (port.lmc == 0) return fmt::format("LID {}", Raw(port.lid));
  return fmt::format("LIDs {} to {}", Raw(port.lid), Raw(port.lid) + (1 << port.lmc) - 1);
}

// A file can name two nodes differently and still give them one GUID.
void CheckNodeGuids(const SubnetMap& map, Findings& findings) {
  absl::flat_hash_map<Guid, PortRef> owners;
  for (const PortRef ref : EndPortsOf(map)) {
    const Guid guid = map.nodes[ref.node].guid;
    if (const PortRef owner = owners.emplace(guid, ref).first->second; owner.node != ref.node) {
      findings.push_back({.kind = Kind::kDuplicateGuid,
                          .ports = {owner, ref},
                          .text = "two nodes have the GUID " + ToString(guid)});
    }
  }
}

}  // namespace

void CheckGaps(const SubnetMap& map, Findings& findings) {
  std::map<NodeIndex, std::vector<const SubnetGap*>> missing;
  absl::flat_hash_map<Guid, NodeIndex> by_guid;
  for (NodeIndex index = 0; index < map.nodes.size(); ++index)
    by_guid.emplace(map.nodes[index].guid, index);
  for (const SubnetGap& gap : map.gaps) {
    if (gap.kind == SubnetGap::Kind::kMissingAttribute) {
      missing[gap.port.node].push_back(&gap);
      continue;
    }
    const bool is_twin = gap.kind == SubnetGap::Kind::kDuplicateGuid;
    Finding finding{.kind = is_twin ? Kind::kDuplicateGuid : Kind::kNoAnswer,
                    .ports = {gap.port},
                    .text = DescribeGap(map, gap)};
    if (const auto original = by_guid.find(gap.far_guid); is_twin && original != by_guid.end()) {
      const SubnetNode& node = map.nodes[original->second];
      const bool has_port = !node.is_switch() && gap.far_port < node.ports.size();
      finding.ports.push_back({original->second, has_port ? gap.far_port : PortNumber{0}});
    }
    findings.push_back(std::move(finding));
  }
  for (const auto& [index, gaps] : missing) {
    const std::string more = gaps.size() > 1 ? fmt::format(", nor {} more", gaps.size() - 1) : "";
    findings.push_back({.kind = Kind::kNoAnswer,
                        .ports = {gaps[0]->port},
                        .text = DescribeGap(map, *gaps[0]) + more});
  }
}

void CheckGuids(const SubnetMap& map, Findings& findings) {
  CheckNodeGuids(map, findings);
  absl::flat_hash_map<Guid, PortRef> owners;
  for (const PortRef ref : EndPortsOf(map)) {
    const Guid guid = map.port(ref).guid;
    const PortRef owner = owners.emplace(guid, ref).first->second;
    const bool is_reported =
        owner.node != ref.node && map.nodes[owner.node].guid == map.nodes[ref.node].guid;
    if (!AreOneEndPort(map, owner, ref) && !is_reported) {
      findings.push_back({.kind = Kind::kDuplicateGuid,
                          .ports = {owner, ref},
                          .text = "two ports have the GUID " + ToString(guid)});
    }
  }
}

// An ibsim file or a fabric that no manager has seen has few LIDs or none, which is said otherwise.
void CheckEachHasLid(const SubnetMap& map, Findings& findings) {
  const bool most_have = MostHaveLids(map);
  for (const PortRef ref : EndPortsOf(map)) {
    const SubnetPort& port = map.port(ref);
    const bool is_known = port.info || !map.nodes[ref.node].path;
    const bool is_due =
        port.info && ref.port != 0 ? StateOf(port) == PortState::kActive : most_have;
    if (IsUnicast(port.lid) || !is_known || !is_due) continue;
    findings.push_back({.kind = Kind::kNoLid,
                        .ports = {ref},
                        .text = fmt::format("the {} no LID, so no packet can be addressed to it",
                                            ref.port == 0 ? "switch has" : "port has a link but")});
  }
}

bool MostHaveLids(const SubnetMap& map) {
  const std::vector<PortRef> ports = EndPortsOf(map);
  const auto count =
      std::ranges::count_if(ports, [&](PortRef ref) { return IsUnicast(map.port(ref).lid); });
  return static_cast<size_t>(count) * 2 > ports.size();
}

void CheckLids(const SubnetMap& map, Findings& findings) {
  std::vector<PortRef> owners(Raw(kFirstMulticastLid));
  for (const PortRef ref : EndPortsOf(map)) {
    const SubnetPort& port = map.port(ref);
    if (!IsUnicast(port.lid)) continue;
    const size_t count = std::min(size_t{1} << port.lmc, owners.size() - Raw(port.lid));
    const std::span<PortRef> range = std::span(owners).subspan(Raw(port.lid), count);
    const auto taken = std::ranges::find_if(
        range, [&](PortRef owner) { return owner && !AreOneEndPort(map, owner, ref); });
    if (taken != range.end()) {
      const std::string first = LidsOf(map.port(*taken));
      const std::string second = LidsOf(port);
      findings.push_back(
          {.kind = Kind::kDuplicateLid,
           .ports = {*taken, ref},
           .text = first == second ? "two ports have " + first
                                   : fmt::format("one port has {} and another {}", first, second)});
    }
    std::ranges::replace(range, PortRef(), ref);
  }
}

}  // namespace madrigal::internal
