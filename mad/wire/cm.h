// The messages of the connection manager (IBA 12.6). Each has the method Send, and goes to QP1.
//
// "Local" is the sender's end. A timeout stands for 4.096 us times 2 to its power.
#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal {

// IBA 12.6.7.2. Any other number is valid too.
enum class RejectReason : uint16_t {
  kNoQp = 1,
  kNoResources = 3,
  kTimeout = 4,
  kUnsupportedRequest = 5,
  kInvalidCommunicationId = 6,
  kInvalidServiceId = 8,  // Nobody listens.
  kInvalidTransport = 9,
  kStaleConnection = 10,
  kInvalidGid = 12,
  kInvalidLid = 13,
  kInvalidMtu = 26,
  kConsumer = 28,  // The program refused.
};

// Which message an MRA or a REJ answers.
enum class CmAnswered : uint8_t { kReq = 0, kRep = 1, kOther = 2 };

// IBA 12.11.2.1.
enum class SidrStatus : uint8_t {
  kValid = 0,
  kUnsupportedService = 1,
  kRejected = 2,
  kNoQp = 3,
  kRedirect = 4,
  kUnsupportedVersion = 5,
};

// A path in a REQ.
struct CmPath : Layout<CmPath, 44> {
  static constexpr F<Lid> kLocalLid{"local_lid", "LocalPortLID", 0, 16};
  static constexpr F<Lid> kRemoteLid{"remote_lid", "RemotePortLID", 16, 16};
  static constexpr F<Gid> kLocalGid{"local_gid", "LocalPortGID", 32, 128, FieldFormat::kGid};
  static constexpr F<Gid> kRemoteGid{"remote_gid", "RemotePortGID", 160, 128, FieldFormat::kGid};
  static constexpr F<uint32_t> kFlowLabel{"flow_label", "FlowLabel", 288, 20};
  static constexpr F<uint8_t> kRate{"rate", "PacketRate", 314, 6};
  static constexpr F<uint8_t> kTrafficClass{"traffic_class", "TrafficClass", 320, 8};
  static constexpr F<uint8_t> kHopLimit{"hop_limit", "HopLimit", 328, 8};
  static constexpr F<uint8_t> kSl{"sl", "SL", 336, 4};
  static constexpr F<bool> kSubnetLocal{"subnet_local", "SubnetLocal", 340, 1};
  static constexpr F<uint8_t> kAckTimeout{"ack_timeout", "LocalACKTimeout", 344, 5};
  static constexpr auto kFields = internal::FieldList(
      kLocalLid, kRemoteLid, kLocalGid, kRemoteGid, kFlowLabel, internal::Reserved(308, 6), kRate,
      kTrafficClass, kHopLimit, kSl, kSubnetLocal, internal::Reserved(341, 3), kAckTimeout,
      internal::Reserved(349, 3));
};

