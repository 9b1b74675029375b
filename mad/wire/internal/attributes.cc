#include "madrigal/mad/wire/attributes.h"

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/cm.h"
#include "madrigal/mad/wire/internal/general_info.h"
#include "madrigal/mad/wire/perf.h"
#include "madrigal/mad/wire/sa.h"

namespace madrigal {

using namespace internal;

namespace {

template <ManagementClass kClass>
struct InClass {
  template <typename Attribute>
  static constexpr AttributeInfo Has(std::string_view name) {
    AttributeInfo info{name, kClass, Attribute::kId, kLayoutOf<Attribute>};
    if constexpr (requires { Attribute::kComponents; })
      info.component_mask_of = &ComponentMaskOf<Attribute>;
    return info;
  }
};

using SmpClass = InClass<ManagementClass::kSubnetLidRouted>;
using PerfClass = InClass<ManagementClass::kPerformance>;
using SaClass = InClass<ManagementClass::kSubnetAdministration>;
using CmClass = InClass<ManagementClass::kCommunication>;

// Where two classes have an attribute of one name, the name stands for the first.
constexpr AttributeInfo kKnownAttributes[] = {
    SmpClass::Has<Notice>("Notice"),
    SmpClass::Has<NodeDescription>("NodeDescription"),
    SmpClass::Has<NodeInfo>("NodeInfo"),
    SmpClass::Has<SwitchInfo>("SwitchInfo"),
    SmpClass::Has<GuidInfo>("GUIDInfo"),
    SmpClass::Has<PortInfo>("PortInfo"),
    SmpClass::Has<PKeyTable>("P_KeyTable"),
    SmpClass::Has<SlToVlTable>("SLtoVLMappingTable"),
    SmpClass::Has<VlArbitrationTable>("VLArbitrationTable"),
    SmpClass::Has<LinearForwardingTable>("LinearForwardingTable"),
    SmpClass::Has<MulticastForwardingTable>("MulticastForwardingTable"),
    SmpClass::Has<SmInfo>("SMInfo"),
    SmpClass::Has<LedInfo>("LedInfo"),
    SmpClass::Has<PortInfoExtended>("PortInfoExtended"),
    SmpClass::Has<MlnxExtPortInfo>("MlnxExtPortInfo"),
    PerfClass::Has<ClassPortInfo>("ClassPortInfo"),
    PerfClass::Has<PortCounters>("PortCounters"),
    PerfClass::Has<PortRcvErrorDetails>("PortRcvErrorDetails"),
    PerfClass::Has<PortXmitDiscardDetails>("PortXmitDiscardDetails"),
    PerfClass::Has<PortCountersExtended>("PortCountersExtended"),
    SaClass::Has<ClassPortInfo>("ClassPortInfo"),
    SaClass::Has<Notice>("Notice"),
    SaClass::Has<InformInfo>("InformInfo"),
    SaClass::Has<NodeRecord>("NodeRecord"),
    SaClass::Has<PortInfoRecord>("PortInfoRecord"),
    SaClass::Has<SlToVlRecord>("SL2VLTableRecord"),
    SaClass::Has<SwitchInfoRecord>("SwitchInfoRecord"),
    SaClass::Has<LinearForwardingRecord>("LFTRecord"),
    SaClass::Has<MulticastForwardingRecord>("MFTRecord"),
    SaClass::Has<SmInfoRecord>("SMInfoRecord"),
    SaClass::Has<LinkRecord>("LinkRecord"),
    SaClass::Has<GuidInfoRecord>("GUIDInfoRecord"),
    SaClass::Has<ServiceRecord>("ServiceRecord"),
    SaClass::Has<PKeyRecord>("PKeyTableRecord"),
    SaClass::Has<PathRecord>("PathRecord"),
    SaClass::Has<VlArbitrationRecord>("VLArbitrationTableRecord"),
    SaClass::Has<McMemberRecord>("MCMemberRecord"),
    SaClass::Has<InformInfoRecord>("InformInfoRecord"),
    CmClass::Has<CmReq>("REQ"),
    CmClass::Has<CmMra>("MRA"),
    CmClass::Has<CmRej>("REJ"),
    CmClass::Has<CmRep>("REP"),
    CmClass::Has<CmRtu>("RTU"),
    CmClass::Has<CmDreq>("DREQ"),
    CmClass::Has<CmDrep>("DREP"),
    CmClass::Has<CmSidrReq>("SIDR_REQ"),
    CmClass::Has<CmSidrRep>("SIDR_REP"),
    InClass<kMellanoxClass>::Has<GeneralInfo>("GeneralInfo"),
};

bool IsOfClass(const AttributeInfo& attribute, ManagementClass management_class) {
  return attribute.management_class ==
         (IsSmpClass(management_class) ? ManagementClass::kSubnetLidRouted : management_class);
}

bool IsCalled(const AttributeInfo& attribute, std::string_view name) {
  std::string as_smpquery_spells_it(attribute.name);
  std::erase(as_smpquery_spells_it, '_');
  return EqualsIgnoringCase(attribute.name, name) ||
         EqualsIgnoringCase(as_smpquery_spells_it, name);
}

bool HoldsNumber(ByteView bytes, const FieldInfo& field) {
  return field.width > 0 && field.bit % 8 + field.width <= 64 &&
         size_t{field.bit} + field.width <= 8 * bytes.size();
}

}  // namespace

std::span<const AttributeInfo> KnownAttributes() { return kKnownAttributes; }

const AttributeInfo* FindAttribute(std::string_view name,
                                   std::optional<ManagementClass> management_class) {
  for (const AttributeInfo& attribute : kKnownAttributes) {
    if ((!management_class || IsOfClass(attribute, *management_class)) && IsCalled(attribute, name))
      return &attribute;
  }
  return nullptr;
}

const AttributeInfo* FindAttribute(ManagementClass management_class, AttributeId id) {
  for (const AttributeInfo& attribute : kKnownAttributes) {
    if (attribute.id == id && IsOfClass(attribute, management_class)) return &attribute;
  }
  return nullptr;
}

const FieldInfo* FindField(const LayoutInfo& layout, std::string_view name) {
  for (const FieldInfo& field : layout.fields) {
    if (field.format != FieldFormat::kReserved && (field.name == name || field.label == name))
      return &field;
  }
  return nullptr;
}

uint64_t NumberIn(ByteView bytes, const FieldInfo& field) {
  return HoldsNumber(bytes, field) ? ReadBits(bytes, field.bit, field.width) : 0;
}

void SetNumber(ByteSpan bytes, const FieldInfo& field, uint64_t value) {
  if (HoldsNumber(bytes, field)) WriteBits(bytes, field.bit, field.width, value);
}

}  // namespace madrigal
