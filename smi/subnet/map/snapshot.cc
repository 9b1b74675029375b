#include "madrigal/smi/subnet/map/snapshot.h"

#include <set>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

std::string NamesOfUnread(const NodeSnapshot& node) {
  std::set<std::string> names;
  for (const Unread& unread : node.unread) {
    if (unread.is_unsupported()) continue;
    const bool is_whole_agent = unread.attribute.id == ClassPortInfo::kId;
    names.emplace(is_whole_agent ? "counters" : AttributeName(unread.attribute));
  }
  return Join({names.begin(), names.end()}, ", ");
}

}  // namespace

void Snapshot::MatchTopology() {
  nodes.resize(topology.nodes().size());
  for (NodeIndex index = 0; index < nodes.size(); ++index)
    nodes[index].ports.resize(topology.nodes()[index].ports.size());
}

std::vector<std::string> DescribeUnread(const Snapshot& snapshot) {
  const SubnetMap& map = snapshot.topology.map();
  std::vector<std::string> sentences;
  sentences.reserve(snapshot.omissions.size() + map.gaps.size());
  for (const auto& [parts, reason] : snapshot.omissions) {
    sentences.push_back(fmt::format("the {} could not be read{}{}", DescribeParts(parts),
                                    reason.empty() ? "" : ": ", Escaped(reason)));
  }
  for (const SubnetGap& gap : map.gaps) sentences.push_back(DescribeGap(map, gap));
  for (NodeIndex index = 0; index < snapshot.nodes.size(); ++index) {
    if (const std::string names = NamesOfUnread(snapshot.nodes[index]); !names.empty())
      sentences.push_back(
          fmt::format("{} did not give all of its {}", DescribeNode(map.nodes[index]), names));
  }
  return sentences;
}

}  // namespace madrigal::internal
