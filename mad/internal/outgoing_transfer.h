// Runs an RmppSender on a dispatcher: its packets, its timer, and the answers that are for it.
#pragma once

#include "madrigal/al/internal/agenda.h"
#include "madrigal/mad/internal/transfer_key.h"
#include "madrigal/mad/rmpp/internal/sender.h"

namespace madrigal::internal {

class Dispatcher;

class OutgoingTransfer {
 public:
  struct Plan {
    ByteView message;
    Address to;
    RmppOptions options;
    Duration response_timeout;  // Zero if no response is expected.
  };
  // Called once, from a task, and may destroy the transfer.
  using Done = absl::AnyInvocable<void(const absl::Status&)>;

  static absl::StatusOr<std::unique_ptr<OutgoingTransfer>> Start(Dispatcher& dispatcher,
                                                                 const Plan& plan, Done done);
  OutgoingTransfer(Dispatcher& dispatcher, const Plan& plan, Done done);
  ~OutgoingTransfer();

  void OnPacket(ByteView packet);

 private:
  absl::Status SendWhatIsDue();
  absl::Status Send(const Packet& packet);
  void Advance();

  Dispatcher& dispatcher_;
  const Plan plan_;
  const TransferKey key_;
  RmppSender sender_;
  bool provider_waits_ = false;  // For the response.
  Done done_;
  Task timer_{[this] {
    sender_.OnDeadline();
    Advance();
  }};
};

}  // namespace madrigal::internal
