#include "madrigal/smi/subnet/formats/db_csv_row.h"

#include <absl/strings/ascii.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::internal::db_csv {
namespace {

std::string KeyOf(std::string_view name) {
  return absl::AsciiStrToLower(absl::string_view(name.data(), name.size()));
}

}  // namespace

Row::Row(std::string_view header) {
  const size_t first = header.find_first_of(kSeparators);
  separator_ = first != std::string_view::npos ? header[first] : ',';
  for (const std::string_view name : SplitCells(header)) {
    if (!name.empty()) places_.emplace(KeyOf(name), column_count_++);
  }
}

// ibdiagnet quotes text but escapes nothing in it, which is not what a CSV library reads. So a
// quoted cell ends at the first quote that a separator follows.
std::vector<std::string_view> Row::SplitCells(std::string_view line) const {
  std::vector<std::string_view> cells;
  const std::string closing{'"', separator_};
  for (bool more = true; more;) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    const bool quoted = line.starts_with('"');
    const size_t close = quoted ? line.find(closing, 1) : 0;
    const size_t end = line.find(separator_, close);
    std::string_view cell = Trim(line.substr(0, end));
    if (quoted && cell.size() > 1 && cell.ends_with('"')) cell = cell.substr(1, cell.size() - 2);
    cells.push_back(cell);
    more = end != std::string_view::npos;
    if (more) line.remove_prefix(end + 1);
  }
  return cells;
}

absl::Status Row::Take(std::string_view line) {
  cells_ = SplitCells(line);
  while (cells_.size() > column_count_ && cells_.back().empty()) cells_.pop_back();
  if (cells_.size() == column_count_) return absl::OkStatus();
  return Error(Code::kInvalidArgument, "the row has {}, but its table has {}",
               Counted(cells_.size(), "cell", "cells"),
               Counted(column_count_, "column", "columns"));
}

absl::Status Row::CheckHasColumns(std::initializer_list<std::string_view> columns) const {
  for (const std::string_view column : columns) {
    if (!places_.contains(KeyOf(column)))
      return Error(Code::kInvalidArgument, "the table has no column {}", column);
  }
  return absl::OkStatus();
}

std::string_view Row::Text(std::string_view column) const {
  const auto place = places_.find(KeyOf(column));
  return place != places_.end() ? cells_[place->second] : "";
}

absl::StatusOr<std::optional<uint64_t>> Row::Number(std::string_view column) const {
  const std::string_view text = Text(column);
  for (const std::string_view absent : {"", "N/A", "NA", "ERR", "-1", "0xfffffffffffffffe"}) {
    if (EqualsIgnoringCase(text, absent)) return std::nullopt;
  }
  if (const std::optional<uint64_t> number = ParseNumber(text)) return number;
  return Error(Code::kInvalidArgument, "{} is {}, which is not a whole number", column,
               Quoted(text));
}

absl::StatusOr<uint64_t> Row::Required(std::string_view column) const {
  ASSIGN_OR_RETURN(const std::optional<uint64_t> number, Number(column));
  if (!number) return Error(Code::kInvalidArgument, "the row has no {}", column);
  return *number;
}

absl::StatusOr<bool> Row::Fill(std::span<const Column> columns, ByteSpan attribute) const {
  bool has_any = false;
  for (const auto& [name, field, shift, width] : columns) {
    ASSIGN_OR_RETURN(const std::optional<uint64_t> number, Number(name));
    if (!number) continue;
    const uint64_t value = *number >> shift & ~uint64_t{0} >> (64 - width);
    if (field.width < 64 && value >> field.width != 0)
      return Error(Code::kInvalidArgument, "{} is {}, which does not fit its {} bits", name, value,
                   field.width);
    WriteBits(attribute, field.bit, field.width, value);
    has_any = true;
  }
  return has_any;
}

}  // namespace madrigal::internal::db_csv
