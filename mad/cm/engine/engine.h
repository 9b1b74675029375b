// One adapter's connection manager (IBA 12.9). It does no I/O: packets, calls and time go in, and
// the owner takes the actions out.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include <absl/functional/function_ref.h>

#include "madrigal/mad/cm/engine/messages.h"

namespace madrigal::internal {

using CommunicationId = uint32_t;

// IBA 12.9.5 and 12.9.6, and two for SIDR.
enum class CmState : uint8_t {
  kIdle,
  kReqSent,
  kMraReqReceived,
  kRepReceived,
  kMraRepSent,
  kReqReceived,
  kMraReqSent,
  kRepSent,
  kMraRepReceived,
  kEstablished,
  kDreqSent,
  kDreqReceived,
  kTimewait,
  kSidrReqSent,
  kSidrReqReceived,
};

std::string_view NameOf(CmState state);

// Where a message goes or came from.
struct CmWay {
  PortNumber port = 0;
  Address peer{};
};

// What the engine must know of the port that a packet has come to.
struct CmArrival {
  CmWay way;
  const PortAttributes& port;
  Mtu mtu;
  absl::FunctionRef<bool(uint64_t service, bool is_datagram)> listens;
};

struct CmSend {
  Packet packet;
  CmWay way;
};

// For the user of a communication ID. The kinds are named as in Linux.
struct CmNews {
  enum class Kind : uint8_t {
    kReqReceived,  // The ID is new, as it is for kSidrReqReceived.
    kRepReceived,
    kRtuReceived,
    kRejReceived,
    kDreqReceived,
    kDrepReceived,
    kSidrReqReceived,
    kSidrRepReceived,
    // The message has had no answer in any try.
    kReqError,
    kRepError,
    kDreqError,
    kSidrReqError,
    kTimewaitExit,
  };

  Kind kind;
  CommunicationId id;
  Packet packet{};  // The one received.
  CmWay way{};
};

struct CmChange {
  CommunicationId id;
  CmState from;
  CmState to;
};

using CmAction = std::variant<CmSend, CmNews, CmChange>;

class CmEngine {
 public:
  struct Options {
    Guid ca_guid{};
    CommunicationId first_id = 1;
    // Past this many, counting those in timewait, requests are rejected.
    size_t connections_max = size_t{1} << 18;
  };

  explicit CmEngine(const Options& options) : options_(options), next_id_(options.first_id) {}

  // Call it before anything else that happens at `now`.
  void AdvanceTo(Instant now);
  void OnPacket(const Packet& packet, const CmArrival& arrival);

  std::optional<CmAction> NextAction();
  std::optional<Instant> deadline() const;
  // An idle ID is forgotten.
  CmState StateOf(CommunicationId id) const;
  size_t size() const { return connections_.size(); }

  // Nothing if there are too many connections.
  std::optional<CommunicationId> SendReq(CmReq req, const CmWay& way);
  std::optional<CommunicationId> SendSidrReq(CmSidrReq req, const CmWay& way);

  // Each does nothing, and returns false, in a state that does not allow it.
  bool SendRep(CommunicationId id, CmRep rep);
  bool SendRtu(CommunicationId id);
  bool SendRej(CommunicationId id, const CmRej& rej);
  bool SendDreq(CommunicationId id);
  bool SendDrep(CommunicationId id);
  bool SendSidrRep(CommunicationId id, CmSidrRep rep);
  // Data has come before the RTU.
  bool Establish(CommunicationId id);

  // The user has gone. The peer is told as the state demands, and the ID has no more news.
  void Abandon(CommunicationId id);

 private:
  // An adapter's GUID, with one of its communication IDs or QPs.
  using RemoteKey = std::pair<Guid, uint32_t>;

  struct Connection {
    CommunicationId id = 0;
    CmState state = CmState::kIdle;
    CmWay way{};
    uint64_t tid = 0;  // Of the exchange that is going on.
    Guid remote_ca{};  // For SIDR, the LID.
    CommunicationId remote_id = 0;
    uint32_t local_qp = 0;
    uint32_t remote_qp = 0;
    uint64_t service = 0;
    bool is_abandoned = false;

    Duration response_wait{};
    Duration ack_wait{};
    uint8_t retries = 0;

    Packet awaiting_answer{};
    Duration wait{};  // For that answer, which an MRA changes.
    uint8_t retries_left = 0;
    std::optional<Instant> deadline{};
  };

  // In engine.cc.
  Connection* Add(const CmWay& way);
  Connection* Find(CommunicationId id, std::initializer_list<CmState> states);
  // Entering kIdle destroys the connection.
  void Enter(Connection& connection, CmState state);
  void SetDeadline(Connection& connection, std::optional<Instant> deadline);
  void Tell(const Connection& connection, CmNews::Kind kind, const Packet& packet = {});
  void SendUntilAnswered(Connection& connection, const Packet& packet, CmState state);
  void OnDeadline(Connection& connection);
  void GiveUp(Connection& connection);
  void ForgetRemoteQp(const Connection& connection);

  template <typename Message>
  static Packet PacketOf(const Connection& connection, Message message) {
    message.Set(Message::kLocalId, connection.id).Set(Message::kRemoteId, connection.remote_id);
    return CmPacket(message, connection.tid);
  }
  template <typename Message>
  void Send(const Connection& connection, const Message& message) {
    actions_.emplace_back(CmSend{PacketOf(connection, message), connection.way});
  }

  // In engine_receive.cc.
  void OnReq(const Packet& packet, const CmArrival& arrival);
  void OnRepeatedReq(Connection& connection);
  void OnRep(const Packet& packet, const CmWay& way);
  void OnRepeatedRep(Connection& connection);
  void OnRtu(const Packet& packet);
  void OnMra(const Packet& packet);
  void OnRej(const Packet& packet);
  void OnDreq(const Packet& packet, const CmWay& way);
  void OnDrep(const Packet& packet);
  void OnSidrReq(const Packet& packet, const CmArrival& arrival);
  void OnSidrRep(const Packet& packet);
  // The connection that both IDs of the message name.
  Connection* FindAddressee(const Packet& packet);
  Connection* FindRejected(const Packet& packet);
  bool RefuseIfStale(const RemoteKey& qp, const Packet& packet, const CmWay& way, CmRej rej);
  void Refuse(const Packet& packet, const CmWay& way, CmRej rej);
  void AnswerAsStranger(const Packet& packet, const CmWay& way);

  const Options options_;
  CommunicationId next_id_;
  Instant now_;
  std::unordered_map<CommunicationId, Connection> connections_;
  std::map<RemoteKey, CommunicationId> by_remote_id_;
  std::map<RemoteKey, CommunicationId> by_remote_qp_;
  std::set<std::pair<Instant, CommunicationId>> deadlines_;
  std::deque<CmAction> actions_;
};

}  // namespace madrigal::internal
