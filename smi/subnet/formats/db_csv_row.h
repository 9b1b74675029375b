// A row of one of the tables in ibdiagnet's database, with its cells by their columns' names.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "madrigal/smi/subnet/formats/db_csv_columns.h"

namespace madrigal::internal::db_csv {

// What a spreadsheet may have saved in place of commas.
inline constexpr std::string_view kSeparators = ",;\t";

class Row {
 public:
  // Names differ in their letter case from table to table, so that does not count.
  explicit Row(std::string_view header);

  // Takes the next row, into which the results below point.
  absl::Status Take(std::string_view line);

  absl::Status CheckHasColumns(std::initializer_list<std::string_view> columns) const;
  // Empty if there is no such column.
  std::string_view Text(std::string_view column) const;
  // Empty also if the node did not give the value.
  absl::StatusOr<std::optional<uint64_t>> Number(std::string_view column) const;
  absl::StatusOr<uint64_t> Required(std::string_view column) const;
  // Returns whether the row has a value for any of them.
  absl::StatusOr<bool> Fill(std::span<const Column> columns, ByteSpan attribute) const;

 private:
  std::vector<std::string_view> SplitCells(std::string_view line) const;

  char separator_;
  size_t column_count_ = 0;
  absl::flat_hash_map<std::string, size_t> places_;
  std::vector<std::string_view> cells_;
};

}  // namespace madrigal::internal::db_csv
