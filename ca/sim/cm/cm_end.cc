// How an ID connects and disconnects. cm_end_addresses.cc has the steps before that.
//
// The engine ignores a call that its state does not allow, so a step makes each call that it can
// mean.

#include "madrigal/ca/sim/cm/cm_end.h"

namespace madrigal::internal {

IncomingRequest IncomingRequest::In(const CmNews& news) {
  const bool is_datagram = news.kind == CmNews::Kind::kSidrReqReceived;
  const auto req = CmMessageIn<CmReq>(news.packet);
  const auto sidr_req = CmMessageIn<CmSidrReq>(news.packet);
  const ByteView data = is_datagram ? PrivateDataOf(sidr_req) : PrivateDataOf(req);
  const uint64_t service =
      is_datagram ? sidr_req.Get(CmSidrReq::kServiceId) : req.Get(CmReq::kServiceId);
  IncomingRequest request{news, is_datagram, {.service = service}, {}, {data.begin(), data.end()}};
  const auto header = CmIpHeader::FromBytes(data);
  const uint8_t ip_version = header.Get(CmIpHeader::kIpVersion);
  if (header.Get(CmIpHeader::kVersion) != 0 || (ip_version != 4 && ip_version != 6)) return request;
  const auto family = ip_version == 4 ? CmAddress::Family::kIpv4 : CmAddress::Family::kIpv6;
  request.target = {family, header.Get(CmIpHeader::kDestination), service};
  request.origin = {family, header.Get(CmIpHeader::kSource),
                    ServiceIdOf(request.target.space(), header.Get(CmIpHeader::kSourcePort))};
  return request;
}

CmEnd::~CmEnd() {
  if (phase_ == Phase::kAskingForRoute) node_.CancelPathQuery(known_.port, path_query_);
  if (binding_) node_.port_table().Remove(*binding_);
  if (communication_id_ != 0) node_.Abandon(communication_id_);
}

CmEvent CmEnd::EventOf(CmEvent::Kind kind, int32_t status, std::string cause) const {
  CmEvent event = known_;
  event.kind = kind;
  event.status = status;
  event.cause = std::move(cause);
  return event;
}

void CmEnd::Tell(CmEvent::Kind kind, int32_t status, std::string cause) const {
  user_.OnCmEvent(EventOf(kind, status, std::move(cause)));
}

void CmEnd::TellOf(CmEvent::Kind kind, ByteView private_data, int32_t status) const {
  CmEvent event = EventOf(kind, status);
  event.private_data.assign(private_data.begin(), private_data.end());
  user_.OnCmEvent(std::move(event));
}

Address CmEnd::PeerAddress() const {
  return AddressAlong(known_.path, node_.port(known_.port)->info.Get(PortInfo::kLmc));
}

std::vector<uint8_t> CmEnd::WithIpHeader(const std::vector<uint8_t>& private_data) const {
  if (!known_.source.is_ip()) return private_data;
  const CmIpHeader header =
      CmIpHeader()
          .Set(CmIpHeader::kIpVersion, known_.source.family == CmAddress::Family::kIpv4 ? 4 : 6)
          .Set(CmIpHeader::kSourcePort, known_.source.port())
          .Set(CmIpHeader::kSource, known_.source.host)
          .Set(CmIpHeader::kDestination, known_.destination.host);
  std::vector<uint8_t> whole(CmIpHeader::kSize + private_data.size());
  std::ranges::copy(private_data, std::ranges::copy(header.bytes, whole.begin()).out);
  return whole;
}

void CmEnd::Do(const cm_step::Connect& step) {
  if (phase_ != Phase::kRouteKnown) return Tell(CmEvent::Kind::kConnectError, -EINVAL);
  CmOffer offer = step.offer;
  offer.private_data = WithIpHeader(offer.private_data);
  const CmWay way{known_.port, PeerAddress()};
  const uint64_t service = known_.destination.service;
  req_ = MakeReq(known_.path, service, offer, node_.NewPsn());
  const CmSidrReq sidr_req = WithPrivateData(CmSidrReq(), offer.private_data)
                                 .Set(CmSidrReq::kPKey, way.peer.p_key)
                                 .Set(CmSidrReq::kServiceId, service);
  std::optional<CommunicationId> id;
  node_.WithEngine([&](CmEngine& engine) {
    id = is_datagram_ ? engine.SendSidrReq(sidr_req, way) : engine.SendReq(req_, way);
  });
  if (!id) return Tell(CmEvent::Kind::kConnectError, -ENOMEM, "this host has too many connections");
  phase_ = Phase::kAsked;
  node_.Adopt(communication_id_ = *id, *this);
}

bool CmEnd::TakeRequest(const IncomingRequest& request) {
  CmEnd* const end = user_.AddRequestEnd();
  if (end != nullptr) end->BecomeRequest(request, *this);
  return end != nullptr;
}

void CmEnd::BecomeRequest(const IncomingRequest& request, const CmEnd& listener) {
  const CmWay& way = request.news.way;
  phase_ = Phase::kAsked;
  is_datagram_ = request.is_datagram;
  node_.Adopt(communication_id_ = request.news.id, *this);
  known_.listener = listener.known_.id;
  known_.port = way.port;
  known_.qp.peer = way.peer;
  known_.path.Set(PathRecord::kSourceGid, node_.port(way.port)->gid())
      .Set(PathRecord::kPKey, way.peer.p_key);
  if (!is_datagram_) NoteReq(request.news);
  if (listener.known_.source.is_ip()) {
    known_.source = request.target;
    known_.destination = request.origin;
    return TellOf(CmEvent::Kind::kConnectRequest,
                  ByteView(request.private_data).subspan(CmIpHeader::kSize));
  }
  constexpr auto kGid = CmAddress::Family::kGid;
  known_.source = {kGid, known_.path.Get(PathRecord::kSourceGid), request.target.service};
  known_.destination = {kGid, known_.path.Get(PathRecord::kDestinationGid)};
  TellOf(CmEvent::Kind::kConnectRequest, request.private_data);
}

// IBA 12.7.11. Where the REQ gives no LIDs, those of its packet count.
void CmEnd::NoteReq(const CmNews& news) {
  const auto req = CmMessageIn<CmReq>(news.packet);
  PathRecord& path = known_.path = ReversePathOf(req);
  if (path.Get(PathRecord::kDestinationLid) == kPermissiveLid)
    path.Set(PathRecord::kDestinationLid, news.way.peer.lid);
  if (path.Get(PathRecord::kSourceLid) == kPermissiveLid) {
    const int lid = Raw(node_.port(known_.port)->lid()) | news.way.peer.path_bits;
    path.Set(PathRecord::kSourceLid, static_cast<Lid>(lid));
  }
  known_.peer_node = req.Get(CmReq::kCaGuid);
  known_.peer_has_flow_control = req.Get(CmReq::kFlowControl);
  known_.peer_has_srq = req.Get(CmReq::kSrq);
  known_.qp = PassiveSettings(req, PeerAddress(), node_.NewPsn());
}

void CmEnd::Do(const cm_step::Accept& step) {
  const CmOffer& offer = step.offer;
  node_.WithEngine([&](CmEngine& engine) {
    engine.SendRep(communication_id_, MakeRep(offer, known_.qp.receive_psn));
    engine.SendSidrRep(communication_id_, WithPrivateData(CmSidrRep(), offer.private_data)
                                              .Set(CmSidrRep::kQp, offer.qp)
                                              .Set(CmSidrRep::kQKey, offer.q_key));
  });
}

void CmEnd::Do(const cm_step::Establish& /*step*/) {
  node_.WithEngine([&](CmEngine& engine) {
    engine.SendRtu(communication_id_);
    if (engine.Establish(communication_id_)) Tell(CmEvent::Kind::kEstablished);
  });
}

void CmEnd::Do(const cm_step::Reject& step) {
  node_.WithEngine([&](CmEngine& engine) {
    engine.SendRej(communication_id_, MakeRej(step.reason, step.private_data));
    engine.SendSidrRep(communication_id_, WithPrivateData(CmSidrRep(), step.private_data)
                                              .Set(CmSidrRep::kStatus, SidrStatus::kRejected));
  });
}

void CmEnd::Do(const cm_step::Disconnect& /*step*/) {
  node_.WithEngine([&](CmEngine& engine) {
    engine.SendDreq(communication_id_);
    engine.SendDrep(communication_id_);
  });
}

void CmEnd::OnNews(const CmNews& news) {
  using News = CmNews::Kind;
  using enum CmEvent::Kind;
  switch (news.kind) {
    case News::kRepReceived:
      return OnRep(CmMessageIn<CmRep>(news.packet));
    case News::kSidrRepReceived:
      return OnSidrRep(CmMessageIn<CmSidrRep>(news.packet));
    case News::kRtuReceived:
      return Tell(kEstablished);
    case News::kRejReceived: {
      const auto rej = CmMessageIn<CmRej>(news.packet);
      return TellOf(kRejected, PrivateDataOf(rej), Raw(rej.Get(CmRej::kReason)));
    }
    case News::kDreqReceived:
    case News::kDrepReceived:
    case News::kDreqError:
      if (std::exchange(phase_, Phase::kEnded) == Phase::kEnded) return;
      return Tell(kDisconnected, news.kind == News::kDreqError ? -ETIMEDOUT : 0);
    case News::kTimewaitExit:
      return Tell(kTimewaitExit);
    default:
      return Tell(kUnreachable, -ETIMEDOUT);
  }
}

void CmEnd::OnRep(const CmRep& rep) {
  known_.peer_node = rep.Get(CmRep::kCaGuid);
  known_.peer_has_flow_control = rep.Get(CmRep::kFlowControl);
  known_.peer_has_srq = rep.Get(CmRep::kSrq);
  known_.qp = ActiveSettings(req_, rep, PeerAddress());
  TellOf(CmEvent::Kind::kConnectResponse, PrivateDataOf(rep));
}

void CmEnd::OnSidrRep(const CmSidrRep& rep) {
  known_.qp.peer = PeerAddress();
  known_.qp.peer.qp = rep.Get(CmSidrRep::kQp);
  known_.qp.peer.q_key = rep.Get(CmSidrRep::kQKey);
  const SidrStatus status = rep.Get(CmSidrRep::kStatus);
  TellOf(status == SidrStatus::kValid ? CmEvent::Kind::kEstablished : CmEvent::Kind::kUnreachable,
         PrivateDataOf(rep), Raw(status));
}

}  // namespace madrigal::internal
