#include "madrigal/smi/subnet/graph/layout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

namespace madrigal::internal {
namespace {

constexpr double kBoxGap = 10;
constexpr double kBoxGapMax = 120;
constexpr double kAiryWidthMax = 1000;  // Narrower rows are spread out.
constexpr double kRowGapMax = 180;
constexpr double kRowGapScaleMin = 0.4;

using Row = std::vector<Box*>;
using Rows = std::map<int64_t, Row>;  // From the bottom up.

Extent ExtentOf(const Row& row) {
  Extent extent;
  for (const Box* box : row) {
    extent.width += box->width + kBoxGap;
    extent.height = std::max(extent.height, box->height);
  }
  return extent;
}

// The first of the boxes in `tier` that `box` is cabled to, or else the end of `boxes`.
size_t FirstNeighbor(const std::vector<Box>& boxes, const Box& box, uint32_t tier) {
  const auto first =
      std::ranges::find(box.neighbors, tier, [&](size_t index) { return boxes[index].tier; });
  return first != box.neighbors.end() ? *first : boxes.size();
}

// Spines follow the leaves' order, and then leaves that share spines come together.
void SortIntoPods(const std::vector<Box>& boxes, Row& leaves, Row& spines) {
  const auto pod_of = [&](const Box* box) {
    const size_t spine = box->tier == 0 ? FirstNeighbor(boxes, *box, 1) : boxes.size();
    return FirstNeighbor(boxes, spine < boxes.size() ? boxes[spine] : *box, 0);
  };
  std::ranges::stable_sort(leaves, {}, pod_of);
  std::ranges::stable_sort(spines, {}, pod_of);
}

void Fold(const std::vector<Box>& boxes, Rows& rows) {
  const int64_t top = rows.rbegin()->first;
  Row& spines = rows[top + 1];
  const auto half = rows[1].begin() + std::ssize(rows[1]) / 2;
  spines.assign(rows[1].begin(), half);
  rows[1].erase(rows[1].begin(), half);
  const auto moves = [&](const Box* leaf) {
    return std::ranges::count(spines, boxes.data() + FirstNeighbor(boxes, *leaf, 1)) > 0;
  };
  std::ranges::copy_if(rows[0], std::back_inserter(rows[top + 2]), moves);
  std::erase_if(rows[0], moves);
}

void Spread(const Row& row, double width, double y) {
  const auto count = static_cast<double>(row.size());
  const double used = ExtentOf(row).width;
  const double extra = std::min((width - used) / count, kBoxGapMax);
  double left = -(used + extra * count) / 2;
  for (Box* box : row) {
    const double room = box->width + kBoxGap + extra;
    box->x = left + room / 2;
    box->y = y;
    left += room;
  }
}

// Lines that fan out widely need height to be told apart.
double GapBetween(const std::vector<Box>& boxes, const Row& lower, const Row& upper) {
  double lines = 0;
  for (const Box* box : lower) {
    for (const size_t other : box->neighbors) lines += boxes[other].tier == upper[0]->tier ? 1 : 0;
  }
  return std::min(20 + 25 * lines / static_cast<double>(std::max(lower.size(), upper.size())),
                  kRowGapMax);
}

Extent PlaceRows(const std::vector<Box>& boxes, const std::vector<Row>& rows, double height_max) {
  Extent all;
  std::vector<double> gaps;
  for (size_t at = 0; at < rows.size(); ++at) {
    const Extent extent = ExtentOf(rows[at]);
    const double airy_width = std::min(extent.width * 1.6, kAiryWidthMax);
    all = {std::max({all.width, extent.width, airy_width}), all.height + extent.height};
    gaps.push_back(at == 0 ? 0 : GapBetween(boxes, rows[at - 1], rows[at]));
  }
  const double scale =
      std::clamp((height_max - all.height) / std::accumulate(gaps.begin(), gaps.end(), 1.0),
                 kRowGapScaleMin, 1.0);
  double top = 0;
  for (size_t at = 0; at < rows.size(); ++at) {
    const double height = ExtentOf(rows[at]).height;
    top += gaps[at] * scale + height;
    Spread(rows[at], all.width, top - height / 2);
  }
  return {all.width, top};
}

// Depth first, which goes round a ring however its switches are named.
Row InOrderOfCables(std::vector<Box>& boxes) {
  Row row;
  std::vector<bool> seen(boxes.size());
  std::vector<size_t> pending;
  for (size_t index = boxes.size(); index > 0; --index) pending.push_back(index - 1);
  while (!pending.empty()) {
    const size_t index = pending.back();
    pending.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    row.push_back(&boxes[index]);
    pending.insert(pending.end(), boxes[index].neighbors.rbegin(), boxes[index].neighbors.rend());
  }
  return row;
}

Extent PlaceCircle(const Row& row) {
  Extent box{0, ExtentOf(row).height};
  for (const Box* each : row) box.width = std::max(box.width, each->width);
  const double step = 2 * std::numbers::pi / static_cast<double>(row.size());
  // Counted in boxes. At this radius those on the diagonals stay apart.
  const double radius = 0.8 + std::numbers::sqrt2 / step;
  for (size_t at = 0; at < row.size(); ++at) {
    row[at]->x = radius * box.width * std::sin(step * static_cast<double>(at));
    row[at]->y = radius * 1.3 * box.height * std::cos(step * static_cast<double>(at));
  }
  return {(2 * radius + 1) * box.width, (2.6 * radius + 1) * box.height};
}

std::string Point(double x, double y) { return fmt::format("{:.0f},{:.0f}", x, y); }

}  // namespace

Extent Place(std::vector<Box>& boxes, Shape shape, double height_max) {
  if (boxes.empty()) return {};
  if (shape == Shape::kCircle) return PlaceCircle(InOrderOfCables(boxes));
  Rows rows;
  for (Box& box : boxes) rows[box.tier].push_back(&box);
  if (shape != Shape::kTiers) SortIntoPods(boxes, rows[0], rows[1]);
  if (shape == Shape::kFolded) Fold(boxes, rows);
  std::vector<Row> filled;
  for (const auto& [level, row] : rows) {
    if (!row.empty()) filled.push_back(row);
  }
  return PlaceRows(boxes, filled, height_max);
}

// A straight line along a row or a rim would seem to join the boxes that it passes, so those bend.
std::string CurveBetween(const Box& one, const Box& other, Shape shape) {
  const auto end_and_handle = [&](const Box& near, const Box& far) {
    if (shape == Shape::kCircle)
      return std::pair(Point(near.x, near.y), Point(near.x * 0.75, near.y * 0.75));
    const double y = near.y + (far.y > near.y ? near.height : -near.height) / 2;
    const double sag = near.y == far.y ? 20 + std::abs(near.x - far.x) / 30 : 0;
    return std::pair(Point(near.x, y), Point(near.x, y - sag));
  };
  const auto [from, first] = end_and_handle(one, other);
  const auto [to, second] = end_and_handle(other, one);
  return fmt::format("{} {} {} {}", from, first, second, to);
}

}  // namespace madrigal::internal
