#include "madrigal/mad/cm/engine/messages.h"

namespace madrigal::internal {
namespace {

constexpr uint8_t kResponseTimeout = 20;
constexpr uint8_t kCmRetries = 15;
constexpr uint8_t kCaAckDelay = 15;
constexpr uint8_t kQpRetriesMax = 7;

// IBA 12.7.34. The code nearest to a round trip plus the adapter's delay.
uint8_t PathAckTimeout(uint8_t packet_lifetime) {
  const int round_trip = packet_lifetime + 1;
  const bool are_alike = std::abs(round_trip - kCaAckDelay) <= 1;
  return static_cast<uint8_t>(std::min(std::max<int>(round_trip, kCaAckDelay) + are_alike, 31));
}

// IBA 12.7.11. Beyond a router the LIDs mean nothing.
CmPath CmPathOf(const PathRecord& path) {
  const bool is_local = path.Get(PathRecord::kHopLimit) <= 1;
  return CmPath()
      .Set(CmPath::kLocalLid, is_local ? path.Get(PathRecord::kSourceLid) : kPermissiveLid)
      .Set(CmPath::kRemoteLid, is_local ? path.Get(PathRecord::kDestinationLid) : kPermissiveLid)
      .Set(CmPath::kLocalGid, path.Get(PathRecord::kSourceGid))
      .Set(CmPath::kRemoteGid, path.Get(PathRecord::kDestinationGid))
      .Set(CmPath::kFlowLabel, path.Get(PathRecord::kFlowLabel))
      .Set(CmPath::kRate, path.Get(PathRecord::kRate))
      .Set(CmPath::kTrafficClass, path.Get(PathRecord::kTrafficClass))
      .Set(CmPath::kHopLimit, path.Get(PathRecord::kHopLimit))
      .Set(CmPath::kSl, path.Get(PathRecord::kSl))
      .Set(CmPath::kSubnetLocal, is_local)
      .Set(CmPath::kAckTimeout, PathAckTimeout(path.Get(PathRecord::kPacketLifetime)));
}

// As in Linux, the PSN that an end sends is the first that it expects to receive.
template <typename Message>
CmQpSettings SettingsFor(const CmReq& req, const Message& from_peer, Address peer, uint32_t psn) {
  peer.qp = from_peer.Get(Message::kQp);
  return {.peer = peer,
          .mtu = req.Get(CmReq::kMtu),
          .send_psn = from_peer.Get(Message::kStartingPsn),
          .receive_psn = psn,
          .ack_timeout = req.Get(CmReq::kPrimaryPath).Get(CmPath::kAckTimeout),
          .retries = req.Get(CmReq::kRetries),
          .rnr_retries = from_peer.Get(Message::kRnrRetries),
          .initiator_depth = from_peer.Get(Message::kResponderResources),
          .responder_resources = from_peer.Get(Message::kInitiatorDepth)};
}

template <typename Message>
Message Offering(const CmOffer& offer, uint32_t psn) {
  return WithPrivateData(Message(), offer.private_data)
      .Set(Message::kQp, offer.qp)
      .Set(Message::kStartingPsn, psn)
      .Set(Message::kResponderResources, offer.responder_resources)
      .Set(Message::kInitiatorDepth, offer.initiator_depth)
      .Set(Message::kFlowControl, offer.flow_control)
      .Set(Message::kRnrRetries, std::min(offer.rnr_retries, kQpRetriesMax))
      .Set(Message::kSrq, offer.has_srq);
}

}  // namespace

Duration CmWaitOf(uint8_t code) {
  return std::chrono::milliseconds(int64_t{1} << std::clamp(code - 8, 0, 24));
}

CmReq MakeReq(const PathRecord& path, uint64_t service, const CmOffer& offer, uint32_t psn) {
  return Offering<CmReq>(offer, psn)
      .Set(CmReq::kServiceId, service)
      .Set(CmReq::kRemoteResponseTimeout, kResponseTimeout)
      .Set(CmReq::kLocalResponseTimeout, kResponseTimeout)
      .Set(CmReq::kCmRetries, kCmRetries)
      .Set(CmReq::kRetries, std::min(offer.retries, kQpRetriesMax))
      .Set(CmReq::kPKey, path.Get(PathRecord::kPKey))
      .Set(CmReq::kMtu, path.Get(PathRecord::kMtu))
      .Set(CmReq::kPrimaryPath, CmPathOf(path));
}

CmRep MakeRep(const CmOffer& offer, uint32_t psn) {
  return Offering<CmRep>(offer, psn).Set(CmRep::kTargetAckDelay, kCaAckDelay);
}

CmRej MakeRej(RejectReason reason, ByteView private_data) {
  return WithPrivateData(CmRej().Set(CmRej::kReason, reason), private_data);
}

std::optional<Packet> AnswerToStranger(const Packet& packet) {
  if (packet.Get(Header::kClass) != ManagementClass::kCommunication ||
      packet.Get(Header::kClassVersion) != UsualClassVersion(ManagementClass::kCommunication) ||
      packet.Get(Header::kMethod) != Method::kSend) {
    return std::nullopt;
  }
  const AttributeId message = packet.Get(Header::kAttribute);
  const uint64_t tid = packet.Get(Header::kTid);
  const auto ids = CmMessageIn<CmRtu>(packet);  // Every message begins like this one.
  const uint32_t theirs = ids.Get(CmRtu::kLocalId);
  const uint32_t ours = ids.Get(CmRtu::kRemoteId);
  if (message == CmReq::kId)
    return CmPacket(MakeRej(RejectReason::kInvalidServiceId).Set(CmRej::kRemoteId, theirs), tid);
  if (message == CmRep::kId) {
    return CmPacket(MakeRej(RejectReason::kInvalidCommunicationId)
                        .Set(CmRej::kLocalId, ours)
                        .Set(CmRej::kRemoteId, theirs)
                        .Set(CmRej::kAnswered, CmAnswered::kRep),
                    tid);
  }
  // The DREP that this node sent before it forgot the connection may have been lost.
  if (message == CmDreq::kId)
    return CmPacket(CmDrep().Set(CmDrep::kLocalId, ours).Set(CmDrep::kRemoteId, theirs), tid);
  if (message != CmSidrReq::kId) return std::nullopt;
  return CmPacket(
      CmSidrRep()
          .Set(CmSidrRep::kRequestId, theirs)
          .Set(CmSidrRep::kStatus, SidrStatus::kUnsupportedService)
          .Set(CmSidrRep::kServiceId, CmMessageIn<CmSidrReq>(packet).Get(CmSidrReq::kServiceId)),
      tid);
}

PathRecord ReversePathOf(const CmReq& req) {
  const CmPath path = req.Get(CmReq::kPrimaryPath);
  const uint8_t ack_timeout = path.Get(CmPath::kAckTimeout);
  return PathRecord()
      .Set(PathRecord::kServiceId, req.Get(CmReq::kServiceId))
      .Set(PathRecord::kDestinationGid, path.Get(CmPath::kLocalGid))
      .Set(PathRecord::kSourceGid, path.Get(CmPath::kRemoteGid))
      .Set(PathRecord::kDestinationLid, path.Get(CmPath::kLocalLid))
      .Set(PathRecord::kSourceLid, path.Get(CmPath::kRemoteLid))
      .Set(PathRecord::kFlowLabel, path.Get(CmPath::kFlowLabel))
      .Set(PathRecord::kHopLimit, path.Get(CmPath::kHopLimit))
      .Set(PathRecord::kTrafficClass, path.Get(CmPath::kTrafficClass))
      .Set(PathRecord::kReversible, true)
      .Set(PathRecord::kPKey, req.Get(CmReq::kPKey))
      .Set(PathRecord::kSl, path.Get(CmPath::kSl))
      .Set(PathRecord::kMtuSelector, Selector::kExactly)
      .Set(PathRecord::kMtu, req.Get(CmReq::kMtu))
      .Set(PathRecord::kRateSelector, Selector::kExactly)
      .Set(PathRecord::kRate, path.Get(CmPath::kRate))
      .Set(PathRecord::kPacketLifetimeSelector, Selector::kExactly)
      .Set(PathRecord::kPacketLifetime, static_cast<uint8_t>(std::max(ack_timeout - 1, 0)));
}

Address AddressAlong(const PathRecord& path, uint8_t lmc) {
  const unsigned path_bits = Raw(path.Get(PathRecord::kSourceLid)) & ((1U << lmc) - 1);
  Address address{.lid = path.Get(PathRecord::kDestinationLid),
                  .p_key = path.Get(PathRecord::kPKey),
                  .sl = path.Get(PathRecord::kSl),
                  .path_bits = static_cast<uint8_t>(path_bits)};
  if (path.Get(PathRecord::kHopLimit) > 0) {
    address.global = {.gid = path.Get(PathRecord::kDestinationGid),
                      .hop_limit = path.Get(PathRecord::kHopLimit),
                      .traffic_class = path.Get(PathRecord::kTrafficClass),
                      .flow_label = path.Get(PathRecord::kFlowLabel)};
  }
  return address;
}

CmQpSettings PassiveSettings(const CmReq& req, const Address& peer, uint32_t psn) {
  return SettingsFor(req, req, peer, psn);
}

CmQpSettings ActiveSettings(const CmReq& req, const CmRep& rep, const Address& peer) {
  return SettingsFor(req, rep, peer, req.Get(CmReq::kStartingPsn));
}

}  // namespace madrigal::internal
