// The SMP attributes that describe a node and its tables.
#pragma once

#include "madrigal/mad/wire/port_info.h"

namespace madrigal {

// IBA 14.2.5.2. It may hold any bytes and need not be unique.
struct NodeDescription : Layout<NodeDescription, 64> {
  static constexpr AttributeId kId{0x0010};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;

  static constexpr F<std::string> kText{"text", "NodeDesc", 0, 512, FieldFormat::kText};
  static constexpr auto kFields = internal::FieldList(kText);
};

// IBA 14.2.5.3. The local port is the one that the SMP came in by.
struct NodeInfo : Layout<NodeInfo, 40> {
  static constexpr AttributeId kId{0x0011};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;

  static constexpr F<uint8_t> kBaseVersion{"base_version", "BaseVers", 0, 8};
  static constexpr F<uint8_t> kClassVersion{"class_version", "ClassVers", 8, 8};
  static constexpr F<NodeType> kNodeType{"node_type", "NodeType", 16, 8, FieldFormat::kNodeType};
  static constexpr F<uint8_t> kPortCount{"port_count", "NumPorts", 24, 8};
  static constexpr F<Guid> kSystemImageGuid{"system_image_guid", "SystemGuid", 32, 64,
                                            FieldFormat::kHex};
  static constexpr F<Guid> kNodeGuid{"node_guid", "Guid", 96, 64, FieldFormat::kHex};
  static constexpr F<Guid> kPortGuid{"port_guid", "PortGuid", 160, 64, FieldFormat::kHex};
  static constexpr F<uint16_t> kPartitionCap{"partition_cap", "PartCap", 224, 16};
  static constexpr F<uint16_t> kDeviceId{"device_id", "DevId", 240, 16, FieldFormat::kHex};
  static constexpr F<uint32_t> kRevision{"revision", "Revision", 256, 32, FieldFormat::kHex};
  static constexpr F<PortNumber> kLocalPort{"local_port", "LocalPort", 288, 8};
  static constexpr F<uint32_t> kVendorId{"vendor_id", "VendorId", 296, 24, FieldFormat::kHex};
  static constexpr auto kFields = internal::FieldList(
      kBaseVersion, kClassVersion, kNodeType, kPortCount, kSystemImageGuid, kNodeGuid, kPortGuid,
      kPartitionCap, kDeviceId, kRevision, kLocalPort, kVendorId);
};

// IBA 14.2.5.4.
struct SwitchInfo : Layout<SwitchInfo, 20> {
  static constexpr AttributeId kId{0x0012};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;

