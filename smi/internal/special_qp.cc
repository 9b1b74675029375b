#include "madrigal/smi/internal/special_qp.h"

#include <deque>

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/smi/directed/hop_rules.h"
#include "madrigal/smi/internal/local_cache.h"

namespace madrigal::internal {
namespace {

// What both special QPs do: check the address, and pass the rest through.
class SpecialQp : public Channel, protected ChannelListener {
 public:
  explicit SpecialQp(std::unique_ptr<Channel> below) : below_(std::move(below)) {
    below_->set_listener(this);
  }

  const Capabilities& capabilities() const override { return below_->capabilities(); }
  void Cancel(TidLow tid_low) override { below_->Cancel(tid_low); }
  size_t CancelledInFlight() const override { return below_->CancelledInFlight(); }
  absl::Status RegisterMethods(const MethodRegistration& registration) override {
    return below_->RegisterMethods(registration);
  }
  void UnregisterMethods(const MethodRegistration& registration) override {
    below_->UnregisterMethods(registration);
  }

 protected:
  void OnReceive(ByteView mad, const Address& from) override {
    if (listener() != nullptr) listener()->OnReceive(mad, from);
  }
  void OnSendDone(TidLow tid_low, const absl::Status& status) override {
    if (listener() != nullptr) listener()->OnSendDone(tid_low, status);
  }
  void OnRequestExpired(TidLow tid_low) override {
    if (listener() != nullptr) listener()->OnRequestExpired(tid_low);
  }
  void OnSlotsFreed() override {
    if (listener() != nullptr) listener()->OnSlotsFreed();
  }
  void OnOverdue(size_t count) override {
    if (listener() != nullptr) listener()->OnOverdue(count);
  }

  Channel& below() const { return *below_; }

 private:
  std::unique_ptr<Channel> below_;
};

// QP1. The adapter loops back what is addressed to its own port, and no answer there is constant.
class GsiService : public SpecialQp {
 public:
  using SpecialQp::SpecialQp;

  absl::Status Send(const Outgoing& outgoing) override {
    TRACE_CALL(kSmi);
    if (outgoing.to.qp == kSmiQp) return absl::InvalidArgumentError("only SMPs can go to QP0");
    if (outgoing.to.lid == Lid{0} && !outgoing.to.global) {
      return absl::InvalidArgumentError("the address has neither a LID nor a GID");
    }
    // The adapter would send it with QP1's own key, and the target would drop it.
    if (outgoing.to.qp != kGsiQp && outgoing.to.q_key != kGsiQKey) {
      return Error(Code::kInvalidArgument, "QP1 cannot send with Q_Key {:#x}; use a DatagramQp",
                   outgoing.to.q_key);
    }
    return below().Send(outgoing);
  }
};

// QP0.
class SmiService : public SpecialQp, private CaObserver {
 public:
  SmiService(CaObject& ca, PortNumber port, std::unique_ptr<Channel> below)
      : SpecialQp(std::move(below)),
        ca_(ca),
        port_(port),
        node_{.is_switch = port == 0, .port = capabilities().carrier_port.value_or(port)},
        cache_(capabilities().change_reports) {
    ca.AddObserver(*this);
  }

  absl::Status Send(const Outgoing& outgoing) override {
    TRACE_CALL(kSmi);
    Address to{
        .lid = outgoing.to.lid, .qp = kSmiQp, .q_key = 0, .path_bits = outgoing.to.path_bits};
    if (!IsDirected(outgoing.mad) || StartsByLid(outgoing.mad)) {
      if (!IsUnicast(to.lid))
        return Error(Code::kInvalidArgument, "LID {} is not unicast", Raw(to.lid));
      return Route(outgoing, outgoing.mad, to, !IsDirected(outgoing.mad) && IsOwnLid(to.lid));
    }
    // The rule runs on a copy, so that a retry starts clean and a bad route is explained even when
    // the provider would apply the rule itself.
    Packet advanced = Packet::FromBytes(outgoing.mad);
    const Hop hop = ApplySendRule(advanced.bytes, node_);
    if (hop.action == Hop::Action::kDiscard) {
      return Error(Code::kInvalidArgument, "{} (this is port {} of {})", hop.reason, node_.port,
                   ca_.name());
    }
    to.lid = kPermissiveLid;
    return Route(outgoing, capabilities().applies_hop_rules ? outgoing.mad : advanced.bytes, to,
                 hop.action == Hop::Action::kDeliver);
  }

