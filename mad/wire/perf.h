// The attributes of performance management.
#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal {

// Bits of a performance agent's ClassPortInfo.
struct PerfCapabilities {
  static constexpr uint16_t kAllPortSelect = 1U << 8;
  static constexpr uint16_t kExtendedWidth = 1U << 9;
  static constexpr uint16_t kExtendedWidthWithoutCastCounters = 1U << 10;
  static constexpr uint16_t kTransmitWait = 1U << 12;
  static constexpr uint16_t kRsFecCounters = 1U << 14;
  static constexpr uint16_t kQp1Dropped = 1U << 15;
  static constexpr uint32_t kExtendedErrorCounters = 1U << 1;  // In the second mask.
};

// As a port number: the sum of all ports, where the agent has kAllPortSelect.
inline constexpr PortNumber kAllPorts = 0xFF;

// IBA 16.1.3.5. Each counter stops at its highest value. Data counts words of 4 bytes.
struct PortCounters : Layout<PortCounters, 44> {
  static constexpr AttributeId kId{0x0012};
  static constexpr ManagementClass kManagementClass = ManagementClass::kPerformance;

  static constexpr F<PortNumber> kPort{"port", "PortSelect", 8, 8};
  static constexpr F<uint16_t> kCounterSelect{"counter_select", "CounterSelect", 16, 16,
                                              FieldFormat::kHex};
  static constexpr F<uint16_t> kSymbolErrors{"symbol_errors", "SymbolErrorCounter", 32, 16};
  static constexpr F<uint8_t> kLinkErrorRecoveries{"link_error_recoveries",
                                                   "LinkErrorRecoveryCounter", 48, 8};
  static constexpr F<uint8_t> kLinkDowns{"link_downs", "LinkDownedCounter", 56, 8};
  static constexpr F<uint16_t> kReceiveErrors{"receive_errors", "PortRcvErrors", 64, 16};
  static constexpr F<uint16_t> kReceiveRemotePhysicalErrors{"receive_remote_physical_errors",
                                                            "PortRcvRemotePhysicalErrors", 80, 16};
  static constexpr F<uint16_t> kReceiveSwitchRelayErrors{"receive_switch_relay_errors",
                                                         "PortRcvSwitchRelayErrors", 96, 16};
  static constexpr F<uint16_t> kTransmitDiscards{"transmit_discards", "PortXmitDiscards", 112, 16};
  static constexpr F<uint8_t> kTransmitConstraintErrors{"transmit_constraint_errors",
                                                        "PortXmitConstraintErrors", 128, 8};
  static constexpr F<uint8_t> kReceiveConstraintErrors{"receive_constraint_errors",
                                                       "PortRcvConstraintErrors", 136, 8};
  static constexpr F<uint8_t> kCounterSelect2{"counter_select2", "CounterSelect2", 144, 8,
                                              FieldFormat::kHex};
  static constexpr F<uint8_t> kLocalLinkIntegrityErrors{"local_link_integrity_errors",
                                                        "LocalLinkIntegrityErrors", 152, 4};
  static constexpr F<uint8_t> kExcessiveBufferOverruns{"excessive_buffer_overruns",
                                                       "ExcessiveBufferOverrunErrors", 156, 4};
  static constexpr F<uint16_t> kQp1Dropped{"qp1_dropped", "QP1Dropped", 160, 16};
  static constexpr F<uint16_t> kVl15Dropped{"vl15_dropped", "VL15Dropped", 176, 16};
  static constexpr F<uint32_t> kTransmitData{"transmit_data", "PortXmitData", 192, 32};
  static constexpr F<uint32_t> kReceiveData{"receive_data", "PortRcvData", 224, 32};
  static constexpr F<uint32_t> kTransmitPackets{"transmit_packets", "PortXmitPkts", 256, 32};
  static constexpr F<uint32_t> kReceivePackets{"receive_packets", "PortRcvPkts", 288, 32};
  static constexpr F<uint32_t> kTransmitWait{"transmit_wait", "PortXmitWait", 320, 32};
  static constexpr auto kFields = internal::FieldList(
      internal::Reserved(0, 8), kPort, kCounterSelect, kSymbolErrors, kLinkErrorRecoveries,
      kLinkDowns, kReceiveErrors, kReceiveRemotePhysicalErrors, kReceiveSwitchRelayErrors,
      kTransmitDiscards, kTransmitConstraintErrors, kReceiveConstraintErrors, kCounterSelect2,
      kLocalLinkIntegrityErrors, kExcessiveBufferOverruns, kQp1Dropped, kVl15Dropped, kTransmitData,
      kReceiveData, kTransmitPackets, kReceivePackets, kTransmitWait);
};

