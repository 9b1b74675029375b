// The SMP attributes that describe a port.
#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal {

// IBA 14.2.5.6. The modifier is the port number; on an adapter, 0 means the port that the SMP came
// in by. On a switch, only port 0 has the key, the LIDs and the capability masks.
struct PortInfo : Layout<PortInfo, 64> {
  static constexpr AttributeId kId{0x0015};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;
  // In the modifier: the sender understands extended speeds.
  static constexpr uint32_t kExtendedSpeedsModifier = 0x8000'0000;

  // Bits of kCapabilityMask.
  static constexpr uint32_t kIsSm = 1U << 1;
  static constexpr uint32_t kHasTraps = 1U << 3;
  static constexpr uint32_t kHasSlMapping = 1U << 6;
  static constexpr uint32_t kIsSmDisabled = 1U << 10;
  static constexpr uint32_t kHasSystemImageGuid = 1U << 11;
  static constexpr uint32_t kHasExtendedSpeeds = 1U << 14;
  static constexpr uint32_t kHasCapabilityMask2 = 1U << 15;
  static constexpr uint32_t kHasCapabilityMaskNotice = 1U << 22;
  static constexpr uint32_t kHasClientReregister = 1U << 25;
  // Bits of kCapabilityMask2.
  static constexpr uint16_t kHasPortInfoExtended = 1U << 1;
  static constexpr uint16_t kHasWidth2x = 1U << 4;
  static constexpr uint16_t kHasHdr = 1U << 5;
  static constexpr uint16_t kHasNdr = 1U << 10;
  static constexpr uint16_t kHasExtendedSpeeds2 = 1U << 11;
  static constexpr uint16_t kHasXdr = 1U << 12;

