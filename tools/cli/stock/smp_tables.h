// The SMP tables that smpquery and saquery both print.
#pragma once

#include "madrigal/mad/wire/smp.h"
#include "madrigal/tools/program/json.h"

namespace madrigal::cli {

// "| 0| 1|...|".
std::string SlToVlRow(const SlToVlTable& table);

// The first `count` entries.
template <typename Table>
void AppendEntries(Json& array, const Table& table, size_t count = Table::kEntryCount) {
  for (size_t index = 0; index < std::min(count, Table::kEntryCount); ++index) {
    if constexpr (std::is_same_v<Table, GuidInfo>) {
      array.Append(ToString(table.At(index)));
    } else if constexpr (std::is_same_v<Table, VlArbitrationTable>) {
      array.Append(
          Json::Object().Set("vl", table.VlAt(index)).Set("weight", table.WeightAt(index)));
    } else {
      array.Append(table.At(index));
    }
  }
}

}  // namespace madrigal::cli
