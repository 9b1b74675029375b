#include "madrigal/mad/wire/internal/layout_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/attributes.h"
#include "madrigal/mad/wire/internal/keys.h"
#include "madrigal/mad/wire/notice.h"
#include "madrigal/mad/wire/text.h"

namespace madrigal {

using namespace internal;

namespace {

// The bytes to show: all that the layout needs, without a key that is in no field of its own.
std::vector<uint8_t> ShownBytes(const LayoutInfo& layout, ByteView bytes, bool show_keys) {
  std::vector<uint8_t> shown =
      PaddedTo(layout.size, bytes.first(std::min(bytes.size(), layout.size)));
  if (!show_keys && layout.fields.data() == Notice::kFields.data()) BlankNotice(shown);
  return shown;
}

size_t EntryCountOf(const LayoutInfo& table) { return table.size * 8 / table.entry_width; }

// Entries of 16 bits and more are keys, masks and GUIDs.
FieldInfo EntryAt(const LayoutInfo& table, size_t index) {
  return {.bit = static_cast<uint16_t>(index * table.entry_width),
          .width = table.entry_width,
          .format = table.entry_width >= 16 ? FieldFormat::kHex : FieldFormat::kDecimal};
}

LayoutInfo PartsOfEntry(const LayoutInfo& table) { return {table.entry_width / 8U, table.fields}; }

std::string IndentedLines(std::string_view lines) {
  std::string text;
  for (const std::string_view line : Split(lines, '\n')) {
    if (!line.empty()) text += fmt::format("  {}\n", line);
  }
  return text;
}

std::string LinesOfTable(const LayoutInfo& table, ByteView bytes) {
  std::string lines;
  for (size_t index = 0; index < EntryCountOf(table); ++index) {
    const FieldInfo entry = EntryAt(table, index);
    std::vector<std::string> parts;
    for (const FieldInfo& part : table.fields) {
      if (part.format != FieldFormat::kReserved)
        parts.push_back(
            fmt::format("{} {}", part.label, FieldText(part, FieldBytes(bytes, entry))));
    }
    lines += DottedLine(std::to_string(index),
                        parts.empty() ? FieldText(entry, bytes) : Join(parts, ", "));
  }
  return lines;
}

std::string LinesOfField(const FieldInfo& field, ByteView bytes, bool show_keys) {
  if (field.nested != nullptr) {
    return fmt::format("{}:\n{}", field.label,
                       IndentedLines(ToText(*field.nested, FieldBytes(bytes, field), show_keys)));
  }
  const bool is_hidden = field.format == FieldFormat::kKey && !show_keys;
  std::string lines = DottedLine(field.label, is_hidden ? kHiddenKey : FieldText(field, bytes));
  for (const std::string_view name : CapabilityNames(field, bytes))
    lines += fmt::format("\t\t\t\t{}\n", name);
  return lines;
}

std::string JsonOfField(const FieldInfo& field, ByteView bytes, bool show_keys) {
  if (field.nested != nullptr) return ToJson(*field.nested, FieldBytes(bytes, field), show_keys);
  switch (field.format) {
    case FieldFormat::kKey:
      if (!show_keys) return "null";
      break;
    case FieldFormat::kText: {
      const ByteView text = FieldBytes(bytes, field);
      return JsonString(std::string(text.begin(), std::ranges::find(text, 0)));
    }
    case FieldFormat::kDecimal:
      if (field.width == 1) return NumberIn(bytes, field) != 0 ? "true" : "false";
      if (field.width <= 64) return std::to_string(NumberIn(bytes, field));
      break;
    case FieldFormat::kHex:
    case FieldFormat::kCapabilityMask:
    case FieldFormat::kCapabilityMask2:
      if (field.width <= 32) return std::to_string(NumberIn(bytes, field));
      break;
    default:
      break;
  }
  return JsonString(FieldText(field, bytes));
}

std::string JsonOfTable(const LayoutInfo& table, ByteView bytes) {
  std::vector<std::string> entries;
  for (size_t index = 0; index < EntryCountOf(table); ++index) {
    const FieldInfo entry = EntryAt(table, index);
    entries.push_back(table.fields.empty() ? JsonOfField(entry, bytes, /*show_keys=*/false)
                                           : ToJson(PartsOfEntry(table), FieldBytes(bytes, entry)));
  }
  return "[" + Join(entries, ",") + "]";
}

std::string JsonOfCapabilityNames(const FieldInfo& field, ByteView bytes) {
  std::vector<std::string> names;
  for (const std::string_view name : CapabilityNames(field, bytes))
    names.push_back(JsonString(name));
  return fmt::format("{}:[{}]", JsonString(std::string(field.name) + "_names"), Join(names, ","));
}

}  // namespace

std::vector<uint8_t> internal::PaddedTo(size_t size, ByteView bytes) {
  std::vector<uint8_t> padded(std::max(size, bytes.size()));
  std::ranges::copy(bytes, padded.begin());
  return padded;
}

std::string internal::HexDigits(ByteView bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string ToText(const LayoutInfo& layout, ByteView given, bool show_keys) {
  const std::vector<uint8_t> bytes = ShownBytes(layout, given, show_keys);
  if (layout.entry_width > 0) return LinesOfTable(layout, bytes);
  std::string lines;
  for (const FieldInfo& field : layout.fields) {
    if (field.format != FieldFormat::kReserved) lines += LinesOfField(field, bytes, show_keys);
  }
  return lines;
}

std::string ToJson(const LayoutInfo& layout, ByteView given, bool show_keys) {
  const std::vector<uint8_t> bytes = ShownBytes(layout, given, show_keys);
  if (layout.entry_width > 0) return JsonOfTable(layout, bytes);
  std::vector<std::string> members;
  for (const FieldInfo& field : layout.fields) {
    if (field.format == FieldFormat::kReserved) continue;
    members.push_back(JsonString(field.name) + ":" + JsonOfField(field, bytes, show_keys));
    if (field.format == FieldFormat::kCapabilityMask ||
        field.format == FieldFormat::kCapabilityMask2)
      members.push_back(JsonOfCapabilityNames(field, bytes));
  }
  return "{" + Join(members, ",") + "}";
}

}  // namespace madrigal
