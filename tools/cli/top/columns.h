// Links as lines of text.
#pragma once

#include "madrigal/tools/cli/top/link_table.h"

namespace madrigal::cli {

// Each gives "?" for what was not read.
std::string GigabitText(std::optional<double> bytes_per_second);
std::string PercentText(std::optional<double> share);
// Of `width` characters, filled to this share.
std::string Bar(std::optional<double> share, size_t width);
// "2 down, 1 congested, 4 unread", or that there are none.
std::string TotalsText(const LinkTotals& totals);

class Columns {
 public:
  // The names of `rows` decide the widths. Within `width`, figures are left out and names are cut
  // as need be, but `sorted` stays.
  Columns(std::span<const LinkRow* const> rows, SortKey sorted,
          std::optional<size_t> width = std::nullopt);

  std::string Heading() const;
  std::string Line(const LinkRow& row) const;

 private:
  std::string WithNames(std::string figures, const std::string& from, const std::string& to) const;

  SortKey sorted_;
  std::vector<size_t> shown_;  // Of the figures.
  size_t from_width_ = 4;
  size_t to_width_ = 2;
  bool cuts_names_ = false;
};

}  // namespace madrigal::cli
