#include "madrigal/tools/cli/stock/smp_tables.h"

#include <fmt/format.h>

namespace madrigal::cli {

std::string SlToVlRow(const SlToVlTable& table) {
  std::string row = "|";
  for (size_t sl = 0; sl < SlToVlTable::kEntryCount; ++sl)
    row += fmt::format("{:2}|", table.At(sl));
  return row;
}

}  // namespace madrigal::cli
