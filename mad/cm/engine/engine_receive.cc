// What the engine does with each message that comes (IBA 12.9.7).

#include "madrigal/mad/cm/engine/engine.h"

namespace madrigal::internal {
namespace {

// About a minute, as in Linux's RDMA CM.
constexpr uint8_t kMraServiceTimeout = 24;
constexpr uint8_t kReliableDatagram = 2;

CmMra MakeMra(CmAnswered answered) {
  return CmMra().Set(CmMra::kAnswered, answered).Set(CmMra::kServiceTimeout, kMraServiceTimeout);
}

// IBA 12.6.7.2. These reasons come with a value that would do.
CmRej RejWithInfo(RejectReason reason, ByteView info) {
  CmRej rej = MakeRej(reason).Set(CmRej::kInfoLength, static_cast<uint8_t>(info.size()));
  std::ranges::copy(info, &rej.bytes[CmRej::kInfo.bit / 8]);
  return rej;
}

std::optional<CmRej> FindFault(const CmReq& req, const CmArrival& arrival) {
  const CmPath path = req.Get(CmReq::kPrimaryPath);
  const PortAttributes& port = arrival.port;
  if (!arrival.listens(req.Get(CmReq::kServiceId), /*is_datagram=*/false))
    return MakeRej(RejectReason::kInvalidServiceId);
  if (std::ranges::count(port.gids, path.Get(CmPath::kRemoteGid)) == 0)
    return RejWithInfo(RejectReason::kInvalidGid, ToBytes(port.gid()));
  if (const Lid lid = path.Get(CmPath::kRemoteLid);
      lid != kPermissiveLid && !InLidRange(lid, port.lid, port.lmc)) {
    return RejWithInfo(
        RejectReason::kInvalidLid,
        std::array{static_cast<uint8_t>(Raw(port.lid) >> 8), static_cast<uint8_t>(Raw(port.lid))});
  }
  if (req.Get(CmReq::kMtu) < Mtu::k256 || req.Get(CmReq::kMtu) > arrival.mtu) {
    return RejWithInfo(RejectReason::kInvalidMtu,
                       std::array{static_cast<uint8_t>(Raw(arrival.mtu) << 4)});
  }
  if (req.Get(CmReq::kTransport) >= kReliableDatagram || req.Get(CmReq::kExtendedTransport) != 0)
    return MakeRej(RejectReason::kInvalidTransport);
  return std::nullopt;
}

}  // namespace

void CmEngine::OnPacket(const Packet& packet, const CmArrival& arrival) {
  const AttributeId message = packet.Get(Header::kAttribute);
  if (message == CmReq::kId) return OnReq(packet, arrival);
  if (message == CmRep::kId) return OnRep(packet, arrival.way);
  if (message == CmRtu::kId) return OnRtu(packet);
  if (message == CmMra::kId) return OnMra(packet);
  if (message == CmRej::kId) return OnRej(packet);
  if (message == CmDreq::kId) return OnDreq(packet, arrival.way);
  if (message == CmDrep::kId) return OnDrep(packet);
  if (message == CmSidrReq::kId) return OnSidrReq(packet, arrival);
  if (message == CmSidrRep::kId) return OnSidrRep(packet);
}

void CmEngine::OnReq(const Packet& packet, const CmArrival& arrival) {
  const auto req = CmMessageIn<CmReq>(packet);
  const Guid ca = req.Get(CmReq::kCaGuid);
  if (const auto known = by_remote_id_.find({ca, req.Get(CmReq::kLocalId)});
      known != by_remote_id_.end()) {
    return OnRepeatedReq(connections_.at(known->second));
  }
  if (RefuseIfStale({ca, req.Get(CmReq::kQp)}, packet, arrival.way, CmRej())) return;
  if (const std::optional<CmRej> fault = FindFault(req, arrival))
    return Refuse(packet, arrival.way, *fault);
  Connection* const connection = Add(arrival.way);
  if (connection == nullptr)
    return Refuse(packet, arrival.way, MakeRej(RejectReason::kNoResources));
  connection->tid = packet.Get(Header::kTid);
  connection->remote_ca = ca;
  connection->remote_id = req.Get(CmReq::kLocalId);
  connection->remote_qp = req.Get(CmReq::kQp);
  connection->response_wait = CmWaitOf(req.Get(CmReq::kLocalResponseTimeout));
  connection->ack_wait = CmWaitOf(req.Get(CmReq::kPrimaryPath).Get(CmPath::kAckTimeout));
  connection->retries = req.Get(CmReq::kCmRetries);
  by_remote_id_[{ca, connection->remote_id}] = connection->id;
  by_remote_qp_[{ca, connection->remote_qp}] = connection->id;
  Enter(*connection, CmState::kReqReceived);
  Tell(*connection, CmNews::Kind::kReqReceived, packet);
}

// After a REP there is nothing to do, since the REP is repeated by its own timer.
void CmEngine::OnRepeatedReq(Connection& connection) {
  if (connection.state == CmState::kReqReceived) Enter(connection, CmState::kMraReqSent);
  if (connection.state == CmState::kMraReqSent) Send(connection, MakeMra(CmAnswered::kReq));
  if (connection.state == CmState::kTimewait)
    Send(connection,
         MakeRej(RejectReason::kStaleConnection).Set(CmRej::kAnswered, CmAnswered::kOther));
}

// IBA 12.9.8.3.1. A peer that offers a connected QP again has forgotten the old connection.
bool CmEngine::RefuseIfStale(const RemoteKey& qp, const Packet& packet, const CmWay& way,
                             CmRej rej) {
  const auto stale = by_remote_qp_.find(qp);
  if (stale == by_remote_qp_.end()) return false;
  Refuse(packet, way, rej.Set(CmRej::kReason, RejectReason::kStaleConnection));
  SendDreq(CommunicationId{stale->second});
  return true;
}

void CmEngine::OnRep(const Packet& packet, const CmWay& way) {
  const auto rep = CmMessageIn<CmRep>(packet);
  if (Connection* const answered = FindAddressee(packet)) return OnRepeatedRep(*answered);
  Connection* const connection =
      Find(rep.Get(CmRep::kRemoteId), {CmState::kReqSent, CmState::kMraReqReceived});
  if (connection == nullptr) return AnswerAsStranger(packet, way);
  const Guid ca = rep.Get(CmRep::kCaGuid);
  if (by_remote_id_.contains({ca, rep.Get(CmRep::kLocalId)})) return;
  // The peer then enters timewait, where it rejects the next try of the REQ.
  const CmRej rej =
      CmRej().Set(CmRej::kLocalId, connection->id).Set(CmRej::kAnswered, CmAnswered::kRep);
  if (RefuseIfStale({ca, rep.Get(CmRep::kQp)}, packet, way, rej)) return;
  connection->remote_ca = ca;
  connection->remote_id = rep.Get(CmRep::kLocalId);
  connection->remote_qp = rep.Get(CmRep::kQp);
  by_remote_id_[{ca, connection->remote_id}] = connection->id;
  by_remote_qp_[{ca, connection->remote_qp}] = connection->id;
  Enter(*connection, CmState::kRepReceived);
  Tell(*connection, CmNews::Kind::kRepReceived, packet);
}

void CmEngine::OnRepeatedRep(Connection& connection) {
  if (connection.state == CmState::kRepReceived) Enter(connection, CmState::kMraRepSent);
  if (connection.state == CmState::kMraRepSent) Send(connection, MakeMra(CmAnswered::kRep));
  if (connection.state == CmState::kEstablished) Send(connection, CmRtu());
}

void CmEngine::OnRtu(const Packet& packet) {
  const Connection* const connection = FindAddressee(packet);
  if (connection != nullptr && Establish(connection->id))
    Tell(*connection, CmNews::Kind::kRtuReceived, packet);
}

// IBA 12.9.8.5. Each try from now on waits as long as the MRA asks.
void CmEngine::OnMra(const Packet& packet) {
  using enum CmState;
  const auto mra = CmMessageIn<CmMra>(packet);
  const CommunicationId id = mra.Get(CmMra::kRemoteId);
  const CmAnswered answered = mra.Get(CmMra::kAnswered);
  Connection* const connection = answered == CmAnswered::kReq ? Find(id, {kReqSent})
                                 : answered == CmAnswered::kRep && FindAddressee(packet) != nullptr
                                     ? Find(id, {kRepSent})
                                     : nullptr;
  if (connection == nullptr) return;
  Enter(*connection, answered == CmAnswered::kReq ? kMraReqReceived : kMraRepReceived);
  connection->wait = CmWaitOf(mra.Get(CmMra::kServiceTimeout)) + connection->ack_wait;
  SetDeadline(*connection, now_ + connection->wait);
}

void CmEngine::OnRej(const Packet& packet) {
  using enum CmState;
  Connection* const connection = FindRejected(packet);
  if (connection == nullptr) return;
  const CommunicationId id = connection->id;
  const bool is_stale =
      CmMessageIn<CmRej>(packet).Get(CmRej::kReason) == RejectReason::kStaleConnection;
  const bool is_early = Find(id, {kReqSent, kMraReqReceived, kReqReceived, kMraReqSent, kRepSent,
                                  kMraRepReceived}) != nullptr;
  if (!is_early && Find(id, {kRepReceived, kMraRepSent, kEstablished, kDreqSent}) == nullptr)
    return;
  Tell(*connection, CmNews::Kind::kRejReceived, packet);
  Enter(*connection, is_early && !is_stale ? kIdle : kTimewait);
}

CmEngine::Connection* CmEngine::FindRejected(const Packet& packet) {
  const auto rej = CmMessageIn<CmRej>(packet);
  if (Connection* const asking =
          Find(rej.Get(CmRej::kRemoteId), {CmState::kReqSent, CmState::kMraReqReceived})) {
    return asking;
  }
  if (rej.Get(CmRej::kReason) != RejectReason::kTimeout) return FindAddressee(packet);
  const Guid ca{ReadBits(rej.bytes, CmRej::kInfo.bit, 64)};
  const auto entry = by_remote_id_.find({ca, rej.Get(CmRej::kLocalId)});
  return entry != by_remote_id_.end() ? Find(entry->second, {StateOf(entry->second)}) : nullptr;
}

void CmEngine::OnDreq(const Packet& packet, const CmWay& way) {
  using enum CmState;
  Connection* const connection = FindAddressee(packet);
  if (connection == nullptr) return AnswerAsStranger(packet, way);
  if (CmMessageIn<CmDreq>(packet).Get(CmDreq::kRemoteQp) != connection->local_qp) return;
  if (connection->state == kTimewait) return AnswerAsStranger(packet, way);
  if (Find(connection->id, {kRepSent, kMraRepReceived, kEstablished, kDreqSent}) == nullptr) return;
  // Where two DREQs have crossed, this end's user has disconnected already.
  const bool has_crossed = connection->state == kDreqSent;
  connection->tid = packet.Get(Header::kTid);
  Enter(*connection, kDreqReceived);
  Tell(*connection, CmNews::Kind::kDreqReceived, packet);
  if (has_crossed) SendDrep(connection->id);
}

void CmEngine::OnDrep(const Packet& packet) {
  Connection* const connection = FindAddressee(packet);
  if (connection == nullptr || connection->state != CmState::kDreqSent) return;
  Enter(*connection, CmState::kTimewait);
  Tell(*connection, CmNews::Kind::kDrepReceived, packet);
}

void CmEngine::OnSidrReq(const Packet& packet, const CmArrival& arrival) {
  const auto req = CmMessageIn<CmSidrReq>(packet);
  const RemoteKey key{Guid{Raw(arrival.way.peer.lid)}, req.Get(CmSidrReq::kRequestId)};
  if (by_remote_id_.contains(key)) return;
  if (!arrival.listens(req.Get(CmSidrReq::kServiceId), /*is_datagram=*/true))
    return AnswerAsStranger(packet, arrival.way);
  Connection* const connection = Add(arrival.way);
  if (connection == nullptr) return;  // The sender tries again.
  connection->tid = packet.Get(Header::kTid);
  connection->service = req.Get(CmSidrReq::kServiceId);
  std::tie(connection->remote_ca, connection->remote_id) = key;
  by_remote_id_[key] = connection->id;
  Enter(*connection, CmState::kSidrReqReceived);
  Tell(*connection, CmNews::Kind::kSidrReqReceived, packet);
}

void CmEngine::OnSidrRep(const Packet& packet) {
  Connection* const connection =
      Find(CmMessageIn<CmSidrRep>(packet).Get(CmSidrRep::kRequestId), {CmState::kSidrReqSent});
  if (connection == nullptr) return;
  Tell(*connection, CmNews::Kind::kSidrRepReceived, packet);
  Enter(*connection, CmState::kIdle);
}

CmEngine::Connection* CmEngine::FindAddressee(const Packet& packet) {
  const auto ids = CmMessageIn<CmRtu>(packet);
  const auto entry = connections_.find(ids.Get(CmRtu::kRemoteId));
  if (entry == connections_.end()) return nullptr;
  Connection& connection = entry->second;
  // Until the REP, an end that has asked knows no ID of the peer's.
  const bool knows_peer =
      Find(connection.id, {CmState::kReqSent, CmState::kMraReqReceived}) == nullptr;
  return knows_peer && connection.remote_id == ids.Get(CmRtu::kLocalId) ? &connection : nullptr;
}

void CmEngine::Refuse(const Packet& packet, const CmWay& way, CmRej rej) {
  rej.Set(CmRej::kRemoteId, CmMessageIn<CmRtu>(packet).Get(CmRtu::kLocalId));
  actions_.emplace_back(CmSend{CmPacket(rej, packet.Get(Header::kTid)), way});
}

void CmEngine::AnswerAsStranger(const Packet& packet, const CmWay& way) {
  if (const std::optional<Packet> answer = AnswerToStranger(packet))
    actions_.emplace_back(CmSend{*answer, way});
}

}  // namespace madrigal::internal
