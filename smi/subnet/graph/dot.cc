#include "madrigal/smi/subnet/graph/dot.h"

#include <cmath>
#include <map>
#include <set>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/graph/blocks.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

// Past this many, faults only colour their switches.
constexpr size_t kFaultsDrawnMax = 60;
constexpr size_t kRowsInColumnMin = 16;
constexpr std::string_view kFaultInk = "#c62828";
constexpr std::string_view kFaultPaper = "#ffcdd2";

// Graphviz reads \N and its like even in an HTML label, and rejects an element with no text.
std::string Label(std::string_view text) {
  return Trim(text).empty() ? "&#160;" : absl::StrReplaceAll(Html(text), {{"\\", "\\\\"}});
}

// "MF0;leaf01:MQM8700/U1" is what a managed switch calls itself.
std::string ShortName(const SubnetNode& node) {
  std::string_view name = Trim(node.description);
  if (name.starts_with("MF0;") && name.ends_with("/U1"))
    name = SplitOnce(name.substr(4), ':').first;
  const bool is_factory_name = name.ends_with("Mellanox Technologies");
  return name.empty() || is_factory_name ? ToString(node.guid)
                                         : CleanDescription(std::string(name));
}

class Drawing {
 public:
  Drawing(const SubnetMap& map, const std::vector<Finding>& findings)
      : map_(map), switches_(SortIntoTiers(map)), blocks_(GroupIntoBlocks(map, switches_)) {
    for (size_t block = 0; block < blocks_.size(); ++block) {
      for (const TieredSwitch* entry : blocks_[block]) block_of_[entry->node] = block;
    }
    for (const Finding& finding : findings) {
      for (const PortRef ref : finding.ports) NoteFault(ref, finding.kind);
    }
  }

  std::string Draw() && {
    DrawHeading();
    std::map<uint32_t, std::string> rows;
    for (size_t block = 0; block < blocks_.size(); ++block) {
      DrawBlock(block);
      rows[blocks_[block][0]->tier] += fmt::format(" b{};", block);
    }
    for (const auto& [tier, members] : rows) Add("  {{ rank=same;{} }}\n", members);
    DrawCables();
    for (const auto& [ref, kind] : drawn_faults_) DrawFault(ref, kind);
    if (switches_.empty()) {
      for (NodeIndex index = 0; index < map_.nodes.size(); ++index) DrawHost(index);
    }
    return std::move(text_) + "}\n";
  }

 private:
  template <typename... Values>
  void Add(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format(format, std::forward<Values>(values)...);
  }

  // Switches in higher tiers come first, and hosts last.
  int64_t HeightOf(NodeIndex node) const {
    const auto block = block_of_.find(node);
    return block != block_of_.end() ? int64_t{blocks_[block->second][0]->tier} : -1;
  }

  PortRef UpperEndOf(PortRef ref) const {
    const PortRef peer = map_.port(ref).peer;
    return peer && std::pair(HeightOf(peer.node), peer) > std::pair(HeightOf(ref.node), ref) ? peer
                                                                                             : ref;
  }

  void NoteFault(PortRef ref, Finding::Kind kind) {
    faulty_nodes_.insert(ref.node);
    if (const PortRef peer = map_.port(ref).peer) faulty_nodes_.insert(peer.node);
    faulty_ports_.insert(UpperEndOf(ref));
    if (drawn_faults_.size() < kFaultsDrawnMax) drawn_faults_.emplace(UpperEndOf(ref), kind);
  }

  void DrawHeading() {
    std::string faults = "no fault";
    if (!faulty_ports_.empty())
      faults =
          fmt::format("faults, in red, at {}", Counted(faulty_ports_.size(), "place", "places"));
    if (faulty_ports_.size() > drawn_faults_.size())
      faults += fmt::format("; the first {} are drawn", drawn_faults_.size());
    Add("digraph subnet {{\n"
        "  graph [label=\"{}, {}, {}: {}\", labelloc=t, fontname=Helvetica, fontsize=20, "
        "ranksep={}, "
        "nodesep=0.2, splines=line, outputorder=edgesfirst];\n"
        "  node [shape=plain, fontname=Helvetica, fontsize=11];\n"
        "  edge [dir=none, color=\"#b0bec5\", fontname=Helvetica, fontsize=10];\n",
        Counted(switches_.size(), "switch", "switches"),
        Counted(map_.nodes.size() - switches_.size(), "other node", "other nodes"),
        Counted(CablesOf(map_).size(), "cable", "cables"), faults, switches_.size() > 12 ? 2 : 1);
  }

