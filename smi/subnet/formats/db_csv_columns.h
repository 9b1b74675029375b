// Which column of ibdiagnet's database holds which field of an attribute.
#pragma once

#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal::db_csv {

struct Column {
  std::string_view name;
  FieldInfo field;
  // Some columns hold several fields.
  int shift = 0;
  int width = 64;
};

inline constexpr Column kNodeInfo[] = {
    {"NumPorts", NodeInfo::kPortCount},
    {"NodeType", NodeInfo::kNodeType},
    {"ClassVersion", NodeInfo::kClassVersion},
    {"BaseVersion", NodeInfo::kBaseVersion},
    {"SystemImageGUID", NodeInfo::kSystemImageGuid},
    {"NodeGUID", NodeInfo::kNodeGuid},
    {"PortGUID", NodeInfo::kPortGuid},
    {"DeviceID", NodeInfo::kDeviceId},
    {"PartitionCap", NodeInfo::kPartitionCap},
    {"revision", NodeInfo::kRevision},
    {"VendorID", NodeInfo::kVendorId},
    {"LocalPortNum", NodeInfo::kLocalPort},
};

// A column of speeds has a byte each for the base, the extended, Mellanox's and the XDR speeds.
inline constexpr Column kPortInfo[] = {
    {"GIDPrfx", PortInfo::kGidPrefix},
    {"MSMLID", PortInfo::kSmLid},
    {"LID", PortInfo::kLid},
    {"CapMsk", PortInfo::kCapabilityMask},
    {"M_KeyLeasePeriod", PortInfo::kMKeyLeasePeriod},
    {"DiagCode", PortInfo::kDiagnosticCode},
    {"LinkWidthActv", PortInfo::kLinkWidthActive},
    {"LinkWidthSup", PortInfo::kLinkWidthSupported},
    {"LinkWidthEn", PortInfo::kLinkWidthEnabled},
    {"LinkSpeedEn", PortInfo::kLinkSpeedEnabled, 0, 4},
    {"LinkSpeedEn", PortInfo::kLinkSpeedExtEnabled, 8, 5},
    {"LinkSpeedEn", PortInfo::kLinkSpeedExt2Enabled, 24, 3},
    {"LinkSpeedActv", PortInfo::kLinkSpeedActive, 0, 4},
    {"LinkSpeedActv", PortInfo::kLinkSpeedExtActive, 8, 4},
    {"LinkSpeedActv", PortInfo::kLinkSpeedExt2Active, 24, 2},
    {"LinkSpeedSup", PortInfo::kLinkSpeedSupported, 0, 4},
    {"LinkSpeedSup", PortInfo::kLinkSpeedExtSupported, 8, 4},
    {"LinkSpeedSup", PortInfo::kLinkSpeedExt2Supported, 24, 2},
    {"LMC", PortInfo::kLmc},
    {"MKeyProtBits", PortInfo::kMKeyProtectBits},
    {"LinkDownDefState", PortInfo::kLinkDownDefaultState},
    {"PortPhyState", PortInfo::kPhysicalState},
    {"PortState", PortInfo::kState},
    {"VLArbHighCap", PortInfo::kVlArbitrationHighCap},
    {"VLHighLimit", PortInfo::kVlHighLimit},
    {"InitType", PortInfo::kInitType},
    {"VLCap", PortInfo::kVlCap},
    {"MSMSL", PortInfo::kSmSl},
    {"NMTU", PortInfo::kNeighborMtu},
    {"FilterRawOutb", PortInfo::kFilterRawOutbound},
    {"FilterRawInb", PortInfo::kFilterRawInbound},
    {"PartEnfOutb", PortInfo::kPartitionEnforcementOutbound},
    {"PartEnfInb", PortInfo::kPartitionEnforcementInbound},
    {"OpVLs", PortInfo::kOperationalVls},
    {"HoQLife", PortInfo::kHoqLife},
    {"VLStallCnt", PortInfo::kVlStallCount},
    {"MTUCap", PortInfo::kMtuCap},
    {"InitTypeReply", PortInfo::kInitTypeReply},
    {"VLArbLowCap", PortInfo::kVlArbitrationLowCap},
    {"PKeyViolations", PortInfo::kPKeyViolations},
    {"MKeyViolations", PortInfo::kMKeyViolations},
    {"SubnTmo", PortInfo::kSubnetTimeout},
    {"MulticastPKeyTrapSuppressionEnabled", PortInfo::kMulticastPKeyTrapSuppression},
    {"GUIDCap", PortInfo::kGuidCap},
    {"QKeyViolations", PortInfo::kQKeyViolations},
    {"MaxCreditHint", PortInfo::kMaxCreditHint},
    {"OverrunErrs", PortInfo::kOverrunErrorThreshold},
    {"LocalPhyError", PortInfo::kLocalPhysicalErrorThreshold},
    {"RespTimeValue", PortInfo::kResponseTime},
    {"LinkRoundTripLatency", PortInfo::kLinkRoundTripLatency},
    {"CapMsk2", PortInfo::kCapabilityMask2},
};