  static constexpr F<uint16_t> kLinearFdbCap{"linear_fdb_cap", "LinearFdbCap", 0, 16};
  static constexpr F<uint16_t> kRandomFdbCap{"random_fdb_cap", "RandomFdbCap", 16, 16};
  static constexpr F<uint16_t> kMulticastFdbCap{"multicast_fdb_cap", "McastFdbCap", 32, 16};
  static constexpr F<Lid> kLinearFdbTop{"linear_fdb_top", "LinearFdbTop", 48, 16};
  static constexpr F<PortNumber> kDefaultPort{"default_port", "DefPort", 64, 8};
  static constexpr F<PortNumber> kDefaultMulticastPrimaryPort{"default_multicast_primary_port",
                                                              "DefMcastPrimPort", 72, 8};
  static constexpr F<PortNumber> kDefaultMulticastNotPrimaryPort{
      "default_multicast_not_primary_port", "DefMcastNotPrimPort", 80, 8};
  static constexpr F<uint8_t> kLifetime{"lifetime", "LifeTime", 88, 5};
  static constexpr F<bool> kPortStateChange{"port_state_change", "StateChange", 93, 1};
  static constexpr F<uint8_t> kOptimizedSlToVlMapping{"optimized_sl_to_vl_mapping",
                                                      "OptSLtoVLMapping", 94, 2};
  static constexpr F<uint16_t> kLidsPerPort{"lids_per_port", "LidsPerPort", 96, 16};
  static constexpr F<uint16_t> kPartitionEnforcementCap{"partition_enforcement_cap",
                                                        "PartEnforceCap", 112, 16};
  static constexpr F<bool> kInboundEnforcementCap{"inbound_enforcement_cap", "InboundPartEnf", 128,
                                                  1};
  static constexpr F<bool> kOutboundEnforcementCap{"outbound_enforcement_cap", "OutboundPartEnf",
                                                   129, 1};
  static constexpr F<bool> kFilterRawInboundCap{"filter_raw_inbound_cap", "FilterRawInbound", 130,
                                                1};
  static constexpr F<bool> kFilterRawOutboundCap{"filter_raw_outbound_cap", "FilterRawOutbound",
                                                 131, 1};
  static constexpr F<bool> kEnhancedPort0{"enhanced_port0", "EnhancedPort0", 132, 1};
  static constexpr F<Lid> kMulticastFdbTop{"multicast_fdb_top", "MulticastFDBTop", 144, 16,
                                           FieldFormat::kHex};
  static constexpr auto kFields = internal::FieldList(
      kLinearFdbCap, kRandomFdbCap, kMulticastFdbCap, kLinearFdbTop, kDefaultPort,
      kDefaultMulticastPrimaryPort, kDefaultMulticastNotPrimaryPort, kLifetime, kPortStateChange,
      kOptimizedSlToVlMapping, kLidsPerPort, kPartitionEnforcementCap, kInboundEnforcementCap,
      kOutboundEnforcementCap, kFilterRawInboundCap, kFilterRawOutboundCap, kEnhancedPort0,
      internal::Reserved(133, 11), kMulticastFdbTop);
};

// IBA 14.2.5.5. The modifier is the block.
struct GuidInfo : TableLayout<GuidInfo, Guid, 64, 8> {
  static constexpr AttributeId kId{0x0014};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;
};

// IBA 14.2.5.7. The modifier is the block, plus port << 16 on a switch.
struct PKeyTable : TableLayout<PKeyTable, uint16_t, 16, 32> {
  static constexpr AttributeId kId{0x0016};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;
};

// IBA 14.2.5.8. The VL of each SL. On a switch the modifier is input port << 8 | output port.
struct SlToVlTable : TableLayout<SlToVlTable, uint8_t, 4, 16> {
  static constexpr AttributeId kId{0x0017};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;
};

// IBA 14.2.5.9. The modifier is block << 16 | port.
struct VlArbitrationTable : TableLayout<VlArbitrationTable, uint16_t, 16, 32> {
  static constexpr AttributeId kId{0x0018};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;
  static constexpr uint32_t kFirstLowBlock = 1;
  static constexpr uint32_t kFirstHighBlock = 3;

  static constexpr auto kEntryFields = internal::FieldList(
      internal::Reserved(0, 4), FieldInfo{"vl", "VL", 4, 4}, FieldInfo{"weight", "Weight", 8, 8});

  uint8_t VlAt(size_t index) const { return static_cast<uint8_t>(At(index) >> 8 & 0x0F); }
  uint8_t WeightAt(size_t index) const { return static_cast<uint8_t>(At(index)); }
};

// IBA 14.2.5.10. The output port of each LID. The modifier is the block.
struct LinearForwardingTable : TableLayout<LinearForwardingTable, PortNumber, 8, 64> {
  static constexpr AttributeId kId{0x0019};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;
  static constexpr PortNumber kNoRoute = 0xFF;
};

// IBA 14.2.5.12. A mask of 16 ports for each multicast LID. The modifier is port / 16 << 28 |
// block.
struct MulticastForwardingTable : TableLayout<MulticastForwardingTable, uint16_t, 16, 32> {
  static constexpr AttributeId kId{0x001B};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;
};

enum class SmState : uint8_t { kNotActive = 0, kDiscovering = 1, kStandby = 2, kMaster = 3 };

// IBA 14.2.5.13. A subnet manager answers this, not the agent.
struct SmInfo : Layout<SmInfo, 21> {
  static constexpr AttributeId kId{0x0020};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;

  static constexpr F<Guid> kGuid{"guid", "SmInfoGuid", 0, 64, FieldFormat::kHex};
  static constexpr F<uint64_t> kSmKey{"sm_key", "SmInfoKey", 64, 64, FieldFormat::kKey};
  static constexpr F<uint32_t> kActivityCount{"activity_count", "SmActivity", 128, 32};
  static constexpr F<uint8_t> kPriority{"priority", "SmPriority", 160, 4};
  static constexpr F<SmState> kState{"state", "SmState", 164, 4};
  static constexpr auto kFields =
      internal::FieldList(kGuid, kSmKey, kActivityCount, kPriority, kState);
};

// IBA 14.2.5.15.
struct LedInfo : Layout<LedInfo, 4> {
  static constexpr AttributeId kId{0x0031};
  static constexpr ManagementClass kManagementClass = ManagementClass::kSubnetLidRouted;

  static constexpr F<bool> kOn{"on", "LedMask", 0, 1};
  static constexpr auto kFields = internal::FieldList(kOn, internal::Reserved(1, 31));
};

}  // namespace madrigal
