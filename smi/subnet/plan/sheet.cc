// Turns a spreadsheet's cells into a plan, and back.

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_file.h"
#include "madrigal/smi/subnet/plan.h"
#include "madrigal/smi/subnet/plan/header.h"

namespace madrigal {

using namespace internal;

namespace {

using Row = std::vector<std::string>;

// What begins a formula or a comment gets an apostrophe before it, and so does an apostrophe.
bool NeedsApostrophe(std::string_view text) {
  return std::string_view("=+-@#'\t\r\n").find(text.empty() ? ' ' : text[0]) !=
         std::string_view::npos;
}

std::string CellOf(std::string_view text) {
  return (NeedsApostrophe(Trim(text)) ? "'" : "") + std::string(Trim(text));
}

std::string TextIn(const Row& row, std::optional<size_t> column) {
  if (!column || *column >= row.size()) return "";
  std::string cell = row[*column];
  // Text from a web page or a document has spaces that do not break.
  for (size_t at = 0; (at = cell.find("\xC2\xA0", at)) != std::string::npos;)
    cell.replace(at, 2, "  ");
  std::string_view text = Trim(cell);
  if (text.starts_with('\'')) text.remove_prefix(1);
  return std::string(text);
}

bool IsRemark(const Row& row) {
  return row.empty() || Trim(row[0]).starts_with('#') || (row.size() == 1 && IsPasteDebris(row[0]));
}

PlannedCable CableIn(const Row& row, const PlanColumns& columns, size_t place) {
  const auto& [from, to] = columns.ends;
  return {{TextIn(row, from.node), TextIn(row, from.port)},
          {TextIn(row, to.node), TextIn(row, to.port)},
          TextIn(row, columns.rate),
          static_cast<uint32_t>(place + 1)};
}

bool IsBlank(const PlannedCable& cable) {
  return cable.from.node.empty() && cable.from.port.empty() && cable.to.node.empty() &&
         cable.to.port.empty();
}

}  // namespace

absl::StatusOr<CablingPlan> PlanInSheet(const Sheet& sheet) {
  CablingPlan plan;
  std::optional<PlanColumns> columns;
  for (size_t place = 0; place < sheet.size() && (columns || place < kRowsToHeaderMax); ++place) {
    // Sheets that were joined each bring their own header.
    if (const std::optional<PlanColumns> header = ColumnsInHeader(sheet[place])) {
      columns = header;
    } else if (columns && !IsRemark(sheet[place])) {
      PlannedCable cable = CableIn(sheet[place], *columns, place);
      if (!IsBlank(cable)) plan.push_back(std::move(cable));
    }
  }
  if (columns) return plan;
  return Error(Code::kInvalidArgument,
               "none of the first {} rows is a plan's header, such as from,from_port,to,to_port",
               kRowsToHeaderMax);
}

Sheet SheetOfPlan(const CablingPlan& plan) {
  Sheet sheet{{"from", "from_port", "to", "to_port", "rate"}};
  for (const auto& [from, to, rate, row] : plan)
    sheet.push_back(
        {CellOf(from.node), CellOf(from.port), CellOf(to.node), CellOf(to.port), CellOf(rate)});
  return sheet;
}

}  // namespace madrigal
