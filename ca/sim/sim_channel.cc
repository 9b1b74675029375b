#include "madrigal/ca/sim/sim_channel.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

// In a send's Q_Key, this bit stands for the key of the sending QP.
constexpr uint32_t kUseOwnQKey = 0x8000'0000;

class SimChannel : public DatagramChannel, private Endpoint {
 public:
  SimChannel(Nodes& nodes, PortRef attachment, uint32_t number, uint32_t own_q_key,
             uint16_t own_p_key)
      : nodes_(nodes), attachment_(attachment) {
    port = attachment.port;
    qp = number;
    q_key = own_q_key;
    p_key = own_p_key;
    nodes.Attach(attachment.node, *this);
    if (qp <= kGsiQp) capabilities_.tid_stamp = client;
  }

  const Capabilities& capabilities() const override { return capabilities_; }

  absl::Status Send(const Outgoing& outgoing) override {
    const PortData& own = nodes_.subnet().port(attachment_);
    const Address& to = outgoing.to;
    const Lid own_lid{static_cast<uint16_t>(Raw(own.lid()) | (to.path_bits & PathMask()))};
    Datagram datagram{.mad = Packet::FromBytes(outgoing.mad),
                      .source_lid = to.lid == kPermissiveLid ? kPermissiveLid : own_lid,
                      .destination_lid = to.lid,
                      .source_qp = qp,
                      .destination_qp = to.qp,
                      .q_key = qp == kGsiQp || (to.q_key & kUseOwnQKey) != 0 ? q_key : to.q_key,
                      .p_key = qp > kGsiQp ? p_key : to.p_key,
                      .sl = to.sl,
                      .global = to.global};
    if (!datagram.is_smp()) {
      ASSIGN_OR_RETURN(datagram.p_key, nodes_.PKeyToSend(attachment_, datagram.p_key));
    }
    if (datagram.global) datagram.destination_gid = std::exchange(datagram.global->gid, own.gid());
    if (qp <= kGsiQp && !IsResponse(outgoing.mad))
      datagram.mad.Set(Header::kTid, uint64_t{client} << 32 | TidLowOf(outgoing.mad));
    nodes_.network().Transmit(attachment_, datagram);
    return absl::OkStatus();
  }

  absl::Status RegisterMethods(const MethodRegistration& registration) override {
    if (nodes_.IsRegistered(attachment_, qp, registration)) {
      return Error(Code::kAlreadyExists,
                   "another AL on this port already takes one of these methods of class {:#04x}",
                   registration.management_class);
    }
    registrations.push_back(registration);
    return absl::OkStatus();
  }

  void UnregisterMethods(const MethodRegistration& registration) override {
    std::erase(registrations, registration);
  }

  uint32_t number() const override { return qp; }
  absl::Status Attach(const Gid& group, Lid lid) override {
    groups.emplace(group, lid);
    return absl::OkStatus();
  }
  void Detach(const Gid& group, Lid lid) override { groups.erase({group, lid}); }

 private:
  uint8_t PathMask() const {
    return static_cast<uint8_t>((1U << nodes_.subnet().port(attachment_).info.Get(PortInfo::kLmc)) -
                                1);
  }

  void Deliver(const Datagram& datagram) override {
    if (listener() == nullptr) return;
    listener()->OnReceive(
        datagram.mad.bytes,
        {.lid = datagram.source_lid,
         .qp = datagram.source_qp,
         .q_key = datagram.q_key,
         .p_key = datagram.p_key,
         .sl = datagram.sl,
         .path_bits = static_cast<uint8_t>(Raw(datagram.destination_lid) & PathMask()),
         .global = datagram.global});
  }

  Nodes& nodes_;
  const PortRef attachment_;
  Capabilities capabilities_{.change_reports = ChangeReports::kAll};
};

}  // namespace

std::unique_ptr<DatagramChannel> OpenSimChannel(Nodes& nodes, PortRef attachment,
                                                std::optional<uint32_t> qp, uint32_t q_key,
                                                uint16_t p_key) {
  return std::make_unique<SimChannel>(nodes, attachment, qp ? *qp : nodes.NextQpNumber(), q_key,
                                      p_key);
}

}  // namespace madrigal::internal
