// Every wire field, constant and enumerator of release 1.0. It stops compiling if one is gone.

#include "madrigal/ca/fabric.h"
#include "madrigal/mad/wire/rmpp.h"

namespace {

using namespace madrigal;

consteval bool Exist(const auto&... /*names*/) { return true; }

static_assert(Exist(QpType::kSmi, QpType::kGsi, QpType::kDatagram));
static_assert(Exist(LinkLayer::kInfiniBand, LinkLayer::kEthernet));
static_assert(Exist(NodeType::kUnknown, NodeType::kCa, NodeType::kSwitch, NodeType::kRouter));
static_assert(Exist(PortState::kNoChange, PortState::kDown, PortState::kInit, PortState::kArmed,
                    PortState::kActive));
static_assert(Exist(PhysicalState::kNoChange, PhysicalState::kSleep, PhysicalState::kPolling,
                    PhysicalState::kDisabled, PhysicalState::kTraining, PhysicalState::kLinkUp,
                    PhysicalState::kErrorRecovery, PhysicalState::kPhyTest));
static_assert(Exist(Mtu::kNoChange, Mtu::k256, Mtu::k512, Mtu::k1024, Mtu::k2048, Mtu::k4096));
static_assert(Exist(kLastUnicastLid, kFirstMulticastLid, kPermissiveLid, kDefaultSubnetPrefix,
                    kSmiQp, kGsiQp, kGsiQKey, kDefaultPKey));
static_assert(Exist(FieldFormat::kReserved, FieldFormat::kDecimal, FieldFormat::kHex,
                    FieldFormat::kKey, FieldFormat::kText, FieldFormat::kBytes, FieldFormat::kGid,
                    FieldFormat::kNested, FieldFormat::kNodeType, FieldFormat::kPortState,
                    FieldFormat::kPhysicalState, FieldFormat::kLinkDownState, FieldFormat::kMtu,
                    FieldFormat::kVlCap, FieldFormat::kOperationalVls, FieldFormat::kCapabilityMask,
                    FieldFormat::kCapabilityMask2, FieldFormat::kWidthActive,
                    FieldFormat::kWidthsEnabled, FieldFormat::kWidthsSupported,
                    FieldFormat::kSpeedActive, FieldFormat::kSpeeds, FieldFormat::kExtSpeedActive,
                    FieldFormat::kExtSpeedsEnabled, FieldFormat::kExtSpeedsSupported,
                    FieldFormat::kExt2SpeedActive, FieldFormat::kExt2Speeds));
static_assert(Exist(ManagementClass::kSubnetLidRouted, ManagementClass::kSubnetAdministration,
                    ManagementClass::kPerformance, ManagementClass::kBaseboard,
                    ManagementClass::kDevice, ManagementClass::kCommunication,
                    ManagementClass::kDeviceAdministration, ManagementClass::kBootInformation,
                    ManagementClass::kCongestionControl, ManagementClass::kSubnetDirected));
static_assert(Exist(Method::kGet, Method::kSet, Method::kSend, Method::kTrap, Method::kReport,
                    Method::kTrapRepress, Method::kGetTable, Method::kGetTraceTable,
                    Method::kGetMulti, Method::kDelete, Method::kGetResponse,
                    Method::kReportResponse, Method::kGetTableResponse, Method::kGetMultiResponse,
                    Method::kDeleteResponse));
static_assert(Exist(MadStatus::kOk, MadStatus::kBusy, MadStatus::kRedirect, MadStatus::kBadVersion,
                    MadStatus::kBadMethod, MadStatus::kBadAttribute, MadStatus::kBadValue,
                    MadStatus::kSaNoResources, MadStatus::kSaInvalidRequest,
                    MadStatus::kSaNoRecords, MadStatus::kSaTooManyRecords, MadStatus::kSaInvalidGid,
                    MadStatus::kSaTooFewComponents, MadStatus::kSaDenied));
static_assert(Exist(Header::kBaseVersion, Header::kClass, Header::kClassVersion, Header::kMethod,
                    Header::kStatus, Header::kClassSpecific, Header::kTid, Header::kAttribute,
                    Header::kModifier, Header::kFields));
static_assert(Exist(SmpHeader::kMKey, SmpHeader::kFields));
static_assert(Exist(DirectedHeader::kReturning, DirectedHeader::kStatus,
                    DirectedHeader::kHopPointer, DirectedHeader::kHopCount,
                    DirectedHeader::kSourceLid, DirectedHeader::kDestinationLid,
                    DirectedHeader::kInitialPathOffset, DirectedHeader::kReturnPathOffset,
                    DirectedHeader::kHopsMax));
static_assert(Exist(VendorHeader::kOui, VendorHeader::kFields));
static_assert(Exist(
    ClassPortInfo::kId, ClassPortInfo::kBaseVersion, ClassPortInfo::kClassVersion,
    ClassPortInfo::kCapabilityMask, ClassPortInfo::kCapabilityMask2, ClassPortInfo::kResponseTime,
    ClassPortInfo::kRedirectGid, ClassPortInfo::kRedirectTrafficClass, ClassPortInfo::kRedirectSl,
    ClassPortInfo::kRedirectFlowLabel, ClassPortInfo::kRedirectLid, ClassPortInfo::kRedirectPKey,
    ClassPortInfo::kRedirectQp, ClassPortInfo::kRedirectQKey, ClassPortInfo::kTrapGid,
    ClassPortInfo::kTrapTrafficClass, ClassPortInfo::kTrapSl, ClassPortInfo::kTrapFlowLabel,
    ClassPortInfo::kTrapLid, ClassPortInfo::kTrapPKey, ClassPortInfo::kTrapHopLimit,
    ClassPortInfo::kTrapQp, ClassPortInfo::kTrapQKey, ClassPortInfo::kFields));
static_assert(Exist(kMadSize));
static_assert(Exist(LinkWidth::k1x, LinkWidth::k2x, LinkWidth::k4x, LinkWidth::k8x,
                    LinkWidth::k12x));
static_assert(Exist(LinkSpeed::kSdr, LinkSpeed::kDdr, LinkSpeed::kQdr, LinkSpeed::kFdr10,
                    LinkSpeed::kFdr, LinkSpeed::kEdr, LinkSpeed::kHdr, LinkSpeed::kNdr,
                    LinkSpeed::kXdr));
static_assert(Exist(Trap::kPortInService, Trap::kPortOutOfService, Trap::kGroupCreated,
                    Trap::kGroupDeleted, Trap::kLinkStateChanged, Trap::kCapabilitiesChanged,
                    Trap::kBadMKey, Trap::kAll));
static_assert(Exist(Notice::kId, Notice::kUrgent, Notice::kSecurity, Notice::kSubnetManagement,
                    Notice::kInformational, Notice::kClassManager, Notice::kGeneric, Notice::kType,
                    Notice::kProducer, Notice::kTrap, Notice::kIssuerLid, Notice::kToggle,
                    Notice::kCount, Notice::kDetails, Notice::kIssuerGid, Notice::kFields,
                    Notice::kSubjectGid, Notice::kSwitchLid, Notice::kPortLid,
                    Notice::kNewCapabilityMask, Notice::kViolatorLid, Notice::kViolatingMethod,
                    Notice::kViolatingAttribute, Notice::kViolatingModifier,
                    Notice::kViolatingKey));
static_assert(Exist(PerfCapabilities::kAllPortSelect, PerfCapabilities::kExtendedWidth,
                    PerfCapabilities::kExtendedWidthWithoutCastCounters,
                    PerfCapabilities::kTransmitWait, PerfCapabilities::kRsFecCounters,
                    PerfCapabilities::kQp1Dropped, PerfCapabilities::kExtendedErrorCounters));
static_assert(Exist(PortCounters::kId, PortCounters::kManagementClass, PortCounters::kPort,
                    PortCounters::kCounterSelect, PortCounters::kSymbolErrors,
                    PortCounters::kLinkErrorRecoveries, PortCounters::kLinkDowns,
                    PortCounters::kReceiveErrors, PortCounters::kReceiveRemotePhysicalErrors,
                    PortCounters::kReceiveSwitchRelayErrors, PortCounters::kTransmitDiscards,
                    PortCounters::kTransmitConstraintErrors, PortCounters::kReceiveConstraintErrors,
                    PortCounters::kCounterSelect2, PortCounters::kLocalLinkIntegrityErrors,
                    PortCounters::kExcessiveBufferOverruns, PortCounters::kQp1Dropped,
                    PortCounters::kVl15Dropped, PortCounters::kTransmitData,
                    PortCounters::kReceiveData, PortCounters::kTransmitPackets,
                    PortCounters::kReceivePackets, PortCounters::kTransmitWait,
                    PortCounters::kFields));
static_assert(Exist(
    PortCountersExtended::kId, PortCountersExtended::kManagementClass, PortCountersExtended::kPort,
    PortCountersExtended::kCounterSelect, PortCountersExtended::kCounterSelect2,
    PortCountersExtended::kTransmitData, PortCountersExtended::kReceiveData,
    PortCountersExtended::kTransmitPackets, PortCountersExtended::kReceivePackets,
    PortCountersExtended::kUnicastTransmitPackets, PortCountersExtended::kUnicastReceivePackets,
    PortCountersExtended::kMulticastTransmitPackets, PortCountersExtended::kMulticastReceivePackets,
    PortCountersExtended::kSymbolErrors, PortCountersExtended::kLinkErrorRecoveries,
    PortCountersExtended::kLinkDowns, PortCountersExtended::kReceiveErrors,
    PortCountersExtended::kReceiveRemotePhysicalErrors,
    PortCountersExtended::kReceiveSwitchRelayErrors, PortCountersExtended::kTransmitDiscards,
    PortCountersExtended::kTransmitConstraintErrors, PortCountersExtended::kReceiveConstraintErrors,
    PortCountersExtended::kLocalLinkIntegrityErrors, PortCountersExtended::kExcessiveBufferOverruns,
    PortCountersExtended::kVl15Dropped, PortCountersExtended::kTransmitWait,
    PortCountersExtended::kQp1Dropped, PortCountersExtended::kFields));
static_assert(Exist(kAllPorts));
static_assert(Exist(
    PortInfo::kId, PortInfo::kManagementClass, PortInfo::kExtendedSpeedsModifier, PortInfo::kIsSm,
    PortInfo::kHasTraps, PortInfo::kHasSlMapping, PortInfo::kIsSmDisabled,
    PortInfo::kHasSystemImageGuid, PortInfo::kHasExtendedSpeeds, PortInfo::kHasCapabilityMask2,
    PortInfo::kHasCapabilityMaskNotice, PortInfo::kHasClientReregister,
    PortInfo::kHasPortInfoExtended, PortInfo::kHasWidth2x, PortInfo::kHasHdr, PortInfo::kHasNdr,
    PortInfo::kHasExtendedSpeeds2, PortInfo::kHasXdr, PortInfo::kMKey, PortInfo::kGidPrefix,
    PortInfo::kLid, PortInfo::kSmLid, PortInfo::kCapabilityMask, PortInfo::kDiagnosticCode,
    PortInfo::kMKeyLeasePeriod, PortInfo::kLocalPort, PortInfo::kLinkWidthEnabled,
    PortInfo::kLinkWidthSupported, PortInfo::kLinkWidthActive, PortInfo::kLinkSpeedSupported,
    PortInfo::kState, PortInfo::kPhysicalState, PortInfo::kLinkDownDefaultState,
    PortInfo::kMKeyProtectBits, PortInfo::kLmc, PortInfo::kLinkSpeedActive,
    PortInfo::kLinkSpeedEnabled, PortInfo::kNeighborMtu, PortInfo::kSmSl, PortInfo::kVlCap,
    PortInfo::kInitType, PortInfo::kVlHighLimit, PortInfo::kVlArbitrationHighCap,
    PortInfo::kVlArbitrationLowCap, PortInfo::kInitTypeReply, PortInfo::kMtuCap,
    PortInfo::kVlStallCount, PortInfo::kHoqLife, PortInfo::kOperationalVls,
    PortInfo::kPartitionEnforcementInbound, PortInfo::kPartitionEnforcementOutbound,
    PortInfo::kFilterRawInbound, PortInfo::kFilterRawOutbound, PortInfo::kMKeyViolations,
    PortInfo::kPKeyViolations, PortInfo::kQKeyViolations, PortInfo::kGuidCap,
    PortInfo::kClientReregister, PortInfo::kMulticastPKeyTrapSuppression, PortInfo::kSubnetTimeout,
    PortInfo::kResponseTime, PortInfo::kLocalPhysicalErrorThreshold,
    PortInfo::kOverrunErrorThreshold, PortInfo::kMaxCreditHint, PortInfo::kLinkSpeedExt2Active,
    PortInfo::kLinkSpeedExt2Supported, PortInfo::kLinkSpeedExt2Enabled,
    PortInfo::kLinkRoundTripLatency, PortInfo::kCapabilityMask2, PortInfo::kLinkSpeedExtActive,
    PortInfo::kLinkSpeedExtSupported, PortInfo::kLinkSpeedExtEnabled, PortInfo::kFields));
static_assert(Exist(PortInfoExtended::kId, PortInfoExtended::kManagementClass,
                    PortInfoExtended::kCapabilityMask, PortInfoExtended::kFecModeActive,
                    PortInfoExtended::kFdrFecModeSupported, PortInfoExtended::kFdrFecModeEnabled,
                    PortInfoExtended::kEdrFecModeSupported, PortInfoExtended::kEdrFecModeEnabled,
                    PortInfoExtended::kHdrFecModeSupported, PortInfoExtended::kHdrFecModeEnabled,
                    PortInfoExtended::kNdrFecModeSupported, PortInfoExtended::kNdrFecModeEnabled,
                    PortInfoExtended::kFields));
static_assert(Exist(MlnxExtPortInfo::kId, MlnxExtPortInfo::kManagementClass,
                    MlnxExtPortInfo::kFdr10, MlnxExtPortInfo::kStateChangeEnable,
                    MlnxExtPortInfo::kLinkSpeedSupported, MlnxExtPortInfo::kLinkSpeedEnabled,
                    MlnxExtPortInfo::kLinkSpeedActive, MlnxExtPortInfo::kFields));
static_assert(Exist(RmppType::kData, RmppType::kAck, RmppType::kStop, RmppType::kAbort));
static_assert(Exist(RmppStatus::kNormal, RmppStatus::kNoResources, RmppStatus::kTookTooLong,
                    RmppStatus::kInconsistentLast, RmppStatus::kInconsistentFirst,
                    RmppStatus::kBadType, RmppStatus::kWindowTooSmall, RmppStatus::kSegmentTooBig,
                    RmppStatus::kIllegalStatus, RmppStatus::kUnsupportedVersion,
                    RmppStatus::kTooManyRetries, RmppStatus::kUnspecified));
static_assert(Exist(RmppHeader::kVersion, RmppHeader::kType, RmppHeader::kResponseTime,
                    RmppHeader::kLast, RmppHeader::kFirst, RmppHeader::kActive, RmppHeader::kStatus,
                    RmppHeader::kSegment, RmppHeader::kLengthOrWindow, RmppHeader::kFields));
static_assert(Exist(Selector::kGreaterThan, Selector::kLessThan, Selector::kExactly,
                    Selector::kBest));
static_assert(Exist(SaHeader::kSmKey, SaHeader::kAttributeOffset, SaHeader::kComponentMask,
                    SaHeader::kFields));
static_assert(Exist(NodeRecord::kId, NodeRecord::kManagementClass, NodeRecord::kLid,
                    NodeRecord::kNodeInfo, NodeRecord::kDescription, NodeRecord::kFields));
static_assert(Exist(PortInfoRecord::kId, PortInfoRecord::kManagementClass, PortInfoRecord::kLid,
                    PortInfoRecord::kPort, PortInfoRecord::kOptions, PortInfoRecord::kPortInfo,
                    PortInfoRecord::kFields));
static_assert(Exist(SlToVlRecord::kId, SlToVlRecord::kManagementClass, SlToVlRecord::kLid,
                    SlToVlRecord::kInputPort, SlToVlRecord::kOutputPort, SlToVlRecord::kTable,
                    SlToVlRecord::kFields));
static_assert(Exist(SwitchInfoRecord::kId, SwitchInfoRecord::kManagementClass,
                    SwitchInfoRecord::kLid, SwitchInfoRecord::kSwitchInfo,
                    SwitchInfoRecord::kFields));
static_assert(Exist(LinearForwardingRecord::kId, LinearForwardingRecord::kManagementClass,
                    LinearForwardingRecord::kLid, LinearForwardingRecord::kBlock,
                    LinearForwardingRecord::kTable, LinearForwardingRecord::kFields));
static_assert(Exist(MulticastForwardingRecord::kId, MulticastForwardingRecord::kManagementClass,
                    MulticastForwardingRecord::kLid, MulticastForwardingRecord::kPosition,
                    MulticastForwardingRecord::kBlock, MulticastForwardingRecord::kTable,
                    MulticastForwardingRecord::kFields));
static_assert(Exist(SmInfoRecord::kId, SmInfoRecord::kManagementClass, SmInfoRecord::kLid,
                    SmInfoRecord::kSmInfo, SmInfoRecord::kFields));
static_assert(Exist(LinkRecord::kId, LinkRecord::kManagementClass, LinkRecord::kFromLid,
                    LinkRecord::kFromPort, LinkRecord::kToPort, LinkRecord::kToLid,
                    LinkRecord::kFields));
static_assert(Exist(GuidInfoRecord::kId, GuidInfoRecord::kManagementClass, GuidInfoRecord::kLid,
                    GuidInfoRecord::kBlock, GuidInfoRecord::kTable, GuidInfoRecord::kFields));
static_assert(Exist(ServiceRecord::kId, ServiceRecord::kManagementClass, ServiceRecord::kForever,
                    ServiceRecord::kServiceId, ServiceRecord::kGid, ServiceRecord::kPKey,
                    ServiceRecord::kLease, ServiceRecord::kKey, ServiceRecord::kName,
                    ServiceRecord::kData8, ServiceRecord::kData16, ServiceRecord::kData32,
                    ServiceRecord::kData64, ServiceRecord::kFields));
static_assert(Exist(PKeyRecord::kId, PKeyRecord::kManagementClass, PKeyRecord::kLid,
                    PKeyRecord::kBlock, PKeyRecord::kPort, PKeyRecord::kTable,
                    PKeyRecord::kFields));
static_assert(Exist(PathRecord::kId, PathRecord::kManagementClass, PathRecord::kServiceId,
                    PathRecord::kDestinationGid, PathRecord::kSourceGid,
                    PathRecord::kDestinationLid, PathRecord::kSourceLid, PathRecord::kRawTraffic,
                    PathRecord::kFlowLabel, PathRecord::kHopLimit, PathRecord::kTrafficClass,
                    PathRecord::kReversible, PathRecord::kPathCount, PathRecord::kPKey,
                    PathRecord::kQosClass, PathRecord::kSl, PathRecord::kMtuSelector,
                    PathRecord::kMtu, PathRecord::kRateSelector, PathRecord::kRate,
                    PathRecord::kPacketLifetimeSelector, PathRecord::kPacketLifetime,
                    PathRecord::kPreference, PathRecord::kFields));
static_assert(Exist(VlArbitrationRecord::kId, VlArbitrationRecord::kManagementClass,
                    VlArbitrationRecord::kLid, VlArbitrationRecord::kPort,
                    VlArbitrationRecord::kBlock, VlArbitrationRecord::kTable,
                    VlArbitrationRecord::kFields));
static_assert(Exist(McMemberRecord::kId, McMemberRecord::kManagementClass,
                    McMemberRecord::kFullMember, McMemberRecord::kNonMember,
                    McMemberRecord::kSendOnlyNonMember, McMemberRecord::kSendOnlyFullMember,
                    McMemberRecord::kMgid, McMemberRecord::kPortGid, McMemberRecord::kQKey,
                    McMemberRecord::kMlid, McMemberRecord::kMtuSelector, McMemberRecord::kMtu,
                    McMemberRecord::kTrafficClass, McMemberRecord::kPKey,
                    McMemberRecord::kRateSelector, McMemberRecord::kRate,
                    McMemberRecord::kPacketLifetimeSelector, McMemberRecord::kPacketLifetime,
                    McMemberRecord::kSl, McMemberRecord::kFlowLabel, McMemberRecord::kHopLimit,
                    McMemberRecord::kScope, McMemberRecord::kJoinState, McMemberRecord::kProxyJoin,
                    McMemberRecord::kFields));
static_assert(Exist(InformInfo::kId, InformInfo::kManagementClass, InformInfo::kGid,
                    InformInfo::kLidRangeBegin, InformInfo::kLidRangeEnd, InformInfo::kGeneric,
                    InformInfo::kSubscribe, InformInfo::kType, InformInfo::kTrap, InformInfo::kQp,
                    InformInfo::kResponseTime, InformInfo::kProducer, InformInfo::kFields));
static_assert(Exist(InformInfoRecord::kId, InformInfoRecord::kManagementClass,
                    InformInfoRecord::kSubscriberGid, InformInfoRecord::kNumber,
                    InformInfoRecord::kInformInfo, InformInfoRecord::kFields));
static_assert(Exist(SmState::kNotActive, SmState::kDiscovering, SmState::kStandby,
                    SmState::kMaster));
static_assert(Exist(NodeDescription::kId, NodeDescription::kManagementClass, NodeDescription::kText,
                    NodeDescription::kFields));
static_assert(Exist(NodeInfo::kId, NodeInfo::kManagementClass, NodeInfo::kBaseVersion,
                    NodeInfo::kClassVersion, NodeInfo::kNodeType, NodeInfo::kPortCount,
                    NodeInfo::kSystemImageGuid, NodeInfo::kNodeGuid, NodeInfo::kPortGuid,
                    NodeInfo::kPartitionCap, NodeInfo::kDeviceId, NodeInfo::kRevision,
                    NodeInfo::kLocalPort, NodeInfo::kVendorId, NodeInfo::kFields));
static_assert(Exist(SwitchInfo::kId, SwitchInfo::kManagementClass, SwitchInfo::kLinearFdbCap,
                    SwitchInfo::kRandomFdbCap, SwitchInfo::kMulticastFdbCap,
                    SwitchInfo::kLinearFdbTop, SwitchInfo::kDefaultPort,
                    SwitchInfo::kDefaultMulticastPrimaryPort,
                    SwitchInfo::kDefaultMulticastNotPrimaryPort, SwitchInfo::kLifetime,
                    SwitchInfo::kPortStateChange, SwitchInfo::kOptimizedSlToVlMapping,
                    SwitchInfo::kLidsPerPort, SwitchInfo::kPartitionEnforcementCap,
                    SwitchInfo::kInboundEnforcementCap, SwitchInfo::kOutboundEnforcementCap,
                    SwitchInfo::kFilterRawInboundCap, SwitchInfo::kFilterRawOutboundCap,
                    SwitchInfo::kEnhancedPort0, SwitchInfo::kMulticastFdbTop, SwitchInfo::kFields));
static_assert(Exist(GuidInfo::kId, GuidInfo::kManagementClass));
static_assert(Exist(PKeyTable::kId, PKeyTable::kManagementClass));
static_assert(Exist(SlToVlTable::kId, SlToVlTable::kManagementClass));
static_assert(Exist(VlArbitrationTable::kId, VlArbitrationTable::kManagementClass,
                    VlArbitrationTable::kFirstLowBlock, VlArbitrationTable::kFirstHighBlock));
static_assert(Exist(LinearForwardingTable::kId, LinearForwardingTable::kManagementClass,
                    LinearForwardingTable::kNoRoute));
static_assert(Exist(MulticastForwardingTable::kId, MulticastForwardingTable::kManagementClass));
static_assert(Exist(SmInfo::kId, SmInfo::kManagementClass, SmInfo::kGuid, SmInfo::kSmKey,
                    SmInfo::kActivityCount, SmInfo::kPriority, SmInfo::kState, SmInfo::kFields));
static_assert(Exist(LedInfo::kId, LedInfo::kManagementClass, LedInfo::kOn, LedInfo::kFields));
static_assert(Exist(PnpEventType::kCaAdded, PnpEventType::kCaRemoved, PnpEventType::kPortAdded,
                    PnpEventType::kPortRemoved, PnpEventType::kPortInit, PnpEventType::kPortArmed,
                    PnpEventType::kPortActive, PnpEventType::kPortDown, PnpEventType::kPKeysChanged,
                    PnpEventType::kGidsChanged, PnpEventType::kLidChanged, PnpEventType::kSmChanged,
                    PnpEventType::kSubnetTimeoutChanged, PnpEventType::kClientReregister,
                    PnpEventType::kInitialStateDone));
static_assert(Exist(SubnetGap::Kind::kUnknownNeighbor, SubnetGap::Kind::kMissingAttribute,
                    SubnetGap::Kind::kDuplicateGuid));
static_assert(Exist(PortRef::kNoNode));

}  // namespace
