// The wire tables, from which the build writes the classes of madrigal.attributes.

#include "madrigal/mad/wire/attributes.h"
#include "madrigal/mad/wire/text.h"
#include "madrigal/tools/python/native/bindings.h"

namespace madrigal::python {
namespace {

const AttributeInfo& AttributeCalled(const std::string& name) {
  const AttributeInfo* const attribute = FindAttribute(name);
  if (attribute == nullptr) Refuse("there is no attribute " + name);
  return *attribute;
}

const char* KindOfField(const FieldInfo& field) {
  switch (field.format) {
    case FieldFormat::kText:
      return "text";
    case FieldFormat::kBytes:
      return "bytes";
    case FieldFormat::kGid:
      return "gid";
    case FieldFormat::kNested:
      return field.nested->entry_width > 0 ? "entries" : "nested";
    case FieldFormat::kMtu:
      return "mtu";
    case FieldFormat::kKey:
      return field.width > 64 ? "key_bytes" : "key";
    case FieldFormat::kHex:
    case FieldFormat::kCapabilityMask:
    case FieldFormat::kCapabilityMask2:
      return "hex";
    case FieldFormat::kDecimal:
      return field.width == 1 ? "flag" : "number";
    default:
      return "named";
  }
}

std::string_view NameOfLayout(const LayoutInfo& layout) {
  for (const AttributeInfo& attribute : KnownAttributes()) {
    if (attribute.layout.fields.data() == layout.fields.data()) return attribute.name;
  }
  return "";
}

py::object TupleOfField(const FieldInfo& field) {
  const LayoutInfo* const nested = field.nested;
  return py::make_tuple(field.name, KindOfField(field), field.bit, field.width, Raw(field.format),
                        nested != nullptr ? NameOfLayout(*nested) : "",
                        nested != nullptr ? nested->entry_width : 0);
}

py::object TupleOfAttribute(const AttributeInfo& attribute) {
  py::list fields;
  for (const FieldInfo& field : attribute.layout.fields) {
    if (field.format != FieldFormat::kReserved) fields.append(TupleOfField(field));
  }
  return py::make_tuple(attribute.name, Raw(attribute.management_class), attribute.layout.size,
                        attribute.layout.entry_width, fields);
}

py::object FindInClass(const std::string& name, uint8_t management_class) {
  const AttributeInfo* const found = FindAttribute(name, ManagementClass{management_class});
  if (found == nullptr) return py::none();
  return py::make_tuple(found->name, Raw(found->id));
}

std::string TextOfCode(uint8_t format, uint64_t code) {
  const FieldInfo field{.width = 64, .format = FieldFormat{format}};
  std::array<uint8_t, 8> bytes{};
  SetNumber(bytes, field, code);
  return FieldText(field, bytes);
}

uint64_t MaskOfBits(const std::string& name, uint16_t bit, uint16_t width) {
  const auto mask_of = AttributeCalled(name).component_mask_of;
  if (mask_of == nullptr) Refuse(name + " cannot be asked for by its fields");
  return mask_of({.bit = bit, .width = width});
}

}  // namespace

void BindWire(py::module_& module) {
  module.def("known_attributes", [] { return ListOf(KnownAttributes(), TupleOfAttribute); })
      .def("find_attribute", FindInClass)
      .def("code_text", TextOfCode)
      .def("component_mask", MaskOfBits)
      .def("attribute_text", [](const std::string& name, const std::string& bytes) {
        return Text(ToText(AttributeCalled(name).layout, ViewOf(bytes)));
      });
}

}  // namespace madrigal::python