inline constexpr Column kMellanoxSpeeds[] = {
    {"LinkSpeedEn", MlnxExtPortInfo::kLinkSpeedEnabled, 16, 8},
    {"LinkSpeedActv", MlnxExtPortInfo::kLinkSpeedActive, 16, 8},
    {"LinkSpeedSup", MlnxExtPortInfo::kLinkSpeedSupported, 16, 8},
};

inline constexpr Column kPortInfoExtended[] = {
    {"CapabilityMask", PortInfoExtended::kCapabilityMask},
    {"FECModeActive", PortInfoExtended::kFecModeActive},
    {"FDRFECModeSupported", PortInfoExtended::kFdrFecModeSupported},
    {"FDRFECModeEnabled", PortInfoExtended::kFdrFecModeEnabled},
    {"EDRFECModeSupported", PortInfoExtended::kEdrFecModeSupported},
    {"EDRFECModeEnabled", PortInfoExtended::kEdrFecModeEnabled},
    {"HDRFECModeSupported", PortInfoExtended::kHdrFecModeSupported},
    {"HDRFECModeEnabled", PortInfoExtended::kHdrFecModeEnabled},
    {"NDRFECModeSupported", PortInfoExtended::kNdrFecModeSupported},
    {"NDRFECModeEnabled", PortInfoExtended::kNdrFecModeEnabled},
};

inline constexpr Column kSwitchInfo[] = {
    {"LinearFDBCap", SwitchInfo::kLinearFdbCap},
    {"RandomFDBCap", SwitchInfo::kRandomFdbCap},
    {"MCastFDBCap", SwitchInfo::kMulticastFdbCap},
    {"LinearFDBTop", SwitchInfo::kLinearFdbTop},
    {"DefPort", SwitchInfo::kDefaultPort},
    {"DefMCastPriPort", SwitchInfo::kDefaultMulticastPrimaryPort},
    {"DefMCastNotPriPort", SwitchInfo::kDefaultMulticastNotPrimaryPort},
    {"LifeTimeValue", SwitchInfo::kLifetime},
    {"PortStateChange", SwitchInfo::kPortStateChange},
    {"OptimizedSLVLMapping", SwitchInfo::kOptimizedSlToVlMapping},
    {"LidsPerPort", SwitchInfo::kLidsPerPort},
    {"PartEnfCap", SwitchInfo::kPartitionEnforcementCap},
    {"InbEnfCap", SwitchInfo::kInboundEnforcementCap},
    {"OutbEnfCap", SwitchInfo::kOutboundEnforcementCap},
    {"FilterRawInbCap", SwitchInfo::kFilterRawInboundCap},
    {"FilterRawOutbCap", SwitchInfo::kFilterRawOutboundCap},
    {"ENP0", SwitchInfo::kEnhancedPort0},
    {"MCastFDBTop", SwitchInfo::kMulticastFdbTop},
};

