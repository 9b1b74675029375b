#pragma once

#include "madrigal/tools/cli/top/link_table.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

// The first `count_max` links of one interval, as a plain table or as JSON.
void PrintLinkTable(const Invocation& invocation, const LinkTable& table, SortKey sorted,
                    size_t count_max, bool is_of_daemon);

}  // namespace madrigal::cli
