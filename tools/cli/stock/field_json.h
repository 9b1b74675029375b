// The library's JSON of wire fields, as a part of a command's.
#pragma once

#include "madrigal/mad/wire/text.h"
#include "madrigal/tools/program/json.h"

namespace madrigal::cli {

inline Json FieldsJson(std::span<const FieldInfo> fields, ByteView bytes) {
  return Json::Parse(ToJson({bytes.size(), fields}, bytes));
}

template <typename Attribute>
Json AttributeJson(const Attribute& attribute, bool show_keys = false) {
  return Json::Parse(ToJson(attribute, show_keys));
}

}  // namespace madrigal::cli
