// Wire fields as JSON, keyed by the names that they are declared with.
#pragma once

#include "madrigal/mad/wire/field.h"
#include "madrigal/tools/program/json.h"

namespace madrigal::cli {

// Numbers are numbers, except 64-bit identifiers, which a JavaScript number cannot hold. Those, and
// values that have names, are the strings that the text shows. A key that is not shown is null.
Json FieldsJson(std::span<const FieldInfo> fields, ByteView bytes, bool show_keys = false);

template <typename Attribute>
Json AttributeJson(const Attribute& attribute, bool show_keys = false) {
  return FieldsJson(Attribute::kFields, attribute.bytes, show_keys);
}

}  // namespace madrigal::cli
