// Shares one queue pair among MAD services: responses go by TID, and requests by class, version,
// method and OUI.
#pragma once

#include "madrigal/al/internal/tree.h"
#include "madrigal/mad/internal/ticket_table.h"
#include "madrigal/mad/mad_service.h"

namespace madrigal::internal {

// A received message.
struct Incoming {
  ByteView packet;  // Always 256 bytes, padded with zeros.
  size_t size;
  const Address& from;

  void MoveInto(Mad& mad) const;
};

// A send that can still hear news.
class TicketHolder {
 public:
  virtual bool AwaitsResponse(ManagementClass management_class) const = 0;
  virtual void OnResponse(const Incoming& response) = 0;
  virtual void OnSendDone(const absl::Status& status) = 0;
  virtual void OnRequestExpired() = 0;

 protected:
  ~TicketHolder() = default;
};

class DispatchClient : public ListNode<DispatchClient> {
 public:
  virtual void OnRequest(const Incoming& request) = 0;
  // The turn that it asked for: it may start one request.
  virtual void OnTurn() = 0;

 protected:
  ~DispatchClient() = default;
};

class Dispatcher : public Object, private ChannelListener {
 public:
  // Made on first use.
  static Dispatcher& Of(SharedQpObject& qp);
  explicit Dispatcher(SharedQpObject& qp);

  const Capabilities& capabilities() const { return capabilities_; }
  const MadCounters& counters() const { return counters_; }

  absl::Status AddClaim(DispatchClient& client, const Claim& claim);
  void RemoveClient(DispatchClient& client);

  Ticket IssueTicket(TicketHolder& holder) { return tickets_.Issue(holder); }
  void ReturnTicket(Ticket ticket) { tickets_.Return(ticket); }
  absl::Status Send(const Outgoing& outgoing) { return channel_.Send(outgoing); }

  // The provider's limit on requests in flight, which clients take turns to fill.
  bool may_start_request() const { return has_room() && waiting_.empty(); }
  void AskForTurn(DispatchClient& client);
  void NoteRequestStarted() { ++in_flight_; }
  void NoteRequestEnded();

 private:
  struct Responder {
    Claim claim;
    DispatchClient* client;
  };

  void OnReceive(ByteView mad, const Address& from) override;
  void OnSendDone(Ticket ticket, const absl::Status& status) override;
  void OnRequestExpired(Ticket ticket) override;
  void OnDestroying() override;

  bool IsWellFormed(ByteView packet) const;
  void Route(const Incoming& incoming);
  TicketHolder* FindRequester(ByteView response);
  DispatchClient* FindResponder(ByteView request) const;
  void AnswerUnclaimed(const Incoming& request);

  bool has_room() const { return in_flight_ < capabilities_.requests_in_flight_max; }
  void GiveTurns();

  Channel& channel_;
  const QpType qp_type_;
  const Capabilities capabilities_;
  TicketTable<TicketHolder> tickets_;
  std::vector<Responder> responders_;
  MadCounters counters_;

  size_t in_flight_ = 0;
  List<DispatchClient> waiting_;
  Task give_turns_{[this] { GiveTurns(); }};
};

}  // namespace madrigal::internal
