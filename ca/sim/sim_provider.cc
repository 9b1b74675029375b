#include "madrigal/ca/sim/sim_provider.h"

#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text.h"
#include "madrigal/mad/wire/rules.h"

namespace madrigal::internal {
namespace {

constexpr std::string_view kDeviceName = "sim0";

class SimChannel : public Channel, private Endpoint {
 public:
  SimChannel(Nodes& nodes, PortRef place, QpType type) : nodes_(nodes), place_(place) {
    port = place.port;
    qp = Raw(type);
    nodes.Attach(place.node, *this);
  }

  const Capabilities& capabilities() const override {
    static constexpr Capabilities kCapabilities{.change_reports = ChangeReports::kAll};
    return kCapabilities;
  }

  absl::Status Send(const Outgoing& outgoing) override {
    const PortData& own = nodes_.subnet().port(place_);
    const Address& to = outgoing.to;
    const Lid own_lid{static_cast<uint16_t>(Raw(own.lid()) | (to.path_bits & PathMask()))};
    Datagram datagram{.mad = Packet::FromBytes(outgoing.mad),
                      .source_lid = to.lid == kPermissiveLid ? kPermissiveLid : own_lid,
                      .destination_lid = to.lid,
                      .source_qp = qp,
                      .destination_qp = to.qp,
                      .q_key = to.q_key,
                      .p_key = to.p_key,
                      .sl = to.sl,
                      .global = to.global};
    if (datagram.global) datagram.global->gid = own.gid();
    if (!IsResponse(outgoing.mad))
      datagram.mad.Set(Header::kTid, uint64_t{client} << 32 | TicketOf(outgoing.mad));
    nodes_.network().Transmit(place_, datagram);
    return absl::OkStatus();
  }

  absl::Status AddClaim(const Claim& claim) override {
    if (nodes_.IsClaimed(place_, qp, claim)) {
      return Error(Code::kAlreadyExists,
                   "another AL on this port already takes one of these methods of class {:#04x}",
                   claim.management_class);
    }
    claims.push_back(claim);
    return absl::OkStatus();
  }

  void RemoveClaim(const Claim& claim) override { std::erase(claims, claim); }

 private:
  uint8_t PathMask() const {
    return static_cast<uint8_t>((1U << nodes_.subnet().port(place_).info.Get(PortInfo::kLmc)) - 1);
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
  const PortRef place_;
};

PortAttributes AttributesOf(const Subnet& subnet, PortRef ref) {
  const PortData& port = subnet.port(ref);
  const LinkRate rate = subnet.RateOf(ref).value_or(LinkRate());
  return {.number = ref.port,
          .guid = port.guid,
          .subnet_prefix = port.gid().prefix,
          .link_layer_name = "InfiniBand",
          .state = port.state(),
          .physical_state = port.info.Get(PortInfo::kPhysicalState),
          .lid = port.lid(),
          .lmc = port.info.Get(PortInfo::kLmc),
          .sm_lid = port.info.Get(PortInfo::kSmLid),
          .sm_sl = port.info.Get(PortInfo::kSmSl),
          .subnet_timeout = port.info.Get(PortInfo::kSubnetTimeout),
          .capability_mask = port.info.Get(PortInfo::kCapabilityMask),
          .rate_gbps = Gbps(rate),
          .fdr10 = rate.speed == LinkSpeed::kFdr10,
          .p_keys = subnet.node(ref.node).PKeysOf(ref.port),
          .gids = {port.gid()}};
}

class SimDevice : public Device {
 public:
  SimDevice(Nodes& nodes, NodeIndex index, DeviceListener& listener)
      : nodes_(nodes), index_(index), watcher_(listener) {
    nodes.Attach(index, watcher_);
  }

  absl::StatusOr<CaAttributes> Query() override {
    CaAttributes attributes{.name = std::string(kDeviceName),
                            .node_type = node().info.Get(NodeInfo::kNodeType),
                            .node_guid = node().info.Get(NodeInfo::kNodeGuid),
                            .system_image_guid = node().info.Get(NodeInfo::kSystemImageGuid),
                            .model = "madrigal-sim",
                            .firmware_version = "0.0.0",
                            .hardware_version = "0"};
    for (PortNumber number = 0; number <= node().port_count(); ++number) {
      if (HasPort(number))
        attributes.ports.push_back(AttributesOf(nodes_.subnet(), {index_, number}));
    }
    return attributes;
  }

  absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(PortNumber port, QpType type) override {
    if (!HasPort(port)) return Error(Code::kNotFound, "{} has no port {}", kDeviceName, port);
    return std::make_unique<SimChannel>(nodes_, PortRef{index_, port}, type);
  }

 private:
  const NodeState& node() const { return nodes_.subnet().node(index_); }
  bool HasPort(PortNumber number) const {
    return node().is_switch() ? number == 0 : number >= 1 && number <= node().port_count();
  }

  Nodes& nodes_;
  const NodeIndex index_;
  DeviceWatcher watcher_;
};

class SimProvider : public Provider {
 public:
  SimProvider(std::shared_ptr<Nodes> nodes, NodeIndex node)
      : nodes_(std::move(nodes)), node_(node) {}

  absl::StatusOr<std::vector<std::string>> ListDevices() override {
    return std::vector{std::string(kDeviceName)};
  }

  absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                     DeviceListener& listener) override {
    if (name != kDeviceName) return Error(Code::kNotFound, "no adapter is called {}", Quoted(name));
    return std::make_unique<SimDevice>(*nodes_, node_, listener);
  }

 private:
  const std::shared_ptr<Nodes> nodes_;
  const NodeIndex node_;
};

}  // namespace

std::unique_ptr<Provider> MakeSimProvider(std::shared_ptr<Nodes> nodes, NodeIndex node) {
  return std::make_unique<SimProvider>(std::move(nodes), node);
}

}  // namespace madrigal::internal