// IBA 16.1.4.1. The causes of receive errors. An agent need not have it.
struct PortRcvErrorDetails : Layout<PortRcvErrorDetails, 16> {
  static constexpr AttributeId kId{0x0015};
  static constexpr ManagementClass kManagementClass = ManagementClass::kPerformance;

  static constexpr F<PortNumber> kPort{"port", "PortSelect", 8, 8};
  static constexpr F<uint16_t> kCounterSelect{"counter_select", "CounterSelect", 16, 16,
                                              FieldFormat::kHex};
  static constexpr F<uint16_t> kLocalPhysicalErrors{"local_physical_errors",
                                                    "PortLocalPhysicalErrors", 32, 16};
  static constexpr F<uint16_t> kMalformedPacketErrors{"malformed_packet_errors",
                                                      "PortMalformedPktErrors", 48, 16};
  static constexpr F<uint16_t> kBufferOverrunErrors{"buffer_overrun_errors",
                                                    "PortBufferOverrunErrors", 64, 16};
  static constexpr F<uint16_t> kDlidMappingErrors{"dlid_mapping_errors", "PortDLIDMappingErrors",
                                                  80, 16};
  static constexpr F<uint16_t> kVlMappingErrors{"vl_mapping_errors", "PortVLMappingErrors", 96, 16};
  static constexpr F<uint16_t> kLoopingErrors{"looping_errors", "PortLoopingErrors", 112, 16};
  static constexpr auto kFields = internal::FieldList(
      internal::Reserved(0, 8), kPort, kCounterSelect, kLocalPhysicalErrors, kMalformedPacketErrors,
      kBufferOverrunErrors, kDlidMappingErrors, kVlMappingErrors, kLoopingErrors);
};

// IBA 16.1.4.2. The causes of discards. An agent need not have it.
struct PortXmitDiscardDetails : Layout<PortXmitDiscardDetails, 12> {
  static constexpr AttributeId kId{0x0016};
  static constexpr ManagementClass kManagementClass = ManagementClass::kPerformance;

  static constexpr F<PortNumber> kPort{"port", "PortSelect", 8, 8};
  static constexpr F<uint16_t> kCounterSelect{"counter_select", "CounterSelect", 16, 16,
                                              FieldFormat::kHex};
  static constexpr F<uint16_t> kInactiveDiscards{"inactive_discards", "PortInactiveDiscards", 32,
                                                 16};
  static constexpr F<uint16_t> kNeighborMtuDiscards{"neighbor_mtu_discards",
                                                    "PortNeighborMTUDiscards", 48, 16};
  static constexpr F<uint16_t> kLifetimeDiscards{"lifetime_discards", "PortSwLifetimeLimitDiscards",
                                                 64, 16};
  static constexpr F<uint16_t> kHoqLifetimeDiscards{"hoq_lifetime_discards",
                                                    "PortSwHOQLifetimeLimitDiscards", 80, 16};
  static constexpr auto kFields =
      internal::FieldList(internal::Reserved(0, 8), kPort, kCounterSelect, kInactiveDiscards,
                          kNeighborMtuDiscards, kLifetimeDiscards, kHoqLifetimeDiscards);
};

// IBA 16.1.4.11. The counters from the symbol errors on need kExtendedErrorCounters.
struct PortCountersExtended : Layout<PortCountersExtended, 184> {
  static constexpr AttributeId kId{0x001D};
  static constexpr ManagementClass kManagementClass = ManagementClass::kPerformance;

