#include "madrigal/ca/sim/cm/host_cms.h"

#include "madrigal/ca/sim/cm/cm_end.h"
#include "madrigal/ca/sim/node/adapter_attributes.h"

namespace madrigal::internal {
namespace {

// One program's share of a host's manager. That dies with its adapter, and steps then do nothing.
class SimCm final : public Cm, private CmEnd::User {
 public:
  SimCm(NodeCm& node, CmListener& listener) : node_(&node), listener_(listener) { node.AddUser(); }
  ~SimCm() override {
    while (!ends_.empty()) ends_.extract(ends_.begin());
    node_->RemoveUser();
  }

  CmEvent Bind(CmId id, const CmBind& bind) override {
    CmEnd* const end = FindOrAdd(id);
    if (end == nullptr) return {.kind = CmEvent::Kind::kAddressError, .id = id, .status = -ENODEV};
    return end->Bind(bind);
  }

  void Do(CmId id, const CmStep& step) override {
    std::visit([&](const auto& each) { this->Take(id, each); }, step);
  }

 private:
  void Take(CmId id, const cm_step::Destroy& /*step*/) { ends_.extract(id); }
  void Take(CmId id, const auto& step) {
    if (CmEnd* const end = FindOrAdd(id)) end->Do(step);
  }

  CmEnd* FindOrAdd(CmId id) {
    if (!node_->alive()) return nullptr;
    if (const auto known = ends_.find(id); known != ends_.end()) return known->second.get();
    return id < kFirstRequestId ? Add(id) : nullptr;
  }

  CmEnd* Add(CmId id) {
    return (ends_[id] = std::make_shared<CmEnd>(*node_, static_cast<User&>(*this), id)).get();
  }

  CmEnd* AddRequestEnd() override {
    if (!listener_.HasRoomForRequest()) return nullptr;
    while (ends_.contains(kFirstRequestId | request_count_)) ++request_count_;
    return Add(kFirstRequestId | request_count_++);
  }

  void OnCmEvent(CmEvent event) override { listener_.OnCmEvent(std::move(event)); }

  const Ref<NodeCm> node_;
  CmListener& listener_;
  std::map<CmId, std::shared_ptr<CmEnd>> ends_;
  CmId request_count_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Cm>> HostCms::OpenCm(NodeIndex node, CmListener& listener) {
  if (!running_.contains(node)) {
    ASSIGN_OR_RETURN(Running started, Start(node));
    running_[node] = std::move(started);
  }
  return std::make_unique<SimCm>(ObjectOf<NodeCm>(running_[node].service), listener);
}

auto HostCms::Start(NodeIndex node) -> absl::StatusOr<Running> {
  const SimSubnet& subnet = nodes_.subnet();
  if (subnet.node(node).is_switch()) {
    return Error(Code::kFailedPrecondition, "{} is a switch, and only hosts make connections",
                 subnet.Describe(node));
  }
  if (!addresses_) addresses_.emplace(subnet);
  const Al al = open_al_(node);
  ASSIGN_OR_RETURN(const Ca ca, al.OpenCa(std::string(kSimDeviceName)));
  auto& service = Object::Make<NodeCm>(
      ObjectOf<CaObject>(ca),
      NodeCm::Home{nodes_, node, *addresses_, dice_, [this, node] { running_.extract(node); }});
  Running running{al, HandleTo<Handle>(service)};
  if (const absl::Status status = service.Open(); !status.ok())
    return WithContext("cannot start the host's connection manager", status);
  return running;
}

std::vector<Al> HostCms::Stop() {
  std::vector<Al> als;
  for (const auto& [node, running] : std::exchange(running_, {}))
    als.emplace_back(running.al).DestroyAsync().IgnoreError();
  return als;
}

}  // namespace madrigal::internal
