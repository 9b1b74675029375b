#include "madrigal/smi/subnet/formats/db_csv_reader.h"

#include <map>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/formats/db_csv_tables.h"

namespace madrigal::internal {
namespace {

// A spreadsheet fills each row up with separators, and may quote each cell.
std::string_view SoleCell(std::string_view line) {
  const std::string padding = std::string(db_csv::kSeparators) + "\" ";
  line = line.substr(0, line.find_last_not_of(padding) + 1);
  return line.substr(line.starts_with('"') ? 1 : 0);
}

// Finds the tables, which a file may have in any order.
class TableFinder {
 public:
  struct Found {
    int first_line = 0;
    std::string_view text;  // From its header to its last row.
  };

  absl::Status Take(std::string_view line, int number) {
    if (IsDbCsvStart(line)) return Open(line, number);
    if (!SoleCell(line).starts_with("END_") || SoleCell(line).substr(4) != open_)
      return absl::OkStatus();
    const Found found{first_line_, {start_, static_cast<size_t>(line.data() - start_)}};
    const bool is_read = std::ranges::count(db_csv::Tables(), open_, &db_csv::Table::name) > 0;
    if (is_read && !found_.emplace(open_, found).second)
      return Error(Code::kInvalidArgument, "the file has a second table {}", open_);
    open_ = {};
    return absl::OkStatus();
  }

  std::string_view open() const { return open_; }
  const std::map<std::string_view, Found>& found() const { return found_; }

 private:
  absl::Status Open(std::string_view line, int number) {
    if (!open_.empty())
      return Error(Code::kInvalidArgument, "the table {} has no end", Quoted(open_));
    open_ = SoleCell(line).substr(6);
    start_ = line.data() + line.size();
    first_line_ = number;
    return absl::OkStatus();
  }

  std::string_view open_;
  const char* start_ = nullptr;
  int first_line_ = 0;
  std::map<std::string_view, Found> found_;
};

absl::Status ReadTable(const db_csv::Table& table, TableFinder::Found found, ParserState& parser) {
  std::optional<db_csv::Row> row;
  for (int number = found.first_line; !found.text.empty(); ++number) {
    const std::string_view line = Trim(SplitOnce(found.text, '\n').first);
    found.text = SplitOnce(found.text, '\n').second;
    if (SoleCell(line).empty() || line.starts_with('#')) continue;
    if (!row) {
      row.emplace(line);
      continue;
    }
    parser.snapshot().held |= table.parts;
    RETURN_IF_ERROR(parser.AtLine(number, [&]() -> absl::Status {
      RETURN_IF_ERROR(row->Take(line));
      return table.read(*row, parser);
    }));
  }
  return absl::OkStatus();
}

// A file that was cut short between two tables would otherwise pass for a fabric with no cable.
absl::Status CheckIsWhole(const TableFinder& finder) {
  if (!finder.open().empty())
    return Error(Code::kDataLoss, "the file is cut short in the table {}", Quoted(finder.open()));
  for (const std::string_view name : {"NODES", "PORTS", "LINKS"}) {
    if (!finder.found().contains(name))
      return Error(Code::kInvalidArgument, "this ibdiagnet database has no table {}", name);
  }
  return absl::OkStatus();
}

}  // namespace

bool IsDbCsvStart(std::string_view line) {
  const std::string_view cell = SoleCell(line);
  return cell.size() > 6 && cell.starts_with("START_") &&
         cell.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos;
}

absl::Status ReadDbCsv(std::string_view text, ParserState& parser) {
  TableFinder finder;
  RETURN_IF_ERROR(parser.ReadLines(text, [&](std::string_view line) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(finder.Take(line, parser.line()));
    return true;
  }));
  RETURN_IF_ERROR(parser.AtLine(parser.line(), [&] { return CheckIsWhole(finder); }));
  for (const db_csv::Table& table : db_csv::Tables()) {
    if (const auto found = finder.found().find(table.name); found != finder.found().end())
      RETURN_IF_ERROR(ReadTable(table, found->second, parser));
  }
  db_csv::Complete(parser);
  return absl::OkStatus();
}

}  // namespace madrigal::internal
