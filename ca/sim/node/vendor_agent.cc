#include "madrigal/ca/sim/node/vendor_agent.h"

#include <fmt/format.h>

#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {

bool HandleVendorMad(const NodeState& node, ByteSpan mad) {
  const AttributeId attribute = Read(mad, Header::kAttribute);
  if (ClassOf(mad) != kMellanoxClass || MethodOf(mad) != Method::kGet ||
      !HasMellanoxClass(node.info.Get(NodeInfo::kVendorId)) ||
      (attribute != ClassPortInfo::kId && attribute != GeneralInfo::kId))
    return false;
  const ByteSpan data = mad.subspan(DataOffset(kMellanoxClass));
  std::ranges::fill(data, 0);
  if (attribute == GeneralInfo::kId) {
    const GeneralInfo made_up =
        GeneralInfo().Set(GeneralInfo::kDeviceId, node.info.Get(NodeInfo::kDeviceId));
    std::ranges::copy(node.firmware.value_or(made_up).bytes, data.begin());
  } else {
    Write(data, ClassPortInfo::kBaseVersion, kBaseVersion);
    Write(data, ClassPortInfo::kClassVersion, 1);
  }
  MakeResponse(mad, MadStatus::kOk);
  return true;
}

std::string FirmwareVersionOf(const NodeState& node) {
  return FirmwareVersionIn(node.firmware.value_or(GeneralInfo()));
}

}  // namespace madrigal::internal
