#pragma once

#include "madrigal/tools/cli/top/link_table.h"
#include "madrigal/tools/cli/top/screen.h"

namespace madrigal::cli {

// Both directions of the link's cable, and their recent history.
Screen DetailOf(const LinkTable& table, const LinkRow& row, size_t width);

}  // namespace madrigal::cli
