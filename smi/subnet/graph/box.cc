#include "madrigal/smi/subnet/graph/box.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {
namespace {

constexpr size_t kMarkedNamedMax = 2;
constexpr double kPadding = 8;
constexpr double kNameHeight = 19;
constexpr int kSmallFontSize = 10;
constexpr double kSmallHeight = 12;

struct Cell {
  std::string name{};
  Mark mark = Mark::kNone;
  std::vector<std::string> remarks{};  // Small lines under the name.
};
using Column = std::vector<Cell>;

// Takes the words that all names begin with, such as the chassis in "core1/L01/U1".
std::string TakeHeading(Column& cells) {
  if (cells.size() < 2) return "";
  std::string_view shared = cells[0].name;
  for (const Cell& cell : cells)
    shared = {shared.begin(), std::ranges::mismatch(shared, cell.name).in1};
  const size_t end = shared.find_last_of("/ ");
  if (end == std::string_view::npos) return "";
  std::string heading(shared.substr(0, end));
  for (Cell& cell : cells) cell.name.erase(0, end + 1);
  return heading;
}

// Each run of switches that is left out becomes one cell, with the worst of their marks.
Column Abridged(const Column& cells) {
  Column kept;
  const Mark worst = std::max(Mark::kNote, std::ranges::max(cells, {}, &Cell::mark).mark);
  size_t marked_count = 0;
  bool is_in_run = false;
  for (const Cell& cell : cells) {
    const bool is_named = &cell == &cells.front() || &cell == &cells.back() || cells.size() == 3 ||
                          (cell.mark == worst && ++marked_count <= kMarkedNamedMax);
    if (is_named || !is_in_run) kept.push_back({is_named ? cell.name : "..."});
    kept.back().mark = std::max(kept.back().mark, cell.mark);
    is_in_run = !is_named;
  }
  return kept;
}

std::vector<Column> Cut(const std::vector<Column>& runs, size_t rows_max) {
  std::vector<Column> columns;
  for (const Column& run : runs) {
    const size_t count = (run.size() + rows_max - 1) / rows_max;
    for (size_t at = 0; at < run.size(); ++at) {
      if (at % ((run.size() + count - 1) / count) == 0) columns.emplace_back();
      columns.back().push_back(run[at]);
    }
  }
  return columns;
}

// Names that differ only in their last number are often of one rail or rack. They start a column,
// unless that makes the box much wider.
std::vector<Column> InColumns(const Column& cells, size_t rows_max) {
  const auto stem = [](const Cell& cell) {
    return cell.name.substr(0, cell.name.find_last_not_of("0123456789") + 1);
  };
  std::vector<Column> runs;
  for (const Cell& cell : cells) {
    if (runs.empty() || stem(runs.back()[0]) != stem(cell)) runs.emplace_back();
    runs.back().push_back(cell);
  }
  const std::vector<Column> by_stem = Cut(runs, rows_max);
  const std::vector<Column> plain = Cut({cells}, rows_max);
  return by_stem.size() * 4 <= plain.size() * 5 ? by_stem : plain;
}

std::string Small(std::string_view text) {
  return fmt::format(R"(<font point-size="{}" color="#37474f">{}</font>)", kSmallFontSize,
                     Label(text));
}

double SmallWidthOf(std::string_view text) { return WidthOf(text) * kSmallFontSize / kFontSize; }

double ColumnWidth(const Column& column) {
  double width = 0;
  for (const Cell& cell : column) {
    width = std::max(width, WidthOf(cell.name));
    for (const std::string& remark : cell.remarks) width = std::max(width, SmallWidthOf(remark));
  }
  return width + kPadding;
}

double HeightOf(const Cell& cell) {
  return kNameHeight + kSmallHeight * static_cast<double>(cell.remarks.size());
}

std::string CellOf(const Cell& cell, double width) {
  std::string text = Label(cell.name);
  for (const std::string& remark : cell.remarks) text += "<br/>" + Small(remark);
  return fmt::format(R"(<td width="{:.0f}" height="{:.0f}" bgcolor="{}">{}</td>)", width,
                     HeightOf(cell), PaperOf(cell.mark), text);
}

// Each cell is told its size, so that the box is as large as the layout believes.
void AddGrid(const std::vector<Column>& columns, Box& box) {
  std::vector<std::string> rows(std::ranges::max(columns, {}, &Column::size).size());
  std::vector<double> heights(rows.size());
  for (const Column& column : columns) {
    const double width = ColumnWidth(column);
    box.width += width + 1;
    for (size_t row = 0; row < rows.size(); ++row) {
      rows[row] += row < column.size() ? CellOf(column[row], width) : "<td></td>";
      if (row < column.size()) heights[row] = std::max(heights[row], HeightOf(column[row]));
    }
  }
  for (const std::string& row : rows) box.table += "\n    <tr>" + row + "</tr>";
  for (const double height : heights) box.height += height + 1;
}

// A switch that goes by its GUID may have a description that still tells something, such as a slot.
bool NeedsDescription(const Facts& facts, NodeIndex index) {
  const SubnetNode& node = facts.map.nodes[index];
  return facts.names.NameOf(index) == ToString(node.guid) && !Trim(node.description).empty() &&
         !Trim(node.description).ends_with("Mellanox Technologies");
}

// In a grid each mark says what it is for, since the legend cannot name so many.
Column CellsOf(const SwitchBlock& block, const Facts& facts, bool is_grid) {
  Column cells;
  for (const TieredSwitch* entry : block) {
    const Marking& marking = facts.marks.Of(entry->node);
    Cell& cell = cells.emplace_back(Cell{facts.names.NameOf(entry->node), marking.mark});
    if (NeedsDescription(facts, entry->node))
      cell.remarks.push_back(ShortName(facts.map.nodes[entry->node].description));
    if (!entry->hosts.empty())
      cell.remarks.push_back(Counted(entry->hosts.size(), "host", "hosts"));
    if (is_grid && marking.mark != Mark::kNone) cell.remarks.emplace_back(marking.kind);
  }
  return cells;
}

std::vector<std::string> TotalsOf(const SwitchBlock& block, CableCounts cables) {
  std::vector<std::string> totals;
  if (block.size() > 1) {
    size_t hosts = 0;
    for (const TieredSwitch* entry : block) hosts += entry->hosts.size();
    totals.push_back(Counted(block.size(), "switch", "switches"));
    if (hosts > 0) totals.push_back(Counted(hosts, "host", "hosts"));
  }
  if (cables.up > 0) totals.push_back(Counted(cables.up, "uplink", "uplinks"));
  if (cables.within > 0) totals.push_back(Counted(cables.within, "cable", "cables") + " within");
  return totals;
}

}  // namespace

