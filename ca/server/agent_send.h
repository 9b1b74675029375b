// A client's send that the daemon must remember: it has a timeout, or goes by RMPP.
#pragma once

#include "madrigal/ca/server/client_quota.h"
#include "madrigal/mad/internal/dispatcher.h"
#include "madrigal/mad/internal/outgoing_transfer.h"

namespace madrigal::daemon {

class ClientAgent;

class AgentSend final : public internal::TidHolder, private ClientQuota::Request {
 public:
  struct Plan {
    Address to;
    internal::TidLow tid_low;  // The client's, for telling it of a failure.
    Duration timeout;
    uint32_t retries;
    bool by_rmpp;
    bool reports_expiry = true;
    bool may_bring_a_table = false;
  };

  // The quota has admitted the message.
  AgentSend(ClientAgent& agent, ByteView message, const Plan& plan);
  ~AgentSend();

  internal::TransferKey key() const { return internal::TransferKey::OfSent(message_, plan_.to); }
  // Sends it, or queues it for its turn. If this fails, nothing is reported.
  absl::Status Start();
  bool has_slots() const { return has_slots_; }
  // For a cancelled request: it keeps its slots for `delay`, and is neither retried nor reported.
  void EndQuietlyAfter(Duration delay);
  bool AwaitsResponse(ManagementClass /*management_class*/) const override { return has_slots_; }

 private:
  // A response that is given a timeout waits it out, as in the kernel.
  bool is_request() const {
    return !internal::IsResponse(message_) && plan_.timeout > Duration::zero();
  }
  absl::Status Try();
  void TryOrFail();
  void RetryOrExpire();
  void Expire();
  void OnTransferEnded(const absl::Status& status);

  void OnTurn() override;
  const RmppOptions& rmpp_options() const override;
  void OnResponse(const internal::Incoming& response) override;
  void OnResponseBegun() override;
  void OnResponseBroken(const absl::Status& /*cause*/) override { RetryOrExpire(); }
  void OnSendDone(const absl::Status& status) override;
  void OnRequestExpired() override;

  ClientAgent& agent_;
  const std::vector<uint8_t> message_;
  Plan plan_;
  bool has_slots_ = false;
  bool cancelled_ = false;
  std::unique_ptr<internal::OutgoingTransfer> transfer_;
  internal::Task timer_{[this] { RetryOrExpire(); }};
};

}  // namespace madrigal::daemon