 private:
  absl::Status Route(const Outgoing& outgoing, ByteView for_provider, const Address& to,
                     bool local) {
    if (local && !IsResponse(outgoing.mad)) {
      std::optional<Packet> answer = cache_.OnLocalRequest(ca_.loop().now(), outgoing.mad);
      if (answer && outgoing.response_timeout > Duration::zero()) {
        TRACE_STORED(kRoute, "cache", outgoing.tid_low);
        cached_answers_.emplace_back(*answer, to);
        if (!deliver_cached_.pending()) ca_.loop().Post(deliver_cached_);
        return absl::OkStatus();
      }
    } else if (MethodOf(outgoing.mad) == Method::kSet) {
      cache_.Invalidate();  // A route through the fabric may lead back to this node.
    }
    TRACE_STORED(kRoute, local ? "agent" : "fabric", outgoing.tid_low);
    return below().Send({for_provider, to, outgoing.tid_low, outgoing.response_timeout});
  }

  // Without reports, the port's LID could move to another node unnoticed.
  bool IsOwnLid(Lid lid) {
    if (capabilities().change_reports == ChangeReports::kNone) return false;
    if (!own_lids_) {
      const PortAttributes port = ca_.QueryPort(port_).value_or(PortAttributes());
      own_lids_.emplace(port.lid, port.lmc);
    }
    return InLidRange(lid, own_lids_->first, own_lids_->second);
  }

  void DeliverCached() {
    for (; !cached_answers_.empty(); cached_answers_.pop_front()) {
      SpecialQp::OnReceive(cached_answers_.front().first.bytes, cached_answers_.front().second);
    }
  }

  void OnReceive(ByteView mad, const Address& from) override {
    TRACE_CALL(kSmi);
    // The dispatcher counts what is malformed.
    if (mad.size() != kMadSize) return SpecialQp::OnReceive(mad, from);
    if (IsResponse(mad)) cache_.OnResponse(mad);
    if (!IsDirected(mad) || capabilities().applies_hop_rules)
      return SpecialQp::OnReceive(mad, from);
    Packet advanced = Packet::FromBytes(mad);
    const Hop hop = ApplyReceiveRule(advanced.bytes, node_);
    if (hop.action == Hop::Action::kDeliver) return SpecialQp::OnReceive(advanced.bytes, from);
    TRACE_STORED(kDiscard, TidLowOf(mad),
                 hop.reason.empty() ? "it is for another node" : hop.reason);
  }

  void OnCaEvent(DeviceEvent /*event*/, PortNumber /*port*/) override {
    cache_.Invalidate();
    own_lids_.reset();
  }

  CaObject& ca_;
  const PortNumber port_;
  const HopNode node_;
  LocalCache cache_;
  std::optional<std::pair<Lid, uint8_t /*LMC*/>> own_lids_;
  std::deque<std::pair<Packet, Address>> cached_answers_;
  Task deliver_cached_{[this] { DeliverCached(); }};
};

}  // namespace

std::unique_ptr<Channel> AddSpecialQpService(CaObject& ca, PortNumber port, QpType type,
                                             std::unique_ptr<Channel> channel) {
  if (type == QpType::kSmi) return std::make_unique<SmiService>(ca, port, std::move(channel));
  return std::make_unique<GsiService>(std::move(channel));
}

}  // namespace madrigal::internal
