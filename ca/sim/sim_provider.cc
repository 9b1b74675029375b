#include "madrigal/ca/sim/sim_provider.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/provider/qp_number.h"
#include "madrigal/ca/sim/node/vendor_agent.h"
#include "madrigal/ca/sim/sim_channel.h"
#include "madrigal/mad/wire/internal/p_keys.h"

namespace madrigal::internal {
namespace {

constexpr std::string_view kDeviceName = "sim0";

PortAttributes AttributesOf(const SimSubnet& subnet, PortRef ref) {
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

absl::Status CheckPort(const NodeState& node, PortNumber number) {
  if (node.is_switch() ? number == 0 : number >= 1 && number <= node.port_count())
    return absl::OkStatus();
  return Error(Code::kNotFound, "{} has no port {}", kDeviceName, number);
}

// A host puts its adapter's name after its own, as in "node07 mlx5_0".
bool IsDescribedAs(const NodeState& node, std::string_view name) {
  const std::string description = node.description.Get(NodeDescription::kText);
  const std::vector<std::string_view> words = Words(description);
  return !node.is_switch() && words.size() > 1 && words.back() == name;
}

// Datagrams are copied here, so memory needs no registering.
class SimDomain : public Domain {
 public:
  SimDomain(Nodes& nodes, NodeIndex index) : nodes_(nodes), index_(index) {}

  absl::StatusOr<std::shared_ptr<MemoryRegistration>> Register(ByteSpan /*memory*/) override {
    return std::make_shared<MemoryRegistration>();
  }

  absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenChannel(PortNumber port, uint32_t q_key,
                                                               uint16_t p_key,
                                                               BufferLender /*lender*/) override {
    RETURN_IF_ERROR(CheckPort(nodes_.subnet().node(index_), port));
    RETURN_IF_ERROR(nodes_.PKeyToSend({index_, port}, p_key).status());
    return OpenSimChannel(nodes_, {index_, port}, std::nullopt, q_key, p_key);
  }

 private:
  Nodes& nodes_;
  const NodeIndex index_;
};

class SimManagerRole : public ManagerRole {
 public:
  SimManagerRole(Nodes& nodes, PortRef port) : nodes_(nodes), port_(port) {
    nodes_.SetHasManager(port_, true);
  }
  ~SimManagerRole() override { nodes_.SetHasManager(port_, false); }

 private:
  Nodes& nodes_;
  const PortRef port_;
};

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
                            .firmware_version = FirmwareVersionOf(node()),
                            .hardware_version = "0"};
    for (PortNumber number = 0; number <= node().port_count(); ++number) {
      if (CheckPort(node(), number).ok())
        attributes.ports.push_back(AttributesOf(nodes_.subnet(), {index_, number}));
    }
    return attributes;
  }

  absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(PortNumber port, QpType type) override {
    RETURN_IF_ERROR(CheckPort(node(), port));
    return OpenSimChannel(nodes_, {index_, port}, SpecialQpNumber(type));
  }

  absl::StatusOr<std::unique_ptr<ManagerRole>> TakeManagerRole(PortNumber port) override {
    RETURN_IF_ERROR(CheckPort(node(), port));
    nodes_.RemoveSavedManager({index_, port});
    if (nodes_.HasManager({index_, port}))
      return absl::AlreadyExistsError("the port has a subnet manager already");
    return std::make_unique<SimManagerRole>(nodes_, PortRef{index_, port});
  }

  absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain() override {
    return std::make_unique<SimDomain>(nodes_, index_);
  }

 private:
  const NodeState& node() const { return nodes_.subnet().node(index_); }

  Nodes& nodes_;
  const NodeIndex index_;
  DeviceWatcher watcher_;
};

class SimProvider : public Provider {
 public:
  SimProvider(std::shared_ptr<Nodes> nodes, NodeIndex node)
      : nodes_(std::move(nodes)), node_(node) {}

  absl::StatusOr<std::vector<std::string>> ListDevices() override {
    return std::vector<std::string>(nodes_->IsRemoved(node_) ? 0 : 1, std::string(kDeviceName));
  }

  absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                     DeviceListener& listener) override {
    if ((name != kDeviceName && !IsDescribedAs(nodes_->subnet().node(node_), name)) ||
        nodes_->IsRemoved(node_))
      return Error(Code::kNotFound, "no adapter is called {}", Quoted(name));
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
