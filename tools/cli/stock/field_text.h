// Wire fields as infiniband-diags 44 prints them.
#pragma once

#include <span>
#include <vector>

#include "madrigal/mad/wire/field.h"
#include "madrigal/tools/cli/stock/stock_version.h"

namespace madrigal::cli {

inline constexpr std::string_view kHiddenKey = "<not displayed>";

// The value alone.
std::string FieldText(const FieldInfo& field, ByteView bytes);
// The names of the bits that are set in a capability mask. Empty for other fields.
std::vector<std::string_view> CapabilityNames(const FieldInfo& field, ByteView bytes);

// "Label:.......value", with the value in column 34.
std::string DottedLine(std::string_view label, std::string_view value);
// One such line for each field that is not reserved.
std::string FieldLines(std::span<const FieldInfo> fields, ByteView bytes, bool show_keys = false,
                       std::string_view indent = "");
// The same for PortInfo, whose XDR fields come last. Older versions lack them, so there they are
// shown only on a port that has them.
std::string PortInfoLines(ByteView bytes, bool show_keys, StockVersion version,
                          std::string_view indent = "");

}  // namespace madrigal::cli