  static constexpr F<uint64_t> kMKey{"m_key", "Mkey", 0, 64, FieldFormat::kKey};
  static constexpr F<uint64_t> kGidPrefix{"gid_prefix", "GidPrefix", 64, 64, FieldFormat::kHex};
  static constexpr F<Lid> kLid{"lid", "Lid", 128, 16};
  static constexpr F<Lid> kSmLid{"sm_lid", "SMLid", 144, 16};
  static constexpr F<uint32_t> kCapabilityMask{"capability_mask", "CapMask", 160, 32,
                                               FieldFormat::kCapabilityMask};
  static constexpr F<uint16_t> kDiagnosticCode{"diagnostic_code", "DiagCode", 192, 16,
                                               FieldFormat::kHex};
  static constexpr F<uint16_t> kMKeyLeasePeriod{"m_key_lease_period", "MkeyLeasePeriod", 208, 16};
  static constexpr F<PortNumber> kLocalPort{"local_port", "LocalPort", 224, 8};
  // Widths and speeds are the specification's codes. ActiveRate() in link.h reads them.
  static constexpr F<uint8_t> kLinkWidthEnabled{"link_width_enabled", "LinkWidthEnabled", 232, 8,
                                                FieldFormat::kWidthsEnabled};
  static constexpr F<uint8_t> kLinkWidthSupported{"link_width_supported", "LinkWidthSupported", 240,
                                                  8, FieldFormat::kWidthsSupported};
  static constexpr F<uint8_t> kLinkWidthActive{"link_width_active", "LinkWidthActive", 248, 8,
                                               FieldFormat::kWidthActive};
  static constexpr F<uint8_t> kLinkSpeedSupported{"link_speed_supported", "LinkSpeedSupported", 256,
                                                  4, FieldFormat::kSpeeds};
  static constexpr F<PortState> kState{"state", "LinkState", 260, 4, FieldFormat::kPortState};
  static constexpr F<PhysicalState> kPhysicalState{"physical_state", "PhysLinkState", 264, 4,
                                                   FieldFormat::kPhysicalState};
  static constexpr F<PhysicalState> kLinkDownDefaultState{
      "link_down_default_state", "LinkDownDefState", 268, 4, FieldFormat::kLinkDownState};
  static constexpr F<uint8_t> kMKeyProtectBits{"m_key_protect_bits", "ProtectBits", 272, 2};
  static constexpr F<uint8_t> kLmc{"lmc", "LMC", 277, 3};
  static constexpr F<uint8_t> kLinkSpeedActive{"link_speed_active", "LinkSpeedActive", 280, 4,
                                               FieldFormat::kSpeedActive};
  static constexpr F<uint8_t> kLinkSpeedEnabled{"link_speed_enabled", "LinkSpeedEnabled", 284, 4,
                                                FieldFormat::kSpeeds};
  static constexpr F<Mtu> kNeighborMtu{"neighbor_mtu", "NeighborMTU", 288, 4, FieldFormat::kMtu};
  static constexpr F<uint8_t> kSmSl{"sm_sl", "SMSL", 292, 4};
  static constexpr F<uint8_t> kVlCap{"vl_cap", "VLCap", 296, 4, FieldFormat::kVlCap};
  static constexpr F<uint8_t> kInitType{"init_type", "InitType", 300, 4, FieldFormat::kHex};
  static constexpr F<uint8_t> kVlHighLimit{"vl_high_limit", "VLHighLimit", 304, 8};
  static constexpr F<uint8_t> kVlArbitrationHighCap{"vl_arbitration_high_cap", "VLArbHighCap", 312,
                                                    8};
  static constexpr F<uint8_t> kVlArbitrationLowCap{"vl_arbitration_low_cap", "VLArbLowCap", 320, 8};
  static constexpr F<uint8_t> kInitTypeReply{"init_type_reply", "InitReply", 328, 4,
                                             FieldFormat::kHex};
  static constexpr F<Mtu> kMtuCap{"mtu_cap", "MtuCap", 332, 4, FieldFormat::kMtu};
  static constexpr F<uint8_t> kVlStallCount{"vl_stall_count", "VLStallCount", 336, 3};
  static constexpr F<uint8_t> kHoqLife{"hoq_life", "HoqLife", 339, 5};
  static constexpr F<uint8_t> kOperationalVls{"operational_vls", "OperVLs", 344, 4,
                                              FieldFormat::kOperationalVls};
  static constexpr F<bool> kPartitionEnforcementInbound{"partition_enforcement_inbound",
                                                        "PartEnforceInb", 348, 1};
  static constexpr F<bool> kPartitionEnforcementOutbound{"partition_enforcement_outbound",
                                                         "PartEnforceOutb", 349, 1};
  static constexpr F<bool> kFilterRawInbound{"filter_raw_inbound", "FilterRawInb", 350, 1};
  static constexpr F<bool> kFilterRawOutbound{"filter_raw_outbound", "FilterRawOutb", 351, 1};
  static constexpr F<uint16_t> kMKeyViolations{"m_key_violations", "MkeyViolations", 352, 16};
  static constexpr F<uint16_t> kPKeyViolations{"p_key_violations", "PkeyViolations", 368, 16};
  static constexpr F<uint16_t> kQKeyViolations{"q_key_violations", "QkeyViolations", 384, 16};
  static constexpr F<uint8_t> kGuidCap{"guid_cap", "GuidCap", 400, 8};
  static constexpr F<bool> kClientReregister{"client_reregister", "ClientReregister", 408, 1};
  static constexpr F<uint8_t> kMulticastPKeyTrapSuppression{
      "multicast_p_key_trap_suppression", "McastPkeyTrapSuppressionEnabled", 409, 2};
  static constexpr F<uint8_t> kSubnetTimeout{"subnet_timeout", "SubnetTimeout", 411, 5};
  static constexpr F<uint8_t> kResponseTime{"response_time", "RespTimeVal", 419, 5};
  static constexpr F<uint8_t> kLocalPhysicalErrorThreshold{"local_physical_error_threshold",
                                                           "LocalPhysErr", 424, 4};
  static constexpr F<uint8_t> kOverrunErrorThreshold{"overrun_error_threshold", "OverrunErr", 428,
                                                     4};
  static constexpr F<uint16_t> kMaxCreditHint{"max_credit_hint", "MaxCreditHint", 432, 16};
  static constexpr F<uint8_t> kLinkSpeedExt2Active{"link_speed_ext2_active", "LinkSpeedExtActive2",
                                                   449, 2, FieldFormat::kExt2SpeedActive};
  static constexpr F<uint8_t> kLinkSpeedExt2Supported{
      "link_speed_ext2_supported", "LinkSpeedExtSupported2", 451, 2, FieldFormat::kExt2Speeds};
  static constexpr F<uint8_t> kLinkSpeedExt2Enabled{
      "link_speed_ext2_enabled", "LinkSpeedExtEnabled2", 453, 3, FieldFormat::kExt2Speeds};
  static constexpr F<uint32_t> kLinkRoundTripLatency{"link_round_trip_latency", "RoundTrip", 456,
                                                     24};
  static constexpr F<uint16_t> kCapabilityMask2{"capability_mask2", "CapabilityMask2", 480, 16,
                                                FieldFormat::kCapabilityMask2};
  static constexpr F<uint8_t> kLinkSpeedExtActive{"link_speed_ext_active", "LinkSpeedExtActive",
                                                  496, 4, FieldFormat::kExtSpeedActive};
  static constexpr F<uint8_t> kLinkSpeedExtSupported{"link_speed_ext_supported",
                                                     "LinkSpeedExtSupported", 500, 4,
                                                     FieldFormat::kExtSpeedsSupported};
  static constexpr F<uint8_t> kLinkSpeedExtEnabled{"link_speed_ext_enabled", "LinkSpeedExtEnabled",
                                                   507, 5, FieldFormat::kExtSpeedsEnabled};
  static constexpr auto kFields = internal::FieldList(
      kMKey, kGidPrefix, kLid, kSmLid, kCapabilityMask, kDiagnosticCode, kMKeyLeasePeriod,
      kLocalPort, kLinkWidthEnabled, kLinkWidthSupported, kLinkWidthActive, kLinkSpeedSupported,
      kState, kPhysicalState, kLinkDownDefaultState, kMKeyProtectBits, internal::Reserved(274, 3),
      kLmc, kLinkSpeedActive, kLinkSpeedEnabled, kNeighborMtu, kSmSl, kVlCap, kInitType,
      kVlHighLimit, kVlArbitrationHighCap, kVlArbitrationLowCap, kInitTypeReply, kMtuCap,
      kVlStallCount, kHoqLife, kOperationalVls, kPartitionEnforcementInbound,
      kPartitionEnforcementOutbound, kFilterRawInbound, kFilterRawOutbound, kMKeyViolations,
      kPKeyViolations, kQKeyViolations, kGuidCap, kClientReregister, kMulticastPKeyTrapSuppression,
      kSubnetTimeout, internal::Reserved(416, 3), kResponseTime, kLocalPhysicalErrorThreshold,
      kOverrunErrorThreshold, kMaxCreditHint, internal::Reserved(448, 1), kLinkSpeedExt2Active,
      kLinkSpeedExt2Supported, kLinkSpeedExt2Enabled, kLinkRoundTripLatency, kCapabilityMask2,
      kLinkSpeedExtActive, kLinkSpeedExtSupported, internal::Reserved(504, 3),
      kLinkSpeedExtEnabled);
};