inline constexpr Column kSmInfo[] = {
    {"GUID", SmInfo::kGuid},
    {"ActCount", SmInfo::kActivityCount},
    {"SmState", SmInfo::kState},
    {"Priority", SmInfo::kPriority},
};

// The columns of PortCounters have the fields' labels, and those of the 64-bit error counters have
// the labels with "Ext" added.
inline constexpr Column kWideTraffic[] = {
    {"PortXmitDataExtended", PortCountersExtended::kTransmitData},
    {"PortRcvDataExtended", PortCountersExtended::kReceiveData},
    {"PortXmitPktsExtended", PortCountersExtended::kTransmitPackets},
    {"PortRcvPktsExtended", PortCountersExtended::kReceivePackets},
};

inline constexpr Column kWideCasts[] = {
    {"PortUniCastXmitPkts", PortCountersExtended::kUnicastTransmitPackets},
    {"PortUniCastRcvPkts", PortCountersExtended::kUnicastReceivePackets},
    {"PortMultiCastXmitPkts", PortCountersExtended::kMulticastTransmitPackets},
    {"PortMultiCastRcvPkts", PortCountersExtended::kMulticastReceivePackets},
};

inline constexpr Column kReceiveDetails[] = {
    {"PortLocalPhysicalErrors", PortRcvErrorDetails::kLocalPhysicalErrors},
    {"PortMalformedPacketErrors", PortRcvErrorDetails::kMalformedPacketErrors},
    {"PortBufferOverrunErrors", PortRcvErrorDetails::kBufferOverrunErrors},
    {"PortDLIDMappingErrors", PortRcvErrorDetails::kDlidMappingErrors},
    {"PortVLMappingErrors", PortRcvErrorDetails::kVlMappingErrors},
    {"PortLoopingErrors", PortRcvErrorDetails::kLoopingErrors},
};

inline constexpr Column kDiscardDetails[] = {
    {"PortInactiveDiscards", PortXmitDiscardDetails::kInactiveDiscards},
    {"PortNeighborMTUDiscards", PortXmitDiscardDetails::kNeighborMtuDiscards},
    {"PortSwLifetimeLimitDiscards", PortXmitDiscardDetails::kLifetimeDiscards},
    {"PortSwHOQLifetimeLimitDiscards", PortXmitDiscardDetails::kHoqLifetimeDiscards},
};

inline constexpr Column kGeneralInfo[] = {
    {"HWInfo_DeviceID", GeneralInfo::kDeviceId},
    {"HWInfo_DeviceHWRevision", GeneralInfo::kHardwareRevision},
    {"HWInfo_UpTime", GeneralInfo::kUptime},
    {"FWInfo_SubMinor", GeneralInfo::kSubMinor},
    {"FWInfo_Minor", GeneralInfo::kMinor},
    {"FWInfo_Major", GeneralInfo::kMajor},
    {"FWInfo_BuildID", GeneralInfo::kBuildId},
    {"FWInfo_Year", GeneralInfo::kYear},
    {"FWInfo_Day", GeneralInfo::kDay},
    {"FWInfo_Month", GeneralInfo::kMonth},
    {"FWInfo_Hour", GeneralInfo::kHour},
    {"FWInfo_INI_File_Version", GeneralInfo::kIniVersion},
    {"FWInfo_Extended_Major", GeneralInfo::kExtendedMajor},
    {"FWInfo_Extended_Minor", GeneralInfo::kExtendedMinor},
    {"FWInfo_Extended_SubMinor", GeneralInfo::kExtendedSubMinor},
    {"SWInfo_SubMinor", GeneralInfo::kSoftwareSubMinor},
    {"SWInfo_Minor", GeneralInfo::kSoftwareMinor},
    {"SWInfo_Major", GeneralInfo::kSoftwareMajor},
};

}  // namespace madrigal::internal::db_csv
