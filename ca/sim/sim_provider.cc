#include "madrigal/ca/sim/sim_provider.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/provider/qp_number.h"
#include "madrigal/ca/sim/cm/host_cms.h"
#include "madrigal/ca/sim/data/embedded_adapter.h"
#include "madrigal/ca/sim/node/adapter_attributes.h"
#include "madrigal/ca/sim/sim_channel.h"
#include "madrigal/mad/cm/service/cm_source.h"
#include "madrigal/mad/wire/internal/p_keys.h"

namespace madrigal::internal {
namespace {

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
    RETURN_IF_ERROR(CheckLocalPort(nodes_.subnet().node(index_), port));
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

class SimDevice : public Device, public CmSource {
 public:
  SimDevice(Nodes& nodes, NodeIndex index, HostCms* cms, DeviceListener& listener)
      : nodes_(nodes), index_(index), cms_(cms), watcher_(listener) {
    nodes.Attach(index, watcher_);
  }

  absl::StatusOr<CaAttributes> Query() override {
    return AdapterAttributesOf(nodes_.subnet(), index_);
  }

  absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(PortNumber port, QpType type) override {
    RETURN_IF_ERROR(CheckLocalPort(node(), port));
    return OpenSimChannel(nodes_, {index_, port}, SpecialQpNumber(type));
  }

  absl::StatusOr<std::unique_ptr<ManagerRole>> TakeManagerRole(PortNumber port) override {
    RETURN_IF_ERROR(CheckLocalPort(node(), port));
    nodes_.RemoveSavedManager({index_, port});
    if (nodes_.HasManager({index_, port}))
      return absl::AlreadyExistsError("the port has a subnet manager already");
    return std::make_unique<SimManagerRole>(nodes_, PortRef{index_, port});
  }

  absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain() override {
    return std::make_unique<SimDomain>(nodes_, index_);
  }

  absl::StatusOr<std::shared_ptr<Verbs>> OpenVerbs(VerbsListener& listener) override {
    return OpenEmbeddedAdapter(nodes_, index_, listener);
  }

  absl::StatusOr<std::unique_ptr<Cm>> OpenCm(CmListener& listener) override {
    return cms_->OpenCm(index_, listener);
  }

 private:
  const NodeState& node() const { return nodes_.subnet().node(index_); }

  Nodes& nodes_;
  const NodeIndex index_;
  HostCms* const cms_;
  DeviceWatcher watcher_;
};

class SimProvider : public Provider {
 public:
  SimProvider(std::shared_ptr<Nodes> nodes, NodeIndex node, HostCms* cms)
      : nodes_(std::move(nodes)), node_(node), cms_(cms) {}

  absl::StatusOr<std::vector<std::string>> ListDevices() override {
    return std::vector<std::string>(nodes_->IsRemoved(node_) ? 0 : 1, std::string(kSimDeviceName));
  }

  absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                     DeviceListener& listener) override {
    if ((name != kSimDeviceName && !IsDescribedAs(nodes_->subnet().node(node_), name)) ||
        nodes_->IsRemoved(node_))
      return Error(Code::kNotFound, "no adapter is called {}", Quoted(name));
    return std::make_unique<SimDevice>(*nodes_, node_, cms_, listener);
  }

 private:
  const std::shared_ptr<Nodes> nodes_;
  const NodeIndex node_;
  HostCms* const cms_;
};

}  // namespace

std::unique_ptr<Provider> MakeSimProvider(std::shared_ptr<Nodes> nodes, NodeIndex node,
                                          HostCms* cms) {
  return std::make_unique<SimProvider>(std::move(nodes), node, cms);
}

}  // namespace madrigal::internal
