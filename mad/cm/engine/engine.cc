// What the engine does at its user's call and when time passes. engine_receive.cc has the rest.

#include "madrigal/mad/cm/engine/engine.h"

namespace madrigal::internal {
namespace {

// A SIDR_REQ does not say how it is repeated. These are the RDMA CM's numbers.
constexpr Duration kSidrWait = std::chrono::milliseconds(4096);
constexpr uint8_t kSidrRetries = 15;

}  // namespace

std::string_view NameOf(CmState state) {
  constexpr std::string_view kNames[] = {
      "idle",         "REQ_sent",      "MRA_REQ_received", "REP_received",     "MRA_REP_sent",
      "REQ_received", "MRA_REQ_sent",  "REP_sent",         "MRA_REP_received", "established",
      "DREQ_sent",    "DREQ_received", "timewait",         "SIDR_REQ_sent",    "SIDR_REQ_received"};
  return kNames[Raw(state)];
}

void CmEngine::AdvanceTo(Instant now) {
  now_ = now;
  while (!deadlines_.empty() && deadlines_.begin()->first <= now)
    OnDeadline(connections_.at(deadlines_.begin()->second));
}

std::optional<CmAction> CmEngine::NextAction() {
  if (actions_.empty()) return std::nullopt;
  std::optional action(actions_.front());
  actions_.pop_front();
  return action;
}

std::optional<Instant> CmEngine::deadline() const {
  return deadlines_.empty() ? std::nullopt : std::optional(deadlines_.begin()->first);
}

CmState CmEngine::StateOf(CommunicationId id) const {
  const auto entry = connections_.find(id);
  return entry != connections_.end() ? entry->second.state : CmState::kIdle;
}

std::optional<CommunicationId> CmEngine::SendReq(CmReq req, const CmWay& way) {
  Connection* const connection = Add(way);
  if (connection == nullptr) return std::nullopt;
  connection->local_qp = req.Get(CmReq::kQp);
  connection->ack_wait = CmWaitOf(req.Get(CmReq::kPrimaryPath).Get(CmPath::kAckTimeout));
  // IBA 12.7.4. The timeout in the message leaves out the way there and back.
  connection->response_wait =
      CmWaitOf(req.Get(CmReq::kRemoteResponseTimeout)) + connection->ack_wait;
  connection->retries = req.Get(CmReq::kCmRetries);
  req.Set(CmReq::kLocalId, connection->id).Set(CmReq::kCaGuid, options_.ca_guid);
  SendUntilAnswered(*connection, CmPacket(req, connection->tid), CmState::kReqSent);
  return connection->id;
}

std::optional<CommunicationId> CmEngine::SendSidrReq(CmSidrReq req, const CmWay& way) {
  Connection* const connection = Add(way);
  if (connection == nullptr) return std::nullopt;
  connection->response_wait = kSidrWait;
  connection->retries = kSidrRetries;
  req.Set(CmSidrReq::kRequestId, connection->id);
  SendUntilAnswered(*connection, CmPacket(req, connection->tid), CmState::kSidrReqSent);
  return connection->id;
}

bool CmEngine::SendRep(CommunicationId id, CmRep rep) {
  Connection* const connection = Find(id, {CmState::kReqReceived, CmState::kMraReqSent});
  if (connection == nullptr) return false;
  connection->local_qp = rep.Get(CmRep::kQp);
  rep.Set(CmRep::kCaGuid, options_.ca_guid);
  SendUntilAnswered(*connection, PacketOf(*connection, rep), CmState::kRepSent);
  return true;
}

bool CmEngine::SendRtu(CommunicationId id) {
  Connection* const connection = Find(id, {CmState::kRepReceived, CmState::kMraRepSent});
  if (connection == nullptr) return false;
  Send(*connection, CmRtu());
  Enter(*connection, CmState::kEstablished);
  return true;
}

bool CmEngine::Establish(CommunicationId id) {
  Connection* const connection = Find(id, {CmState::kRepSent, CmState::kMraRepReceived});
  if (connection != nullptr) Enter(*connection, CmState::kEstablished);
  return connection != nullptr;
}

bool CmEngine::SendRej(CommunicationId id, const CmRej& rej) {
  using enum CmState;
  Connection* const connection = Find(id, {kReqSent, kMraReqReceived, kRepReceived, kMraRepSent,
                                           kReqReceived, kMraReqSent, kRepSent, kMraRepReceived});
  if (connection == nullptr) return false;
  const CmState state = connection->state;
  const CmAnswered answered = state == kReqReceived || state == kMraReqSent   ? CmAnswered::kReq
                              : state == kRepReceived || state == kMraRepSent ? CmAnswered::kRep
                                                                              : CmAnswered::kOther;
  // IBA 12.6.7. An ID that the peer has never been told is given as 0.
  CmRej message = CmRej(rej)
                      .Set(CmRej::kLocalId, state == kReqReceived ? 0 : id)
                      .Set(CmRej::kRemoteId, connection->remote_id)
                      .Set(CmRej::kAnswered, answered);
  // IBA 12.6.7.2. The receiver's ID may be unknown, so the GUID lets it find the connection.
  if (rej.Get(CmRej::kReason) == RejectReason::kTimeout) {
    WriteBits(message.bytes, CmRej::kInfo.bit, 64, Raw(options_.ca_guid));
    message.Set(CmRej::kInfoLength, sizeof(Guid));
  }
  actions_.emplace_back(CmSend{CmPacket(message, connection->tid), connection->way});
  // Once a REP has gone, the peer's QP may have sent.
  Enter(*connection, state == kRepSent || state == kMraRepReceived ? kTimewait : kIdle);
  return true;
}

bool CmEngine::SendDreq(CommunicationId id) {
  Connection* const connection = Find(id, {CmState::kEstablished});
  if (connection == nullptr) return false;
  connection->tid = id;
  const CmDreq dreq = CmDreq().Set(CmDreq::kRemoteQp, connection->remote_qp);
  SendUntilAnswered(*connection, PacketOf(*connection, dreq), CmState::kDreqSent);
  return true;
}

bool CmEngine::SendDrep(CommunicationId id) {
  Connection* const connection = Find(id, {CmState::kDreqReceived});
  if (connection == nullptr) return false;
  Send(*connection, CmDrep());
  Enter(*connection, CmState::kTimewait);
  return true;
}

bool CmEngine::SendSidrRep(CommunicationId id, CmSidrRep rep) {
  Connection* const connection = Find(id, {CmState::kSidrReqReceived});
  if (connection == nullptr) return false;
  rep.Set(CmSidrRep::kRequestId, connection->remote_id)
      .Set(CmSidrRep::kServiceId, connection->service);
  actions_.emplace_back(CmSend{CmPacket(rep, connection->tid), connection->way});
  Enter(*connection, CmState::kIdle);
  return true;
}

void CmEngine::Abandon(CommunicationId id) {
  const auto entry = connections_.find(id);
  if (entry == connections_.end()) return;
  Connection& connection = entry->second;
  connection.is_abandoned = true;
  if (connection.state == CmState::kSidrReqSent) return Enter(connection, CmState::kIdle);
  const bool has_only_asked =
      connection.state == CmState::kReqSent || connection.state == CmState::kMraReqReceived;
  // At most one of these applies.
  SendRej(id, MakeRej(has_only_asked ? RejectReason::kTimeout : RejectReason::kConsumer));
  SendDreq(id);
  SendDrep(id);
  SendSidrRep(id, CmSidrRep().Set(CmSidrRep::kStatus, SidrStatus::kRejected));
}

CmEngine::Connection* CmEngine::Add(const CmWay& way) {
  if (connections_.size() >= options_.connections_max) return nullptr;
  while (next_id_ == 0 || connections_.contains(next_id_)) ++next_id_;
  const CommunicationId id = next_id_++;
  return &(connections_[id] = {.id = id, .way = way, .tid = id});
}

CmEngine::Connection* CmEngine::Find(CommunicationId id, std::initializer_list<CmState> states) {
  const auto entry = connections_.find(id);
  return entry != connections_.end() && std::ranges::count(states, entry->second.state) > 0
             ? &entry->second
             : nullptr;
}

void CmEngine::Enter(Connection& connection, CmState state) {
  using enum CmState;
  actions_.emplace_back(CmChange{connection.id, std::exchange(connection.state, state), state});
  // IBA 12.9.8.4. Packets may be on their way for as long as one ACK takes.
  SetDeadline(connection,
              state == kTimewait ? std::optional(now_ + connection.ack_wait) : std::nullopt);
  // A QP that either end has begun to disconnect may be reset and offered again at once.
  if (state == kDreqSent || state == kDreqReceived || state == kTimewait || state == kIdle)
    ForgetRemoteQp(connection);
  if (state != kIdle) return;
  const auto entry = by_remote_id_.find({connection.remote_ca, connection.remote_id});
  if (entry != by_remote_id_.end() && entry->second == connection.id) by_remote_id_.erase(entry);
  connections_.erase(CommunicationId{connection.id});
}

void CmEngine::ForgetRemoteQp(const Connection& connection) {
  const auto entry = by_remote_qp_.find({connection.remote_ca, connection.remote_qp});
  if (entry != by_remote_qp_.end() && entry->second == connection.id) by_remote_qp_.erase(entry);
}

void CmEngine::SetDeadline(Connection& connection, std::optional<Instant> deadline) {
  if (connection.deadline) deadlines_.erase({*connection.deadline, connection.id});
  connection.deadline = deadline;
  if (deadline) deadlines_.emplace(*deadline, connection.id);
}

void CmEngine::Tell(const Connection& connection, CmNews::Kind kind, const Packet& packet) {
  if (!connection.is_abandoned)
    actions_.emplace_back(CmNews{kind, connection.id, packet, connection.way});
}

void CmEngine::SendUntilAnswered(Connection& connection, const Packet& packet, CmState state) {
  actions_.emplace_back(CmSend{packet, connection.way});
  Enter(connection, state);
  connection.awaiting_answer = packet;
  connection.wait = connection.response_wait;
  connection.retries_left = connection.retries;
  SetDeadline(connection, now_ + connection.wait);
}

void CmEngine::OnDeadline(Connection& connection) {
  if (connection.state == CmState::kTimewait) {
    Tell(connection, CmNews::Kind::kTimewaitExit);
    return Enter(connection, CmState::kIdle);
  }
  if (connection.retries_left == 0) return GiveUp(connection);
  --connection.retries_left;
  actions_.emplace_back(CmSend{connection.awaiting_answer, connection.way});
  SetDeadline(connection, now_ + connection.wait);
}

// IBA 12.9.7.
void CmEngine::GiveUp(Connection& connection) {
  const AttributeId message = connection.awaiting_answer.Get(Header::kAttribute);
  if (message == CmSidrReq::kId) {
    Tell(connection, CmNews::Kind::kSidrReqError);
    Enter(connection, CmState::kIdle);
  } else if (message == CmDreq::kId) {
    Tell(connection, CmNews::Kind::kDreqError);
    Enter(connection, CmState::kTimewait);
  } else {
    Tell(connection, message == CmReq::kId ? CmNews::Kind::kReqError : CmNews::Kind::kRepError);
    connection.is_abandoned = true;
    SendRej(connection.id, MakeRej(RejectReason::kTimeout));
  }
}

}  // namespace madrigal::internal
