// libibumad's names for classes, methods, attributes and statuses. Programs print and compare them,
// so they are spelled as there, mistakes included.

#include <algorithm>
#include <span>

#include <infiniband/umad_str.h>

namespace {

struct Name {
  int number;
  const char* text;
};

constexpr const char* kUnknown = "<unknown>";
constexpr int kSaClass = 0x03;

constexpr Name kClasses[] = {{0x01, "Subn"},    {0x81, "Subn"}, {0x03, "SubnAdm"},
                             {0x04, "Perf"},    {0x05, "BM"},   {0x06, "DevMgt"},
                             {0x07, "ComMgt"},  {0x08, "SNMP"}, {0x10, "DevAdm"},
                             {0x11, "BootMgt"}, {0x12, "BIS"},  {0x21, "CongestionManagment"}};

constexpr Name kMethods[] = {{0x01, "Get"},     {0x02, "Set"},       {0x03, "Send"},
                             {0x05, "Trap"},    {0x06, "Report"},    {0x07, "TrapRepress"},
                             {0x81, "GetResp"}, {0x86, "ReportResp"}};

constexpr Name kSaMethods[] = {{0x12, "GetTable"},  {0x13, "GetTraceTable"}, {0x14, "GetMulti"},
                               {0x15, "Delete"},    {0x92, "GetTableResp"},  {0x94, "GetMultiResp"},
                               {0x95, "DeleteResp"}};

constexpr Name kAttributes[] = {{0x01, "Class Port Info"}, {0x02, "Notice"}, {0x03, "Inform Info"}};

constexpr Name kSmpAttributes[] = {{0x10, "NodeDescription"},
                                   {0x11, "NodeInfo"},
                                   {0x12, "SwitchInfo"},
                                   {0x14, "GUIDInfo"},
                                   {0x15, "PortInfo"},
                                   {0x16, "P_KeyTable"},
                                   {0x17, "SLtoVLMappingTable"},
                                   {0x18, "VLArbitrationTable"},
                                   {0x19, "LinearForwardingTable"},
                                   {0x1A, "RandomForwardingTable"},
                                   {0x1B, "MulticastForwardingTable"},
                                   {0x1C, "LinkSpeedWidthPairsTable"},
                                   {0x1D, "VendorSpecificMadsTable"},
                                   {0x1E, "HierarchyInfo"},
                                   {0x20, "SMInfo"},
                                   {0x30, "VendorDiag"},
                                   {0x31, "LedInfo"},
                                   {0x32, "CableInfo"},
                                   {0x33, "PortInfoExtended"}};

constexpr Name kSaAttributes[] = {{0x11, "NodeRecord"},
                                  {0x12, "PortInfoRecord"},
                                  {0x13, "SLtoVLMappingTableRecord"},
                                  {0x14, "SwitchInfoRecord"},
                                  {0x15, "LinearForwardingTableRecord"},
                                  {0x16, "RandomForwardingTableRecord"},
                                  {0x17, "MulticastForwardingTableRecord"},
                                  {0x18, "SMInfoRecord"},
                                  {0x19, "LinkSpeedWidthPairsTableRecord"},
                                  {0x20, "LinkRecord"},
                                  {0x30, "GuidInfoRecord"},
                                  {0x31, "ServiceRecord"},
                                  {0x33, "P_KeyTableRecord"},
                                  {0x35, "PathRecord"},
                                  {0x36, "VLArbitrationTableRecord"},
                                  {0x38, "MCMemberRecord"},
                                  {0x39, "TraceRecord"},
                                  {0x3A, "MultiPathRecord"},
                                  {0x3B, "ServiceAssociationRecord"},
                                  {0x3C, "HierarchyInfoRecord"},
                                  {0x3D, "CableInfoRecord"},
                                  {0x3E, "PortInfoExtendedRecord"},
                                  {0xF3, "InformInfoRecord"}};

constexpr Name kCmAttributes[] = {{0x10, "ConnectRequest"},
                                  {0x11, "MsgRcptAck"},
                                  {0x12, "ConnectReject"},
                                  {0x13, "ConnectReply"},
                                  {0x14, "ReadyToUse"},
                                  {0x15, "DisconnectRequest"},
                                  {0x16, "DisconnectReply"},
                                  {0x17, "ServiceIDResReq"},
                                  {0x18, "ServiceIDResReqResp"},
                                  {0x19, "LoadAlternatePath"},
                                  {0x1A, "AlternatePathResponse"},
                                  {0x1B, "SuggestAlternatePath"},
                                  {0x1C, "SuggestPathResponse"}};

constexpr Name kStatusCodes[] = {{0x04, "Bad Version"},
                                 {0x08, "Method not supported"},
                                 {0x0C, "Method/Attribute combo not supported"},
                                 {0x1C, "Invalid attribute/modifier field"}};

constexpr Name kSaStatuses[] = {{0, "Success"},
                                {1, "No Resources"},
                                {2, "Request Invalid"},
                                {3, "No Records"},
                                {4, "Too Many Records"},
                                {5, "Invalid GID"},
                                {6, "Insufficient Components"},
                                {7, "Request Denied"},
                                {8, "Priority Suggested"}};

const char* Find(std::span<const Name> names, int number, const char* otherwise) {
  const auto found = std::ranges::find(names, number, &Name::number);
  return found != names.end() ? found->text : otherwise;
}

}  // namespace

const char* umad_class_str(uint8_t mgmt_class) {
  const bool is_vendor =
      (mgmt_class >= 0x09 && mgmt_class <= 0x0F) || (mgmt_class >= 0x30 && mgmt_class <= 0x4F);
  const bool is_application = mgmt_class >= 0x10 && mgmt_class <= 0x2F;
  return Find(kClasses, mgmt_class,
              is_vendor        ? "Vendor"
              : is_application ? "Application"
                               : kUnknown);
}

const char* umad_method_str(uint8_t mgmt_class, uint8_t method) {
  const char* const common = Find(kMethods, method, "<unknown");
  return mgmt_class == kSaClass ? Find(kSaMethods, method, common) : common;
}

const char* umad_attribute_str(uint8_t mgmt_class, __be16 attr_id) {
  const int attribute = be16toh(attr_id);
  const char* const common = Find(kAttributes, attribute, kUnknown);
  if (mgmt_class == 0x01 || mgmt_class == 0x81) return Find(kSmpAttributes, attribute, common);
  if (mgmt_class == kSaClass) return Find(kSaAttributes, attribute, common);
  return mgmt_class == 0x07 ? Find(kCmAttributes, attribute, common) : common;
}

const char* umad_common_mad_status_str(__be16 status) {
  const int bits = be16toh(status);
  if ((bits & 1) != 0) return "Busy";
  return (bits & 2) != 0 ? "Redirection required" : Find(kStatusCodes, bits & 0x1C, "Success");
}

const char* umad_sa_mad_status_str(__be16 status) {
  return Find(kSaStatuses, be16toh(status) >> 8, "Undefined Error");
}
