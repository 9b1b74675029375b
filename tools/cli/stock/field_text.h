// The selections of wire fields that infiniband-diags prints.
#pragma once

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/text.h"
#include "madrigal/tools/cli/stock/stock_version.h"

namespace madrigal::cli {

// As ToText(), with `indent` before each label.
std::string FieldLines(std::span<const FieldInfo> fields, ByteView bytes, bool show_keys = false,
                       std::string_view indent = "");
// The same for PortInfo, whose XDR fields come last. Older versions lack them, so there they are
// shown only on a port that has them.
std::string PortInfoLines(ByteView bytes, bool show_keys, StockVersion version,
                          std::string_view indent = "");

}  // namespace madrigal::cli