  void DrawBlock(size_t index) {
    const SwitchBlock& block = blocks_[index];
    const auto rows = std::max(kRowsInColumnMin, static_cast<size_t>(std::sqrt(block.size())));
    const size_t columns = (block.size() + rows - 1) / rows;
    Add(R"(  b{} [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="3" color="#607d8b">)",
        index);
    for (size_t place = 0; place < block.size(); ++place) {
      if (place % columns == 0) text_ += "\n    <tr>";
      DrawSwitch(*block[place]);
      if (place % columns == columns - 1 || place + 1 == block.size()) text_ += "</tr>";
    }
    text_ += "</table>>];\n";
  }

  void DrawSwitch(const TieredSwitch& entry) {
    Add(R"(<td port="n{}" bgcolor="{}">{})", entry.node,
        faulty_nodes_.contains(entry.node) ? kFaultPaper : "#e3f2fd",
        Label(ShortName(map_.nodes[entry.node])));
    if (!entry.hosts.empty())
      Add(R"(<br/><font point-size="9" color="#455a64">{}</font>)",
          Counted(entry.hosts.size(), "host", "hosts"));
    text_ += "</td>";
  }

  // One line for all the sound cables between two blocks, thicker for more.
  void DrawCables() {
    std::map<std::pair<size_t, size_t>, size_t> bundles;
    for (const Cable& cable : CablesOf(map_)) {
      const PortRef upper = UpperEndOf(cable.near);
      const PortRef lower = map_.port(upper).peer;
      if (block_of_.contains(lower.node)) {
        bundles[{block_of_[upper.node], block_of_[lower.node]}] +=
            drawn_faults_.contains(upper) ? 0U : 1U;
      } else if (switches_.empty() && !drawn_faults_.contains(upper)) {
        Add("  n{} -> n{};\n", upper.node, lower.node);
      }
    }
    for (const auto& [ends, count] : bundles) {
      if (count == 0) continue;
      const bool is_level = blocks_[ends.first][0]->tier == blocks_[ends.second][0]->tier;
      Add("  b{}{} -> b{}{} [penwidth={:.1f}, tooltip=\"{}\"];\n", ends.first, is_level ? "" : ":s",
          ends.second, is_level ? "" : ":n", 1 + std::log2(count) / 3,
          Counted(count, "cable", "cables"));
    }
  }

  void DrawHost(NodeIndex index) {
    if (!drawn_hosts_.insert(index).second) return;
    Add("  n{} [shape=box, style=\"rounded,filled\", fillcolor=\"{}\", label=<{}>];\n", index,
        faulty_nodes_.contains(index) ? kFaultPaper : "#ffffff",
        Label(ShortName(map_.nodes[index])));
  }

  // Draws it first if it is a host.
  std::string AnchorOf(NodeIndex index) {
    if (block_of_.contains(index)) return fmt::format("b{}:n{}", block_of_[index], index);
    DrawHost(index);
    return fmt::format("n{}", index);
  }

  void DrawFault(PortRef ref, Finding::Kind kind) {
    const SubnetPort& port = map_.port(ref);
    const std::string near = AnchorOf(ref.node);
    if (ref.port == 0) return;
    const std::string far =
        port.peer ? AnchorOf(port.peer.node) : fmt::format("unknown{}_{}", ref.node, ref.port);
    if (!port.peer) Add("  {} [shape=circle, color=\"{}\", label=\"?\"];\n", far, kFaultInk);
    const bool is_rate =
        kind == Finding::Kind::kLinkRate || kind == Finding::Kind::kSlowerThanNeighbors;
    Add("  {0} -> {1} [color=\"{2}\", fontcolor=\"{2}\", penwidth=2.5, xlabel=\"port {3}: "
        "{4}\"];\n",
        near, far, kFaultInk, ref.port,
        is_rate && port.rate ? ToString(*port.rate) : std::string(NameOf(kind)));
  }

  const SubnetMap& map_;
  const std::vector<TieredSwitch> switches_;
  const std::vector<SwitchBlock> blocks_;
  std::map<NodeIndex, size_t> block_of_;
  std::set<NodeIndex> faulty_nodes_;
  std::set<PortRef> faulty_ports_;  // Each cable by its upper end, here and in the next.
  std::map<PortRef, Finding::Kind> drawn_faults_;
  std::set<NodeIndex> drawn_hosts_;
  std::string text_;
};

}  // namespace

std::string DrawSubnet(const SubnetMap& map, const CheckReport& report) {
  return Drawing(map, report.findings).Draw();
}

}  // namespace madrigal::internal
