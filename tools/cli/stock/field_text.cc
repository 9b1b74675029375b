#include "madrigal/tools/cli/stock/field_text.h"

#include "madrigal/mad/wire/port_info.h"

namespace madrigal::cli {

std::string FieldLines(std::span<const FieldInfo> fields, ByteView bytes, bool show_keys,
                       std::string_view indent) {
  std::string lines;
  for (const FieldInfo& field : fields) {
    if (field.format != FieldFormat::kReserved)
      lines.append(indent).append(ToText({bytes.size(), {&field, 1}}, bytes, show_keys));
  }
  return lines;
}

std::string PortInfoLines(ByteView bytes, bool show_keys, StockVersion version,
                          std::string_view indent) {
  std::vector<FieldInfo> fields(PortInfo::kFields.begin(), PortInfo::kFields.end());
  const auto xdr = std::ranges::stable_partition(fields, [](const FieldInfo& field) {
    return field.format != FieldFormat::kExt2SpeedActive &&
           field.format != FieldFormat::kExt2Speeds;
  });
  if (PortInfo::FromBytes(bytes).Get(PortInfo::kLinkSpeedExt2Supported) == 0 &&
      !version.always_shows_xdr_fields())
    fields.erase(xdr.begin(), xdr.end());
  return FieldLines(fields, bytes, show_keys, indent);
}

}  // namespace madrigal::cli
