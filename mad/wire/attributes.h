// Attributes and fields by name, for programs that learn only at run time which they want.
//
//   const AttributeInfo* info = FindAttribute("PortInfo");
//   uint64_t lid = NumberIn(mad.data(), *FindField(info->layout, "lid"));
#pragma once

#include <optional>

#include "madrigal/mad/wire/header.h"

namespace madrigal {

struct AttributeInfo {
  std::string_view name{};             // As the specification calls it.
  ManagementClass management_class{};  // LID-routed stands for both SMP classes.
  AttributeId id{};
  LayoutInfo layout{};
  // Of an SA record: the bits of its component mask that name a field.
  uint64_t (*component_mask_of)(const FieldInfo& field) = nullptr;
};

// All that the library has layouts for. Later releases add more.
std::span<const AttributeInfo> KnownAttributes();

// Each is null if there is none. A name may have any letter case, and lack its underscores. Without
// a class, a name that several classes have stands for the SMP, or else for the counter attribute.
const AttributeInfo* FindAttribute(std::string_view name,
                                   std::optional<ManagementClass> management_class = {});
const AttributeInfo* FindAttribute(ManagementClass management_class, AttributeId id);
// By its name or its label.
const FieldInfo* FindField(const LayoutInfo& layout, std::string_view name);

// For a field that spans at most 8 bytes. Any other, or one that `bytes` does not hold whole, reads
// as 0 and is not set. Setting keeps the bits that fit.
uint64_t NumberIn(ByteView bytes, const FieldInfo& field);
void SetNumber(ByteSpan bytes, const FieldInfo& field, uint64_t value);

}  // namespace madrigal