// Forward error correction. The modifier is the port number.
struct PortInfoExtended : Layout<PortInfoExtended, 64> {
  static constexpr AttributeId kId{0x0033};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;

  static constexpr F<uint32_t> kCapabilityMask{"capability_mask", "CapMask", 0, 32,
                                               FieldFormat::kHex};
  static constexpr F<uint16_t> kFecModeActive{"fec_mode_active", "FECModeActive", 32, 16};
  static constexpr F<uint16_t> kFdrFecModeSupported{"fdr_fec_mode_supported", "FDRFECModeSupported",
                                                    48, 16, FieldFormat::kHex};
  static constexpr F<uint16_t> kFdrFecModeEnabled{"fdr_fec_mode_enabled", "FDRFECModeEnabled", 64,
                                                  16, FieldFormat::kHex};
  static constexpr F<uint16_t> kEdrFecModeSupported{"edr_fec_mode_supported", "EDRFECModeSupported",
                                                    80, 16, FieldFormat::kHex};
  static constexpr F<uint16_t> kEdrFecModeEnabled{"edr_fec_mode_enabled", "EDRFECModeEnabled", 96,
                                                  16, FieldFormat::kHex};
  static constexpr F<uint16_t> kHdrFecModeSupported{"hdr_fec_mode_supported", "HDRFECModeSupported",
                                                    112, 16, FieldFormat::kHex};
  static constexpr F<uint16_t> kHdrFecModeEnabled{"hdr_fec_mode_enabled", "HDRFECModeEnabled", 128,
                                                  16, FieldFormat::kHex};
  static constexpr F<uint16_t> kNdrFecModeSupported{"ndr_fec_mode_supported", "NDRFECModeSupported",
                                                    144, 16, FieldFormat::kHex};
  static constexpr F<uint16_t> kNdrFecModeEnabled{"ndr_fec_mode_enabled", "NDRFECModeEnabled", 160,
                                                  16, FieldFormat::kHex};
  static constexpr auto kFields = internal::FieldList(
      kCapabilityMask, kFecModeActive, kFdrFecModeSupported, kFdrFecModeEnabled,
      kEdrFecModeSupported, kEdrFecModeEnabled, kHdrFecModeSupported, kHdrFecModeEnabled,
      kNdrFecModeSupported, kNdrFecModeEnabled, internal::Reserved(176, 336));
};

// Mellanox's own attribute, and the only way to tell FDR10 from QDR. The modifier is the port
// number.
struct MlnxExtPortInfo : Layout<MlnxExtPortInfo, 64> {
  static constexpr AttributeId kId{0xFF90};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;
  static constexpr uint8_t kFdr10 = 0x01;

  static constexpr F<uint8_t> kStateChangeEnable{"state_change_enable", "StateChangeEnable", 24, 8,
                                                 FieldFormat::kHex};
  static constexpr F<uint8_t> kLinkSpeedSupported{"link_speed_supported", "LinkSpeedSupported", 56,
                                                  8, FieldFormat::kHex};
  static constexpr F<uint8_t> kLinkSpeedEnabled{"link_speed_enabled", "LinkSpeedEnabled", 88, 8,
                                                FieldFormat::kHex};
  static constexpr F<uint8_t> kLinkSpeedActive{"link_speed_active", "LinkSpeedActive", 120, 8,
                                               FieldFormat::kHex};
  static constexpr auto kFields = internal::FieldList(
      internal::Reserved(0, 24), kStateChangeEnable, internal::Reserved(32, 24),
      kLinkSpeedSupported, internal::Reserved(64, 24), kLinkSpeedEnabled,
      internal::Reserved(96, 24), kLinkSpeedActive, internal::Reserved(128, 384));
};

}  // namespace madrigal
