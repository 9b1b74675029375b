#include "madrigal/ca/recording/replay_channel.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::recording {
namespace {

using namespace internal;

class ReplayChannel : public DatagramChannel {
 public:
  ReplayChannel(EventLoop& loop, QpScript& script, const QpOpened& opening)
      : loop_(loop), script_(script), opening_(opening) {
    // Nothing is gained by waiting to be told that a send has gone.
    opening_.capabilities.reports_send_completion = false;
    opening_.capabilities.requests_in_flight_max =
        std::max<size_t>(opening.capabilities.requests_in_flight_max, 1);
  }

  void ScheduleRequests(Instant began) {
    for (const Arrival& request : script_.requests)
      Schedule(began + request.delay, request, std::nullopt);
  }

  const Capabilities& capabilities() const override { return opening_.capabilities; }
  uint32_t number() const override { return opening_.number; }
  // What the recording received does not depend on these.
  absl::Status AddClaim(const Claim& /*claim*/) override { return absl::OkStatus(); }
  void RemoveClaim(const Claim& /*claim*/) override {}
  absl::Status Attach(const Gid& /*group*/, Lid /*lid*/) override { return absl::OkStatus(); }
  void Detach(const Gid& /*group*/, Lid /*lid*/) override {}

  absl::Status Send(const Outgoing& outgoing) override {
    const std::optional<std::string> identity = IdentityOfTry(outgoing.mad, outgoing.to);
    if (!identity) return absl::OkStatus();
    const auto tries = script_.tries.find(*identity);
    if (tries == script_.tries.end()) return NotRecorded("this request");
    const Try& arrivals = tries->second.Next();
    if (arrivals.empty()) return absl::OkStatus();
    // A process that is held up takes a response for timely that a virtual clock would not.
    const Duration in_time = outgoing.response_timeout > Duration::zero()
                                 ? outgoing.response_timeout - Duration(1)
                                 : Duration::max();
    const Instant sent = loop_.now() - std::max(arrivals[0].delay - in_time, Duration::zero());
    Instant due = loop_.now();
    for (const Arrival& arrival : arrivals) {
      due = std::max(due, sent + arrival.delay);
      Schedule(due, arrival, TicketOf(outgoing.mad));
    }
    return absl::OkStatus();
  }

 private:
  void Schedule(Instant due, const Arrival& arrival, std::optional<Ticket> ticket) {
    coming_.emplace(due, std::pair(&arrival, ticket));
    loop_.ScheduleAt(deliver_, coming_.begin()->first);
  }

  void DeliverNext() {
    const auto [arrival, ticket] = coming_.extract(coming_.begin()).mapped();
    if (!coming_.empty()) loop_.ScheduleAt(deliver_, coming_.begin()->first);
    if (listener() == nullptr) return;
    if (arrival->kind == Arrival::Kind::kExpiry) return listener()->OnRequestExpired(*ticket);
    if (arrival->kind == Arrival::Kind::kFailure)
      return listener()->OnSendDone(*ticket, arrival->failure);
    Packet packet = Packet::FromBytes(arrival->mad);
    if (ticket) packet.Set(Header::kTid, packet.Get(Header::kTid) >> 32 << 32 | *ticket);
    listener()->OnReceive(ByteView(packet.bytes).first(std::min(arrival->mad.size(), kMadSize)),
                          arrival->from);
  }

  EventLoop& loop_;
  QpScript& script_;
  QpOpened opening_;
  // Each answer with the ticket of the request that it now answers.
  std::multimap<Instant, std::pair<const Arrival*, std::optional<Ticket>>> coming_;
  Task deliver_{[this] { DeliverNext(); }};
};

}  // namespace

absl::Status NotRecorded(std::string_view what) {
  return Error(Code::kFailedPrecondition, "{} is not in the recording", what);
}

absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenReplayChannel(EventLoop& loop,
                                                                   QpScript& script,
                                                                   Instant began) {
  if (script.openings.empty())
    return NotRecorded("any use of this queue pair, and so of this request,");
  const QpOpened& opening = script.openings.Next();
  RETURN_IF_ERROR(ToStatus(opening.outcome));
  auto channel = std::make_unique<ReplayChannel>(loop, script, opening);
  channel->ScheduleRequests(began);
  return channel;
}

}  // namespace madrigal::recording