  static constexpr F<PortNumber> kPort{"port", "PortSelect", 8, 8};
  static constexpr F<uint16_t> kCounterSelect{"counter_select", "CounterSelect", 16, 16,
                                              FieldFormat::kHex};
  static constexpr F<uint32_t> kCounterSelect2{"counter_select2", "CounterSelect2", 32, 32,
                                               FieldFormat::kHex};
  static constexpr F<uint64_t> kTransmitData{"transmit_data", "PortXmitData", 64, 64};
  static constexpr F<uint64_t> kReceiveData{"receive_data", "PortRcvData", 128, 64};
  static constexpr F<uint64_t> kTransmitPackets{"transmit_packets", "PortXmitPkts", 192, 64};
  static constexpr F<uint64_t> kReceivePackets{"receive_packets", "PortRcvPkts", 256, 64};
  static constexpr F<uint64_t> kUnicastTransmitPackets{"unicast_transmit_packets",
                                                       "PortUnicastXmitPkts", 320, 64};
  static constexpr F<uint64_t> kUnicastReceivePackets{"unicast_receive_packets",
                                                      "PortUnicastRcvPkts", 384, 64};
  static constexpr F<uint64_t> kMulticastTransmitPackets{"multicast_transmit_packets",
                                                         "PortMulticastXmitPkts", 448, 64};
  static constexpr F<uint64_t> kMulticastReceivePackets{"multicast_receive_packets",
                                                        "PortMulticastRcvPkts", 512, 64};
  static constexpr F<uint64_t> kSymbolErrors{"symbol_errors", "SymbolErrorCounter", 576, 64};
  static constexpr F<uint64_t> kLinkErrorRecoveries{"link_error_recoveries",
                                                    "LinkErrorRecoveryCounter", 640, 64};
  static constexpr F<uint64_t> kLinkDowns{"link_downs", "LinkDownedCounter", 704, 64};
  static constexpr F<uint64_t> kReceiveErrors{"receive_errors", "PortRcvErrors", 768, 64};
  static constexpr F<uint64_t> kReceiveRemotePhysicalErrors{"receive_remote_physical_errors",
                                                            "PortRcvRemotePhysicalErrors", 832, 64};
  static constexpr F<uint64_t> kReceiveSwitchRelayErrors{"receive_switch_relay_errors",
                                                         "PortRcvSwitchRelayErrors", 896, 64};
  static constexpr F<uint64_t> kTransmitDiscards{"transmit_discards", "PortXmitDiscards", 960, 64};
  static constexpr F<uint64_t> kTransmitConstraintErrors{"transmit_constraint_errors",
                                                         "PortXmitConstraintErrors", 1024, 64};
  static constexpr F<uint64_t> kReceiveConstraintErrors{"receive_constraint_errors",
                                                        "PortRcvConstraintErrors", 1088, 64};
  static constexpr F<uint64_t> kLocalLinkIntegrityErrors{"local_link_integrity_errors",
                                                         "LocalLinkIntegrityErrors", 1152, 64};
  static constexpr F<uint64_t> kExcessiveBufferOverruns{"excessive_buffer_overruns",
                                                        "ExcessiveBufferOverrunErrors", 1216, 64};
  static constexpr F<uint64_t> kVl15Dropped{"vl15_dropped", "VL15Dropped", 1280, 64};
  static constexpr F<uint64_t> kTransmitWait{"transmit_wait", "PortXmitWait", 1344, 64};
  static constexpr F<uint64_t> kQp1Dropped{"qp1_dropped", "QP1Dropped", 1408, 64};
  static constexpr auto kFields = internal::FieldList(
      internal::Reserved(0, 8), kPort, kCounterSelect, kCounterSelect2, kTransmitData, kReceiveData,
      kTransmitPackets, kReceivePackets, kUnicastTransmitPackets, kUnicastReceivePackets,
      kMulticastTransmitPackets, kMulticastReceivePackets, kSymbolErrors, kLinkErrorRecoveries,
      kLinkDowns, kReceiveErrors, kReceiveRemotePhysicalErrors, kReceiveSwitchRelayErrors,
      kTransmitDiscards, kTransmitConstraintErrors, kReceiveConstraintErrors,
      kLocalLinkIntegrityErrors, kExcessiveBufferOverruns, kVl15Dropped, kTransmitWait,
      kQp1Dropped);
};

}  // namespace madrigal
