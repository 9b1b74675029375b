#include <cmath>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/graph.h"
#include "madrigal/smi/subnet/graph/box.h"
#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal {

using namespace internal;

namespace {

constexpr Extent kScreen{1760, 1060};
// A fabric with more tiers is no tree, but a chain or a mesh with few hosts.
constexpr uint32_t kTiersMax = 6;
// More lines between single switches make a grey band.
constexpr size_t kLoneBundlesMax = 170;

struct Style {
  Grouping grouping = Grouping::kNone;
  Shape shape = Shape::kTiers;
  size_t rows_max = 0;  // As for BoxOf().
};

// The most detailed first.
constexpr Style kStyles[] = {
    {Grouping::kNone, Shape::kCircle},    {Grouping::kNone, Shape::kTiers},
    {Grouping::kByPod, Shape::kPods, 4},  {Grouping::kByPod, Shape::kPods, 6},
    {Grouping::kByPod, Shape::kPods, 9},  {Grouping::kByPod, Shape::kPods, 12},
    {Grouping::kByPod, Shape::kPods, 18}, {Grouping::kByPod, Shape::kPods},
    {Grouping::kByPod, Shape::kFolded},   {Grouping::kByTier, Shape::kTiers},
};

// All the cables between two boxes.
struct Bundle {
  size_t count = 0;
  Mark mark = Mark::kNone;
};

struct Picture {
  std::vector<Box> boxes{};
  std::map<std::pair<size_t, size_t>, Bundle> bundles{};
  Shape shape = Shape::kTiers;
};

// Hosts stand in for switches where there is none.
std::vector<TieredSwitch> SwitchesByName(const SubnetMap& map, const SubnetNames& names) {
  std::vector<TieredSwitch> switches = SortIntoTiers(map);
  if (switches.empty()) {
    for (NodeIndex node = 0; node < map.nodes.size(); ++node) switches.push_back({node, 0, {}});
  }
  if (std::ranges::count(switches, kTiersMax, &TieredSwitch::tier) > 0) {
    for (TieredSwitch& entry : switches) entry.tier = 0;
  }
  std::ranges::stable_sort(switches, IsBeforeByName, [&](const TieredSwitch& entry) {
    return std::string_view(names.NameOf(entry.node));
  });
  return switches;
}

class Composer {
 public:
  Composer(const SubnetMap& map, const SubnetNames& names, const CheckReport& report)
      : facts_{map, names, Marks(map, report)}, switches_(SwitchesByName(map, names)) {}

  Picture BestWithin(Extent room) const {
    Picture picture;
    for (const Style& style : kStyles) {
      if (style.shape == Shape::kCircle && !IsMesh()) continue;
      picture = Compose(style);
      const Extent extent = Place(picture.boxes, style.shape, room.height);
      if (extent.width <= room.width && extent.height <= room.height &&
          (style.grouping != Grouping::kNone || picture.bundles.size() <= kLoneBundlesMax))
        break;
    }
    return picture;
  }

 private:
  bool IsMesh() const {
    return switches_.size() > 2 && std::ranges::none_of(switches_, &TieredSwitch::tier);
  }

  Picture Compose(const Style& style) const {
    const std::vector<SwitchBlock> blocks = GroupIntoBlocks(facts_.map, switches_, style.grouping);
    Picture picture{.bundles = BundlesOf(blocks), .shape = style.shape};
    std::vector<CableCounts> cables(blocks.size());
    for (const auto& [ends, bundle] : picture.bundles) {
      const auto [one, other] = ends;
      if (one == other) cables[one].within = bundle.count;
      if (blocks[one][0]->tier < blocks[other][0]->tier) cables[one].up += bundle.count;
      if (blocks[one][0]->tier > blocks[other][0]->tier) cables[other].up += bundle.count;
    }
    std::erase_if(picture.bundles,
                  [](const auto& entry) { return entry.first.first == entry.first.second; });
    for (size_t index = 0; index < blocks.size(); ++index)
      picture.boxes.push_back(BoxOf(blocks[index], cables[index], facts_, style.rows_max));
    for (const auto& [ends, bundle] : picture.bundles) {
      picture.boxes[ends.first].neighbors.push_back(ends.second);
      picture.boxes[ends.second].neighbors.push_back(ends.first);
    }
    return picture;
  }

