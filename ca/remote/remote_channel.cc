#include "madrigal/ca/remote/remote_channel.h"

#include <absl/container/flat_hash_set.h>

#include "madrigal/ca/remote/read_only.h"
#include "madrigal/mad/rmpp/internal/packets.h"

namespace madrigal::remote {
namespace {

using namespace internal;

// The daemon reports each expiry, but may first have kept the request waiting for its turn.
constexpr Duration kExpiryGrace = std::chrono::seconds(1);
constexpr size_t kQueuedBytesMax = size_t{64} << 20;

// Whether the transaction that this packet belongs to needs no further packet from the peer.
bool EndsTransaction(ByteView packet) {
  if (!IsRmpp(packet)) return true;
  const RmppType type = RmppTypeOf(packet);
  return type == RmppType::kData ? Read(packet, RmppHeader::kLast) : type != RmppType::kAck;
}

class RemoteChannel : public DatagramChannel, private DaemonLink::Resource {
 public:
  RemoteChannel(DaemonLink& link, const OpenAgent& request) : Resource(link), request_(request) {
    request_.id = id();
  }

  absl::Status Establish() override {
    if (!opened_) {
      ASSIGN_OR_RETURN(opened_, link().Call(request_));
    }
    absl::Status status;
    for (auto& [registration, held] : method_registrations_) {
      if (!held)
        status.Update(
            Note(held, link().Call(remote::RegisterMethods{id(), registration}).status()));
    }
    for (auto& [group, held] : groups_) {
      if (!held)
        status.Update(
            Note(held, link().Call(SetAttached{id(), group.first, group.second, true}).status()));
    }
    return status;
  }

  absl::Status Open() {
    RETURN_IF_ERROR(Establish());
    capabilities_ = {.applies_hop_rules = true,
                     .tracks_requests = true,
                     .expiry_grace = kExpiryGrace,
                     .reports_send_completion = true,
                     .change_reports = opened_->change_reports,
                     .requests_in_flight_max = std::max(opened_->in_flight_max, 1U),
                     .carrier_port = opened_->carrier_port};
    return absl::OkStatus();
  }

  const Capabilities& capabilities() const override { return capabilities_; }
  uint32_t number() const override { return opened_ ? opened_->qp : 0; }

  absl::Status Send(const Outgoing& outgoing) override {
    RETURN_IF_ERROR(link().Check());
    if (!opened_) return absl::UnavailableError("the daemon has not given this queue pair back");
    if (link().welcome().read_only)
      RETURN_IF_ERROR(CheckOnlyReads(request_.type, outgoing.mad, outgoing.to));
    if (link().queued_bytes() > kQueuedBytesMax)
      return absl::ResourceExhaustedError("the daemon is not taking what is sent to it");
    if (outgoing.tid_low != 0) {
      undecided_.insert(outgoing.tid_low);
    } else if (!IsResponse(outgoing.mad) && IsRmpp(outgoing.mad) &&
               RmppTypeOf(outgoing.mad) > RmppType::kAck) {
      undecided_.erase(TidLowOf(outgoing.mad));
    }
    link().Tell(remote::Send{.agent = id(),
                             .tid_low = outgoing.tid_low,
                             .to = outgoing.to,
                             .timeout = outgoing.response_timeout,
                             .mad = outgoing.mad});
    return absl::OkStatus();
  }

  absl::Status RegisterMethods(const MethodRegistration& registration) override {
    RETURN_IF_ERROR(link().Call(remote::RegisterMethods{id(), registration}).status());
    method_registrations_.emplace_back(registration, true);
    return absl::OkStatus();
  }

  void UnregisterMethods(const MethodRegistration& registration) override {
    std::erase_if(method_registrations_,
                  [&](const auto& each) { return each.first == registration; });
    // A call, so that another process may take the methods as soon as this one has let them go.
    if (link().connected())
      link().Call(remote::UnregisterMethods{id(), registration}).IgnoreError();
  }

  absl::Status Attach(const Gid& group, Lid lid) override {
    RETURN_IF_ERROR(link().Call(SetAttached{id(), group, lid, true}).status());
    groups_[{group, lid}] = true;
    return absl::OkStatus();
  }

  void Detach(const Gid& group, Lid lid) override {
    groups_.erase({group, lid});
    link().Tell(SetAttached{id(), group, lid, false});
  }

 private:
  static absl::Status Note(bool& held, absl::Status status) {
    held = status.ok();
    return status;
  }

  void OnLost(const absl::Status& cause) override {
    opened_.reset();
    for (auto& [registration, held] : method_registrations_) held = false;
    for (auto& [group, held] : groups_) held = false;
    lost_.insert(lost_.end(), undecided_.begin(), undecided_.end());
    undecided_.clear();
    loss_ = cause;
    link().loop().Post(report_loss_);
  }

  void ReportLoss() {
    std::ranges::sort(lost_);
    for (const TidLow tid_low : std::exchange(lost_, {})) {
      if (listener() != nullptr) listener()->OnSendDone(tid_low, loss_);
    }
  }

  void OnFrame(const Frame& frame) override {
    if (listener() == nullptr) return;
    if (frame.type == Type::kSendDone) {
      const std::optional<SendDone> done = Decode<SendDone>(frame.message);
      if (done && undecided_.erase(done->tid_low) > 0)
        listener()->OnSendDone(done->tid_low, ToStatus(done->outcome));
    } else if (frame.type == Type::kReceived || frame.type == Type::kExpired) {
      if (const std::optional<Received> delivery = Decode<Received>(frame.message))
        OnDelivery(frame.type, *delivery);
    }
  }

  void OnDelivery(Type type, const Received& delivery) {
    const Packet packet = Packet::FromBytes(delivery.mad);
    const TidLow tid_low = TidLowOf(packet.bytes);
    if (type == Type::kExpired) {
      undecided_.erase(tid_low);
      return listener()->OnRequestExpired(tid_low);
    }
    if (IsResponse(packet.bytes) && EndsTransaction(packet.bytes)) undecided_.erase(tid_low);
    listener()->OnReceive(delivery.mad, delivery.peer);
  }

  OpenAgent request_;
  std::optional<OpenAgent::Answer> opened_;
  Capabilities capabilities_;
  // Each with whether the daemon holds it now.
  std::vector<std::pair<MethodRegistration, bool>> method_registrations_;
  std::map<std::pair<Gid, Lid>, bool> groups_;
  // The sends that a broken connection must end.
  absl::flat_hash_set<TidLow> undecided_;
  std::vector<TidLow> lost_;
  absl::Status loss_;
  Task report_loss_{[this] { ReportLoss(); }};
};

}  // namespace

absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenRemoteChannel(DaemonLink& link,
                                                                   const OpenAgent& request) {
  RETURN_IF_ERROR(link.Check());
  auto channel = std::make_unique<RemoteChannel>(link, request);
  RETURN_IF_ERROR(channel->Open());
  return channel;
}

}  // namespace madrigal::remote
