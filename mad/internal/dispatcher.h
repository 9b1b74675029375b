// Shares one queue pair among MAD services: responses go by TID, and requests by class, version,
// method and OUI.
#pragma once

#include "madrigal/al/internal/tree.h"
#include "madrigal/mad/internal/reassemblies.h"
#include "madrigal/mad/internal/tid_table.h"

namespace madrigal::internal {

class OutgoingTransfer;

class Dispatcher : public Object, private ChannelListener {
 public:
  // Made on first use.
  static Dispatcher& Of(SharedQpObject& qp);
  explicit Dispatcher(SharedQpObject& qp, const char* kind = "Dispatcher");

  const Capabilities& capabilities() const { return capabilities_; }
  MadCounters& counters() { return counters_; }

  absl::Status RegisterMethods(DispatchClient& client, const MethodRegistration& registration);
  // Returns whether the methods were registered.
  bool UnregisterMethods(const MethodRegistration& registration);
  void RemoveClient(DispatchClient& client);

  TidLow IssueTid(TidHolder& holder) { return tids_.Issue(holder); }
  void ReturnTid(TidLow tid_low) { tids_.Return(tid_low); }
  absl::Status Send(const Outgoing& outgoing) { return channel_.Send(outgoing); }
  void Cancel(TidLow tid_low) { channel_.Cancel(tid_low); }

  // The provider's limit on requests in flight, which clients take turns to fill.
  bool may_start_request() const { return has_room() && waiting_.empty(); }
  void AskForTurn(DispatchClient& client);
  void NoteRequestStarted() { ++in_flight_; }
  void NoteRequestEnded();

  void AddOverdueListener(OverdueListener& sweep) { overdue_listeners_.PushBack(sweep); }

  // For RMPP transfers.
  std::map<TransferKey, OutgoingTransfer*>& outgoing_transfers() { return outgoing_transfers_; }
  Reassemblies& reassemblies() { return reassemblies_; }
  // The ACKs of a response have a request's method, so they arrive only if that is registered.
  absl::Status RegisterAcksOf(ByteView response);
  // Sends a packet whose loss the peer's retry makes good.
  void Answer(const Packet& packet, const Address& to) { Send({packet.bytes, to}).IgnoreError(); }
  // Delivers a whole message.
  void Route(const Incoming& incoming);
  virtual TidHolder* FindRequester(ByteView response);
  DispatchClient* FindResponder(ByteView request) const;

 protected:
  // These and FindRequester() are for a subclass whose user chooses TIDs or does its own RMPP.
  virtual TidHolder* HolderOf(TidLow tid_low) { return tids_.Find(tid_low); }
  virtual void RouteRmpp(const Incoming& incoming);
  void OnDestroying() override;

 private:
  struct Responder {
    MethodRegistration registration;
    DispatchClient* client;  // Null if the registration is only for ACKs.
  };

  void OnReceive(ByteView mad, const Address& from) override;
  void OnSendDone(TidLow tid_low, const absl::Status& status) override;
  void OnRequestExpired(TidLow tid_low) override;
  void OnSlotsFreed() override;
  void OnOverdue(size_t count) override;

  bool IsWellFormed(ByteView packet) const;
  void UnregisterAllMethods(absl::FunctionRef<bool(const Responder&)> matches);
  void AnswerUnclaimed(const Incoming& request);

  bool has_room() const {
    const size_t cancelled =
        capabilities_.keeps_cancelled_requests ? channel_.CancelledInFlight() : 0;
    return in_flight_ + cancelled < capabilities_.requests_in_flight_max;
  }
  void GiveTurns();

  Channel& channel_;
  const QpType qp_type_;
  const Capabilities capabilities_;
  TidTable<TidHolder> tids_;
  std::vector<Responder> responders_;
  MadCounters counters_;
  std::map<TransferKey, OutgoingTransfer*> outgoing_transfers_;
  Reassemblies reassemblies_{*this};

  size_t in_flight_ = 0;
  List<DispatchClient> waiting_;
  List<OverdueListener> overdue_listeners_;
  Task give_turns_{[this] { GiveTurns(); }};
};

}  // namespace madrigal::internal
