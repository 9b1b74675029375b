#include "madrigal/tools/cli/stock/field_json.h"

#include "madrigal/tools/cli/stock/field_text.h"

namespace madrigal::cli {
namespace {

Json ValueOf(const FieldInfo& field, ByteView bytes, bool show_keys) {
  const auto number = [&] { return internal::ReadBits(bytes, field.bit, field.width); };
  switch (field.format) {
    case FieldFormat::kKey:
      return show_keys ? Json(FieldText(field, bytes)) : Json::Null();
    case FieldFormat::kText: {
      const ByteView text = internal::FieldBytes(bytes, field);
      return std::string(text.begin(), std::ranges::find(text, 0));
    }
    case FieldFormat::kDecimal:
      return field.width == 1 ? Json(number() != 0) : Json(number());
    case FieldFormat::kHex:
    case FieldFormat::kCapabilityMask:
    case FieldFormat::kCapabilityMask2:
      return field.width <= 32 ? Json(number()) : Json(FieldText(field, bytes));
    default:
      return FieldText(field, bytes);
  }
}

}  // namespace

Json FieldsJson(std::span<const FieldInfo> fields, ByteView bytes, bool show_keys) {
  Json object = Json::Object();
  for (const FieldInfo& field : fields) {
    if (field.format == FieldFormat::kReserved || field.format == FieldFormat::kNested) continue;
    object.Set(field.name, ValueOf(field, bytes, show_keys));
    if (field.format != FieldFormat::kCapabilityMask &&
        field.format != FieldFormat::kCapabilityMask2)
      continue;
    Json names = Json::Array();
    for (const std::string_view name : CapabilityNames(field, bytes)) names.Append(name);
    object.Set(std::string(field.name) + "_names", std::move(names));
  }
  return object;
}

}  // namespace madrigal::cli
