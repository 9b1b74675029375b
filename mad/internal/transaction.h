// One send, from the call that makes it to its callback.
#pragma once

#include "madrigal/mad/internal/dispatcher.h"
#include "madrigal/mad/internal/outgoing_transfer.h"
#include "madrigal/mad/internal/target_windows.h"

namespace madrigal::internal {

class ServiceObject;

// At most one of the two callbacks is set. With `on_response` the send is a request.
struct Completion {
  MadService::ResponseCallback on_response;
  MadService::SendCallback on_sent;
  Caller caller = Caller::kLibrary;
};

// Its service recycles it, so that sending allocates nothing.
class Transaction final : public TidHolder, public ListNode<Transaction> {
 public:
  Transaction(ServiceObject& service, uint32_t index) : service_(service), id_(index) {}

  // The low half is its index in the service, and the high half counts its uses.
  SendId id() const { return SendId{id_}; }
  bool undecided() const { return state_ == State::kQueued || state_ == State::kOnWire; }
  ByteSpan packet() const;
  const Address& to() const { return to_; }
  // It has a slot there until its first try ends.
  void set_window(TargetWindows::Window& window) { window_ = &window; }

  // `av`, if there is one, overrides `to`.
  void Prepare(Mad mad, const Address& to, AvObject* av, const SendOptions& options,
               Completion&& completion);
  void Start();
  // Ends it with `cause`, to which it adds what was being sent to whom.
  void Fail(const absl::Status& cause);

 private:
  enum class State : uint8_t { kFree, kQueued, kOnWire, kDecided };

  bool AwaitsResponse(ManagementClass management_class) const override;
  const RmppOptions& rmpp_options() const override;
  void OnResponse(const Incoming& response) override;
  void OnResponseBegun() override;
  void OnResponseBroken(const absl::Status& cause) override;
  void OnSendDone(const absl::Status& status) override;
  void OnRequestExpired() override;

  bool is_request() const { return static_cast<bool>(completion_.on_response); }
  Dispatcher& dispatcher() const;

  void RenewTid();
  void ReturnTid();
  void LeaveWindow();
  void Try();
  void StartTransfer(Duration timeout);
  void OnTransferEnded(const absl::Status& status);
  Duration TimeoutOfTry() const;
  void OnTask();
  void RetryOrGiveUp();
  bool FollowRedirect(const Incoming& response);
  void Decide(absl::Status outcome);
  void Deliver();

  ServiceObject& service_;
  uint64_t id_;
  State state_ = State::kFree;
  bool provider_waits_ = false;  // For a response to the current TID.
  bool tid_is_spent_ = false;    // Either end may still hold RMPP state under it.
  // A request by RMPP has the provider wait several times, and its response need not end them all.
  bool transfer_may_wait_ = false;
  uint8_t redirects_ = 0;
  int retries_used_ = 0;
  TidLow tid_low_ = 0;

  Mad mad_;  // The request, and then in the same buffer its response.
  Address to_;
  Ref<AvObject> av_;
  TargetWindows::Window* window_ = nullptr;
  SendOptions options_;
  Completion completion_;
  absl::Status outcome_;
  std::unique_ptr<OutgoingTransfer> transfer_;
  Task task_{[this] { OnTask(); }};  // The timer, and then the delivery.
};

}  // namespace madrigal::internal
