#include "madrigal/mad/internal/outgoing_transfer.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/internal/dispatcher.h"

namespace madrigal::internal {

absl::StatusOr<std::unique_ptr<OutgoingTransfer>> OutgoingTransfer::Start(Dispatcher& dispatcher,
                                                                          const Plan& plan,
                                                                          Done done) {
  TRACE_CALL(kMad);
  if (dispatcher.outgoing_transfers().contains(TransferKey::OfSent(plan.message, plan.to))) {
    return absl::AlreadyExistsError("an RMPP transfer with the same TID is still under way");
  }
  if (IsResponse(plan.message)) RETURN_IF_ERROR(dispatcher.RegisterAcksOf(plan.message));
  auto transfer = std::make_unique<OutgoingTransfer>(dispatcher, plan, std::move(done));
  RETURN_IF_ERROR(transfer->SendWhatIsDue());
  return transfer;
}

OutgoingTransfer::OutgoingTransfer(Dispatcher& dispatcher, const Plan& plan, Done done)
    : dispatcher_(dispatcher),
      plan_(plan),
      key_(TransferKey::OfSent(plan.message, plan.to)),
      sender_(plan.message, plan.options, plan.response_timeout > Duration::zero(),
              dispatcher.reassemblies().ReplyWindowFor(key_)),
      done_(std::move(done)) {
  dispatcher.outgoing_transfers().emplace(key_, this);
}

OutgoingTransfer::~OutgoingTransfer() { dispatcher_.outgoing_transfers().erase(key_); }

void OutgoingTransfer::OnPacket(ByteView packet) {
  TRACE_CALL(kMad);
  sender_.OnPacket(packet, dispatcher_.loop().now());
  // The provider has taken this ACK for a response too, so it is made to wait once more.
  if (provider_waits_ && !sender_.outcome()) Send(sender_.TurnAround()).IgnoreError();
  Advance();
}

void OutgoingTransfer::Advance() {
  const absl::Status sending = SendWhatIsDue();
  if (!done_ || (sending.ok() && !sender_.outcome())) return;
  timer_.Cancel();
  const absl::Status outcome = sender_.outcome().value_or(sending);
  std::exchange(done_, nullptr)(outcome);
}

absl::Status OutgoingTransfer::SendWhatIsDue() {
  const Instant now = dispatcher_.loop().now();
  while (const std::optional<Packet> packet = sender_.NextToSend(now))
    RETURN_IF_ERROR(Send(*packet));
  if (sender_.deadline()) dispatcher_.loop().ScheduleAt(timer_, *sender_.deadline());
  return absl::OkStatus();
}

// A provider that tracks requests drops a plain response unless it is waiting for one, and it takes
// the final ACK for the response that it was waiting for. So it is made to wait twice before that
// ACK can come: for the last segment, and for an early copy of the turn-around ACK, which receivers
// ignore.
absl::Status OutgoingTransfer::Send(const Packet& packet) {
  const bool is_data = packet.Get(RmppHeader::kType) == RmppType::kData;
  const bool awaits =
      plan_.response_timeout > Duration::zero() && (!is_data || packet.Get(RmppHeader::kLast));
  const Duration wait =
      awaits ? plan_.options.ack_timeout + plan_.response_timeout : Duration::zero();
  if (awaits && is_data && dispatcher_.capabilities().tracks_requests) {
    provider_waits_ = true;
    RETURN_IF_ERROR(dispatcher_.Send({sender_.TurnAround().bytes, plan_.to, 0, wait}));
  }
  return dispatcher_.Send({packet.bytes, plan_.to, 0, wait});
}

}  // namespace madrigal::internal
