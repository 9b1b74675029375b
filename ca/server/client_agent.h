// A client's use of one queue pair, which behaves like a MAD agent of the Linux kernel.
//
// Each has a channel of its own, so the client's TIDs reach the wire with their lower half intact
// and no response can go to another client.
#pragma once

#include "madrigal/ca/server/agent_send.h"
#include "madrigal/ca/server/client_object.h"
#include "madrigal/mad/internal/datagram_qp_object.h"
#include "madrigal/mad/wire/internal/p_key_index.h"

namespace madrigal::daemon {

class ClientAgent : public internal::Dispatcher, private internal::DispatchClient {
 public:
  // With the agent comes the queue pair above it, which is what to destroy to close it.
  static absl::StatusOr<std::pair<ClientAgent*, Handle>> Open(ClientObject& client,
                                                              const remote::OpenAgent& request);
  ClientAgent(internal::SharedQpObject& qp, ClientObject& client, const remote::OpenAgent& request);

  uint32_t qp_number() const;

  absl::Status Accept(const remote::Send& send);
  void CancelRequests(internal::TidLow tid_low);
  absl::Status AddRegistration(const internal::MethodRegistration& registration);
  void RemoveRegistration(const internal::MethodRegistration& registration);
  absl::Status SetAttached(const Gid& group, Lid lid, bool attached);

  // For its sends.
  ClientQuota& quota() const { return client_.quota(); }
  const RmppOptions& rmpp_options() const override { return rmpp_options_; }
  void Deliver(const internal::Incoming& incoming);
  void ReportExpiry(ByteView mad, const Address& to);
  void ReportDone(internal::TidLow tid_low, const absl::Status& status);
  void Erase(const AgentSend& send);

 private:
  static constexpr size_t kReaderCreditMax = 256;
  using Sends = std::multimap<internal::TransferKey, AgentSend>;

  absl::StatusOr<AgentSend::Plan> MakePlan(const remote::Send& send, const Packet& first);
  // Refuses or tempers the send of a client that may only read.
  absl::Status AdmitReader(AgentSend::Plan& plan, const Packet& first);
  Sends::iterator FirstSendWith(internal::TidLow tid_low);
  uint16_t IndexOf(uint16_t p_key) const;
  internal::TidHolder* FindRequester(ByteView response) override;
  internal::TidHolder* HolderOf(internal::TidLow tid_low) override;
  void RouteRmpp(const internal::Incoming& incoming) override;
  void OnRequest(const internal::Incoming& request) override { Deliver(request); }
  void OnTurn() override {}  // It never asks for one: the client's quota paces it.
  std::string Details() const override;
  void OnDestroying() override;

  ClientObject& client_;
  const remote::OpenAgent request_;

  internal::DatagramQpObject* datagram_qp_ = nullptr;
  const RmppOptions rmpp_options_;
  uint64_t tid_stamp_;
  size_t method_registration_count_ = 0;
  size_t reader_credit_ = kReaderCreditMax;

  Sends sends_;
};

}  // namespace madrigal::daemon