  decltype(Picture::bundles) BundlesOf(const std::vector<SwitchBlock>& blocks) const {
    std::vector<std::optional<size_t>> block_of(facts_.map.nodes.size());
    for (size_t index = 0; index < blocks.size(); ++index) {
      for (const TieredSwitch* entry : blocks[index]) block_of[entry->node] = index;
    }
    decltype(Picture::bundles) bundles;
    for (const Cable& cable : cables_) {
      const std::optional<size_t> near = block_of[cable.near.node];
      const std::optional<size_t> far = block_of[cable.far.node];
      if (!near || !far) continue;
      Bundle& bundle = bundles[std::minmax(*near, *far)];
      bundle = {bundle.count + 1, std::max(bundle.mark, facts_.marks.Of(cable.near))};
    }
    return bundles;
  }

  const Facts facts_;
  const std::vector<TieredSwitch> switches_;
  const std::vector<Cable> cables_ = CablesOf(facts_.map);
};

// Thicker for more cables, unless so many lines would then run together.
std::string LinesOf(const Picture& picture, Mark mark) {
  std::string text;
  for (const auto& [ends, bundle] : picture.bundles) {
    if (bundle.mark != mark) continue;
    const double width =
        picture.bundles.size() > kLoneBundlesMax ? 0.4 : 1 + std::log2(bundle.count) / 3;
    text += fmt::format(
        "  b{} -> b{} [pos=\"{}\", color=\"{}\", penwidth={:.1f}, tooltip=\"{}\"];\n", ends.first,
        ends.second,
        CurveBetween(picture.boxes[ends.first], picture.boxes[ends.second], picture.shape),
        InkOf(mark), mark == Mark::kNone ? width : width + 2,
        Counted(bundle.count, "cable", "cables"));
  }
  return text;
}

CheckReport WithinMap(const SubnetMap& map, CheckReport report) {
  const auto is_outside = [&](PortRef ref) { return !HasPort(map, ref); };
  for (std::vector<Finding>* findings : {&report.findings, &report.notes}) {
    std::erase_if(*findings, [&](const Finding& finding) {
      return std::ranges::any_of(finding.ports, is_outside);
    });
  }
  return report;
}

}  // namespace

std::string DrawSubnet(const SubnetMap& map, const CheckReport& given) {
  const CheckReport report = WithinMap(map, given);
  const SubnetNames names(map);
  const Legend legend = LegendOf(map, names, report);
  const Picture picture =
      Composer(map, names, report).BestWithin({kScreen.width, kScreen.height - legend.height});
  // The layout "nop2" makes dot keep the positions that it is given.
  std::string text = fmt::format(
      "digraph subnet {{\n"
      "  edge [dir=none];\n"
      "  graph [layout=nop2, outputorder=edgesfirst, pad=0.15, fontname=Helvetica, fontsize={0},\n"
      "    labelloc=t, label=<{1}>];\n"
      "  node [shape=plain, fontname=Helvetica, fontsize={0}];\n",
      kFontSize, legend.table);
  for (size_t index = 0; index < picture.boxes.size(); ++index) {
    const Box& box = picture.boxes[index];
    text +=
        fmt::format("  b{} [pos=\"{:.0f},{:.0f}\", label=<{}>];\n", index, box.x, box.y, box.table);
  }
  for (const Mark mark : {Mark::kNone, Mark::kNote, Mark::kFault}) text += LinesOf(picture, mark);
  return text + "}\n";
}

}  // namespace madrigal
