#include "madrigal/ca/remote/read_only.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/protocol/ping.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/sa.h"

namespace madrigal::remote {
namespace {

using namespace internal;

constexpr AttributeId kRandomForwardingTable{0x001A};
constexpr AttributeId kLinkSpeedWidthPairs{0x001C};
constexpr AttributeId kRandomForwardingRecord{0x0016};
constexpr AttributeId kTraceRecord{0x0039};
constexpr AttributeId kMultiPathRecord{0x003A};

// A Notice is left out because reading one takes it off its queue, and vendors' attributes because
// their keys could not be blanked.
constexpr AttributeId kSmpAttributes[] = {NodeDescription::kId,
                                          NodeInfo::kId,
                                          SwitchInfo::kId,
                                          GuidInfo::kId,
                                          PortInfo::kId,
                                          PKeyTable::kId,
                                          SlToVlTable::kId,
                                          VlArbitrationTable::kId,
                                          LinearForwardingTable::kId,
                                          kRandomForwardingTable,
                                          MulticastForwardingTable::kId,
                                          kLinkSpeedWidthPairs,
                                          SmInfo::kId,
                                          LedInfo::kId,
                                          PortInfoExtended::kId,
                                          MlnxExtPortInfo::kId};

constexpr AttributeId kSaAttributes[] = {ClassPortInfo::kId,
                                         NodeRecord::kId,
                                         PortInfoRecord::kId,
                                         SlToVlRecord::kId,
                                         SwitchInfoRecord::kId,
                                         LinearForwardingRecord::kId,
                                         kRandomForwardingRecord,
                                         MulticastForwardingRecord::kId,
                                         SmInfoRecord::kId,
                                         LinkRecord::kId,
                                         GuidInfoRecord::kId,
                                         ServiceRecord::kId,
                                         PKeyRecord::kId,
                                         PathRecord::kId,
                                         VlArbitrationRecord::kId,
                                         McMemberRecord::kId,
                                         kTraceRecord,
                                         kMultiPathRecord,
                                         InformInfoRecord::kId};

constexpr Method kSaMethods[] = {Method::kGet, Method::kGetTable, Method::kGetTraceTable,
                                 Method::kGetMulti};

bool IsListed(const auto& list, auto value) {
  return std::ranges::find(list, value) != std::end(list);
}

bool OnlyReads(ByteView mad) {
  const ManagementClass management_class = ClassOf(mad);
  const AttributeId attribute = Read(mad, Header::kAttribute);
  if (management_class == ManagementClass::kSubnetAdministration)
    return IsListed(kSaMethods, MethodOf(mad)) && IsListed(kSaAttributes, attribute);
  if (MethodOf(mad) != Method::kGet) return false;
  if (IsSmpClass(management_class)) return IsListed(kSmpAttributes, attribute);
  if (management_class == ManagementClass::kPerformance) return attribute != Notice::kId;
  return management_class == kPingClass && Read(mad, VendorHeader::kOui) == kOpenIbOui;
}

}  // namespace

absl::Status ReadOnlyError(std::string_view what) {
  return Error(Code::kPermissionDenied,
               "this user may only read through madrigald, so {} is refused; that needs root, the "
               "daemon's user or the group in its configuration",
               what);
}

absl::Status CheckOnlyReads(QpType from, ByteView mad, const Address& to) {
  if (!OnlyReads(mad)) return ReadOnlyError(DescribeOperation(mad));
  if (IsSmpClass(ClassOf(mad)) != (from == QpType::kSmi))
    return ReadOnlyError("a MAD on the wrong queue pair for its class");
  // Other queue pairs, and groups, belong to applications, which would take it for their data.
  if (!IsSmpClass(ClassOf(mad)) && (to.qp != kGsiQp || IsMulticast(to.lid)))
    return ReadOnlyError("sending to anything but a port's QP0 or QP1");
  return absl::OkStatus();
}

}  // namespace madrigal::remote
