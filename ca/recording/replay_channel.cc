#include "madrigal/ca/recording/replay_channel.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::recording {
namespace {

using namespace internal;

class ReplayChannel : public DatagramChannel {
 public:
  ReplayChannel(EventLoop& loop, RecordedQp& recording, const QpOpened& opening)
      : loop_(loop),
        recording_(recording),
        number_(opening.number),
        capabilities_(FromV1(opening.capabilities)) {
    // Nothing is gained by waiting to be told that a send has gone.
    capabilities_.reports_send_completion = false;
    capabilities_.requests_in_flight_max =
        std::max<size_t>(capabilities_.requests_in_flight_max, 1);
  }

  void ScheduleRequests(Instant began) {
    for (const Arrival& request : recording_.requests)
      Schedule(began + request.delay, request, std::nullopt);
  }

  const Capabilities& capabilities() const override { return capabilities_; }
  uint32_t number() const override { return number_; }
  // What the recording received does not depend on these.
  absl::Status RegisterMethods(const MethodRegistration& /*registration*/) override {
    return absl::OkStatus();
  }
  void UnregisterMethods(const MethodRegistration& /*registration*/) override {}
  absl::Status Attach(const Gid& /*group*/, Lid /*lid*/) override { return absl::OkStatus(); }
  void Detach(const Gid& /*group*/, Lid /*lid*/) override {}

  absl::Status Send(const Outgoing& outgoing) override {
    const std::optional<std::string> identity = IdentityOfTry(outgoing.mad, outgoing.to);
    if (!identity) return absl::OkStatus();
    const auto tries = recording_.tries.find(*identity);
    if (tries == recording_.tries.end()) return NotRecorded("this request");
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
      Schedule(due, arrival, TidLowOf(outgoing.mad));
    }
    return absl::OkStatus();
  }

 private:
  void Schedule(Instant due, const Arrival& arrival, std::optional<TidLow> tid_low) {
    coming_.emplace(due, std::pair(&arrival, tid_low));
    loop_.ScheduleAt(deliver_, coming_.begin()->first);
  }

  void DeliverNext() {
    const auto [arrival, tid_low] = coming_.extract(coming_.begin()).mapped();
    if (!coming_.empty()) loop_.ScheduleAt(deliver_, coming_.begin()->first);
    if (listener() == nullptr) return;
    if (arrival->kind == Arrival::Kind::kExpiry) return listener()->OnRequestExpired(*tid_low);
    if (arrival->kind == Arrival::Kind::kFailure)
      return listener()->OnSendDone(*tid_low, arrival->failure);
    Packet packet = Packet::FromBytes(arrival->mad);
    if (tid_low) packet.Set(Header::kTid, packet.Get(Header::kTid) >> 32 << 32 | *tid_low);
    listener()->OnReceive(ByteView(packet.bytes).first(std::min(arrival->mad.size(), kMadSize)),
                          arrival->from);
  }

  EventLoop& loop_;
  RecordedQp& recording_;
  const uint32_t number_;
  Capabilities capabilities_;
  // Each answer with the TID of the request that it now answers.
  std::multimap<Instant, std::pair<const Arrival*, std::optional<TidLow>>> coming_;
  Task deliver_{[this] { DeliverNext(); }};
};

}  // namespace

absl::Status NotRecorded(std::string_view what) {
  return Error(Code::kFailedPrecondition, "{} is not in the recording", what);
}

absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenReplayChannel(EventLoop& loop,
                                                                   RecordedQp& recording,
                                                                   Instant began) {
  if (recording.openings.empty())
    return NotRecorded("any use of this queue pair, and so of this request,");
  const QpOpened& opening = recording.openings.Next();
  RETURN_IF_ERROR(ToStatus(opening.outcome));
  auto channel = std::make_unique<ReplayChannel>(loop, recording, opening);
  channel->ScheduleRequests(began);
  return channel;
}

}  // namespace madrigal::recording