Box BoxOf(const SwitchBlock& block, CableCounts cables, const Facts& facts, size_t rows_max) {
  Column cells = CellsOf(block, facts, rows_max > 0);
  const std::string heading = TakeHeading(cells);
  if (rows_max == 0 && cells.size() > 1) cells = Abridged(cells);
  const std::vector<Column> columns = InColumns(cells, rows_max == 0 ? cells.size() : rows_max);

  Box box{.tier = block[0]->tier};
  AddGrid(columns, box);
  const auto row_across = [&](const std::string& label, double width, double height) {
    box.width = std::max(box.width, width + kPadding);
    box.height += height + 1;
    return fmt::format(R"(<tr><td colspan="{}" width="{:.0f}" height="{:.0f}">{}</td></tr>)",
                       columns.size(), width + kPadding, height, label);
  };
  if (!heading.empty())
    box.table.insert(0, row_across(Label(heading), WidthOf(heading), kNameHeight));
  std::vector<std::string> totals = TotalsOf(block, cables);
  if (columns.size() > 2) totals = {Join(totals, ", ")};
  for (const std::string& total : totals)
    box.table += row_across(Small(total), SmallWidthOf(total), kSmallHeight);
  box.table = fmt::format(
      R"(<table bgcolor="white" color="#607d8b" cellborder="0" cellspacing="1" cellpadding="0">{}</table>)",
      box.table);
  return box;
}

}  // namespace madrigal::internal