// IBA 12.6.5. Asks for a connection.
struct CmReq : Layout<CmReq, 232> {
  static constexpr AttributeId kId{0x0010};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kLocalId{"local_id", "LocalCommID", 0, 32, FieldFormat::kHex};
  static constexpr F<uint64_t> kServiceId{"service_id", "ServiceID", 64, 64, FieldFormat::kHex};
  static constexpr F<Guid> kCaGuid{"ca_guid", "LocalCAGUID", 128, 64, FieldFormat::kHex};
  static constexpr F<uint32_t> kQKey{"q_key", "LocalQKey", 224, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kQp{"qp", "LocalQPN", 256, 24, FieldFormat::kHex};
  static constexpr F<uint8_t> kResponderResources{"responder_resources", "ResponderResources", 280,
                                                  8};
  static constexpr F<uint32_t> kLocalEec{"local_eec", "LocalEECN", 288, 24, FieldFormat::kHex};
  static constexpr F<uint8_t> kInitiatorDepth{"initiator_depth", "InitiatorDepth", 312, 8};
  static constexpr F<uint32_t> kRemoteEec{"remote_eec", "RemoteEECN", 320, 24, FieldFormat::kHex};
  static constexpr F<uint8_t> kRemoteResponseTimeout{"remote_response_timeout",
                                                     "RemoteCMResponseTimeout", 344, 5};
  // 0 is RC, 1 is UC and 2 is RD.
  static constexpr F<uint8_t> kTransport{"transport", "TransportServiceType", 349, 2};
  static constexpr F<bool> kFlowControl{"flow_control", "EndToEndFlowControl", 351, 1};
  static constexpr F<uint32_t> kStartingPsn{"starting_psn", "StartingPSN", 352, 24,
                                            FieldFormat::kHex};
  static constexpr F<uint8_t> kLocalResponseTimeout{"local_response_timeout",
                                                    "LocalCMResponseTimeout", 376, 5};
  static constexpr F<uint8_t> kRetries{"retries", "RetryCount", 381, 3};
  static constexpr F<uint16_t> kPKey{"p_key", "PartitionKey", 384, 16, FieldFormat::kHex};
  static constexpr F<Mtu> kMtu{"mtu", "PathPacketPayloadMTU", 400, 4, FieldFormat::kMtu};
  static constexpr F<bool> kRdcExists{"rdc_exists", "RDCExists", 404, 1};
  static constexpr F<uint8_t> kRnrRetries{"rnr_retries", "RNRRetryCount", 405, 3};
  static constexpr F<uint8_t> kCmRetries{"cm_retries", "MaxCMRetries", 408, 4};
  static constexpr F<bool> kSrq{"srq", "SRQ", 412, 1};
  static constexpr F<uint8_t> kExtendedTransport{"extended_transport", "ExtendedTransportType", 413,
                                                 3};
  static constexpr F<CmPath> kPrimaryPath{"primary_path", "PrimaryPath", 416, 352,
                                          FieldFormat::kNested};
  static constexpr F<CmPath> kAlternatePath{"alternate_path", "AlternatePath", 768, 352,
                                            FieldFormat::kNested};
  static constexpr F<std::array<uint8_t, 92>> kPrivateData{"private_data", "PrivateData", 1120, 736,
                                                           FieldFormat::kBytes};
  static constexpr auto kFields = internal::FieldList(
      kLocalId, internal::Reserved(32, 32), kServiceId, kCaGuid, internal::Reserved(192, 32), kQKey,
      kQp, kResponderResources, kLocalEec, kInitiatorDepth, kRemoteEec, kRemoteResponseTimeout,
      kTransport, kFlowControl, kStartingPsn, kLocalResponseTimeout, kRetries, kPKey, kMtu,
      kRdcExists, kRnrRetries, kCmRetries, kSrq, kExtendedTransport, kPrimaryPath, kAlternatePath,
      kPrivateData);
};

// IBA 12.6.6. Asks for more time to answer.
struct CmMra : Layout<CmMra, 232> {
  static constexpr AttributeId kId{0x0011};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kLocalId{"local_id", "LocalCommID", 0, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kRemoteId{"remote_id", "RemoteCommID", 32, 32, FieldFormat::kHex};
  static constexpr F<CmAnswered> kAnswered{"answered", "MessageMRAed", 64, 2};
  static constexpr F<uint8_t> kServiceTimeout{"service_timeout", "ServiceTimeout", 72, 5};
  static constexpr F<std::array<uint8_t, 222>> kPrivateData{"private_data", "PrivateData", 80, 1776,
                                                            FieldFormat::kBytes};
  static constexpr auto kFields =
      internal::FieldList(kLocalId, kRemoteId, kAnswered, internal::Reserved(66, 6),
                          kServiceTimeout, internal::Reserved(77, 3), kPrivateData);
};

// IBA 12.6.7. Refuses a connection, or gives it up.
struct CmRej : Layout<CmRej, 232> {
  static constexpr AttributeId kId{0x0012};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kLocalId{"local_id", "LocalCommID", 0, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kRemoteId{"remote_id", "RemoteCommID", 32, 32, FieldFormat::kHex};
  static constexpr F<CmAnswered> kAnswered{"answered", "MessageRejected", 64, 2};
  static constexpr F<uint8_t> kInfoLength{"info_length", "RejectInfoLength", 72, 7};
  static constexpr F<RejectReason> kReason{"reason", "Reason", 80, 16};
  static constexpr F<std::array<uint8_t, 72>> kInfo{"info", "ARI", 96, 576, FieldFormat::kBytes};
  static constexpr F<std::array<uint8_t, 148>> kPrivateData{"private_data", "PrivateData", 672,
                                                            1184, FieldFormat::kBytes};
  static constexpr auto kFields =
      internal::FieldList(kLocalId, kRemoteId, kAnswered, internal::Reserved(66, 6), kInfoLength,
                          internal::Reserved(79, 1), kReason, kInfo, kPrivateData);
};

// IBA 12.6.8. Accepts a connection.
struct CmRep : Layout<CmRep, 232> {
  static constexpr AttributeId kId{0x0013};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kLocalId{"local_id", "LocalCommID", 0, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kRemoteId{"remote_id", "RemoteCommID", 32, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kQKey{"q_key", "LocalQKey", 64, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kQp{"qp", "LocalQPN", 96, 24, FieldFormat::kHex};
  static constexpr F<uint32_t> kLocalEec{"local_eec", "LocalEECN", 128, 24, FieldFormat::kHex};
  static constexpr F<uint32_t> kStartingPsn{"starting_psn", "StartingPSN", 160, 24,
                                            FieldFormat::kHex};
  static constexpr F<uint8_t> kResponderResources{"responder_resources", "ResponderResources", 192,
                                                  8};
  static constexpr F<uint8_t> kInitiatorDepth{"initiator_depth", "InitiatorDepth", 200, 8};
  static constexpr F<uint8_t> kTargetAckDelay{"target_ack_delay", "TargetACKDelay", 208, 5};
  static constexpr F<uint8_t> kFailover{"failover", "FailoverAccepted", 213, 2};
  static constexpr F<bool> kFlowControl{"flow_control", "EndToEndFlowControl", 215, 1};
  static constexpr F<uint8_t> kRnrRetries{"rnr_retries", "RNRRetryCount", 216, 3};
  static constexpr F<bool> kSrq{"srq", "SRQ", 219, 1};
  static constexpr F<Guid> kCaGuid{"ca_guid", "LocalCAGUID", 224, 64, FieldFormat::kHex};
  static constexpr F<std::array<uint8_t, 196>> kPrivateData{"private_data", "PrivateData", 288,
                                                            1568, FieldFormat::kBytes};
  static constexpr auto kFields = internal::FieldList(
      kLocalId, kRemoteId, kQKey, kQp, internal::Reserved(120, 8), kLocalEec,
      internal::Reserved(152, 8), kStartingPsn, internal::Reserved(184, 8), kResponderResources,
      kInitiatorDepth, kTargetAckDelay, kFailover, kFlowControl, kRnrRetries, kSrq,
      internal::Reserved(220, 4), kCaGuid, kPrivateData);
};

// IBA 12.6.9. Says that the connection is ready to use.
struct CmRtu : Layout<CmRtu, 232> {
  static constexpr AttributeId kId{0x0014};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kLocalId{"local_id", "LocalCommID", 0, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kRemoteId{"remote_id", "RemoteCommID", 32, 32, FieldFormat::kHex};
  static constexpr F<std::array<uint8_t, 224>> kPrivateData{"private_data", "PrivateData", 64, 1792,
                                                            FieldFormat::kBytes};
  static constexpr auto kFields = internal::FieldList(kLocalId, kRemoteId, kPrivateData);
};

// IBA 12.6.10. Asks to disconnect.
struct CmDreq : Layout<CmDreq, 232> {
  static constexpr AttributeId kId{0x0015};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kLocalId{"local_id", "LocalCommID", 0, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kRemoteId{"remote_id", "RemoteCommID", 32, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kRemoteQp{"remote_qp", "RemoteQPN", 64, 24, FieldFormat::kHex};
  static constexpr F<std::array<uint8_t, 220>> kPrivateData{"private_data", "PrivateData", 96, 1760,
                                                            FieldFormat::kBytes};
  static constexpr auto kFields =
      internal::FieldList(kLocalId, kRemoteId, kRemoteQp, internal::Reserved(88, 8), kPrivateData);
};

// IBA 12.6.11. Answers a DREQ.
struct CmDrep : Layout<CmDrep, 232> {
  static constexpr AttributeId kId{0x0016};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kLocalId{"local_id", "LocalCommID", 0, 32, FieldFormat::kHex};
  static constexpr F<uint32_t> kRemoteId{"remote_id", "RemoteCommID", 32, 32, FieldFormat::kHex};
  static constexpr F<std::array<uint8_t, 224>> kPrivateData{"private_data", "PrivateData", 64, 1792,
                                                            FieldFormat::kBytes};
  static constexpr auto kFields = internal::FieldList(kLocalId, kRemoteId, kPrivateData);
};

// IBA 12.11.1. Asks which datagram QP offers a service.
struct CmSidrReq : Layout<CmSidrReq, 232> {
  static constexpr AttributeId kId{0x0017};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kRequestId{"request_id", "RequestID", 0, 32, FieldFormat::kHex};
  static constexpr F<uint16_t> kPKey{"p_key", "PartitionKey", 32, 16, FieldFormat::kHex};
  static constexpr F<uint64_t> kServiceId{"service_id", "ServiceID", 64, 64, FieldFormat::kHex};
  static constexpr F<std::array<uint8_t, 216>> kPrivateData{"private_data", "PrivateData", 128,
                                                            1728, FieldFormat::kBytes};
  static constexpr auto kFields =
      internal::FieldList(kRequestId, kPKey, internal::Reserved(48, 16), kServiceId, kPrivateData);
};

// IBA 12.11.2. Answers a SIDR_REQ.
struct CmSidrRep : Layout<CmSidrRep, 232> {
  static constexpr AttributeId kId{0x0018};
  static constexpr ManagementClass kManagementClass = ManagementClass::kCommunication;

  static constexpr F<uint32_t> kRequestId{"request_id", "RequestID", 0, 32, FieldFormat::kHex};
  static constexpr F<SidrStatus> kStatus{"status", "Status", 32, 8};
  static constexpr F<uint8_t> kInfoLength{"info_length", "AdditionalInfoLength", 40, 8};
  static constexpr F<uint32_t> kQp{"qp", "QPN", 64, 24, FieldFormat::kHex};
  static constexpr F<uint64_t> kServiceId{"service_id", "ServiceID", 96, 64, FieldFormat::kHex};
  static constexpr F<uint32_t> kQKey{"q_key", "QKey", 160, 32, FieldFormat::kHex};
  static constexpr F<std::array<uint8_t, 72>> kInfo{"info", "AdditionalInfo", 192, 576,
                                                    FieldFormat::kBytes};
  static constexpr F<std::array<uint8_t, 136>> kPrivateData{"private_data", "PrivateData", 768,
                                                            1088, FieldFormat::kBytes};
  static constexpr auto kFields =
      internal::FieldList(kRequestId, kStatus, kInfoLength, internal::Reserved(48, 16), kQp,
                          internal::Reserved(88, 8), kServiceId, kQKey, kInfo, kPrivateData);
};

// IBA annex A11. What the private data of a request begins with, if it is to an IP address. An IPv4
// address is in the last four bytes of its field.
struct CmIpHeader : Layout<CmIpHeader, 36> {
  static constexpr F<uint8_t> kVersion{"version", "Version", 0, 8};
  static constexpr F<uint8_t> kIpVersion{"ip_version", "IPVersion", 8, 4};
  static constexpr F<uint16_t> kSourcePort{"source_port", "SourcePort", 16, 16};
  static constexpr F<Gid> kSource{"source", "SourceIP", 32, 128, FieldFormat::kGid};
  static constexpr F<Gid> kDestination{"destination", "DestinationIP", 160, 128, FieldFormat::kGid};
  static constexpr auto kFields = internal::FieldList(
      kVersion, kIpVersion, internal::Reserved(12, 4), kSourcePort, kSource, kDestination);
};

}  // namespace madrigal
