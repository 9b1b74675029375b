#include "madrigal/ca/sim/embedded_fabric.h"

#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/port.h"
#include "madrigal/ca/sim/sim_provider.h"
#include "madrigal/smi/internal/fresh_source.h"

namespace madrigal::internal {
namespace {

// By whole description, or failing that by its first word, which for a host is its name.
std::vector<NodeIndex> NodesCalled(const SubnetMapBuilder& topology, std::string_view name) {
  std::vector<NodeIndex> whole;
  std::vector<NodeIndex> by_first_word;
  for (NodeIndex index = 0; index < topology.nodes().size(); ++index) {
    const std::string_view description = Trim(topology.nodes()[index].description);
    if (description == name) whole.push_back(index);
    if (SplitOnce(description, ' ').first == name) by_first_word.push_back(index);
  }
  return whole.empty() ? by_first_word : whole;
}

}  // namespace

absl::StatusOr<std::shared_ptr<EmbeddedFabric>> EmbeddedFabric::Create(const Loop& loop,
                                                                       SubnetMapBuilder topology,
                                                                       const Options& options) {
  TRACE_CALL(kCa);
  RETURN_IF_ERROR(CheckFaults(options.faults));
  std::shared_ptr<EmbeddedFabric> fabric(
      new EmbeddedFabric(loop, std::move(topology), options.seed));
  const EventLoop::Guard guard(HandleAccess::LoopOf(loop));
  const SubnetMapBuilder& loaded = fabric->nodes_->subnet().topology();
  fabric->nodes_->network().set_faults(options.faults);
  fabric->warnings_ = loaded.warnings();
  if (!options.start_manager) return fabric;
  RETURN_IF_ERROR(fabric->StartManager(loaded.origin()));
  const std::vector<std::string> unmanaged =
      fabric->subnet_manager_.Warnings(fabric->manager_->managed_ports());
  fabric->warnings_.insert(fabric->warnings_.end(), unmanaged.begin(), unmanaged.end());
  return fabric;
}

EmbeddedFabric::EmbeddedFabric(const Loop& loop, SubnetMapBuilder topology, uint64_t seed)
    : loop_(loop),
      nodes_(std::make_shared<Nodes>(HandleAccess::LoopOf(loop).shared_from_this(),
                                     std::move(topology), seed)),
      subnet_manager_(nodes_->subnet()) {}

// The last owner may be any thread, or the last task of an AL.
EmbeddedFabric::~EmbeddedFabric() {
  EventLoop& loop = HandleAccess::LoopOf(loop_);
  if (loop.forked()) {
    std::ignore = manager_.release();  // The parent's to clean up.
    return;
  }
  {
    const EventLoop::Guard guard(loop);
    StopManager();
    nodes_.reset();
  }
  // This waits for it where waiting is allowed. Elsewhere the loop is running, and will see to it.
  manager_al_.Destroy().IgnoreError();
}

absl::Status EmbeddedFabric::StartManager(PortRef home) {
  if (home != manager_home() && nodes_->HasManager(home)) {
    return Error(Code::kAlreadyExists, "another subnet manager runs on {}",
                 nodes_->subnet().Describe(home.node));
  }
  StopManager();
  ASSIGN_OR_RETURN(ManagerPort manager_port, OpenManagerPort(home));
  manager_ = std::make_unique<Manager>(event_loop(), nodes_->subnet(), subnet_manager_,
                                       [this](const std::vector<PortRef>& reregister) {
                                         nodes_->NotifyAllOfChange();
                                         for (const PortRef port : reregister)
                                           nodes_->Notify(port, DeviceEvent::kClientReregister);
                                       });
  return manager_->Start(std::move(manager_port));
}

// The AL goes first, so that no request can reach a manager that has gone.
void EmbeddedFabric::StopManager() {
  manager_al_.DestroyAsync().IgnoreError();
  manager_.reset();
  removed_manager_home_ = {};
}

absl::Status EmbeddedFabric::SetAdapterPresent(NodeIndex node, bool present) {
  if (const PortRef home = manager_home(); !present && node == home.node) {
    StopManager();
    removed_manager_home_ = home;
  }
  nodes_->SetRemoved(node, !present);
  return present && node == removed_manager_home_.node ? StartManager(removed_manager_home_)
                                                       : absl::OkStatus();
}

absl::StatusOr<ManagerPort> EmbeddedFabric::OpenManagerPort(PortRef home) {
  manager_al_ = AlObject::Open(loop_, MakeSimProvider(nodes_, home.node), SmiServices());
  ASSIGN_OR_RETURN(const Port port, Port::Open(manager_al_, {.port = home.port}));
  ASSIGN_OR_RETURN(Qp smi, port.pd().OpenQp(home.port, QpType::kSmi));
  ASSIGN_OR_RETURN(Qp gsi, port.pd().OpenQp(home.port, QpType::kGsi));
  return ManagerPort{home, std::move(smi), std::move(gsi), port.pool_key()};
}

absl::StatusOr<PortRef> EmbeddedFabric::FindAttachment(std::string_view name) const {
  const SubnetMapBuilder& topology = nodes_->subnet().topology();
  if (name.empty()) return topology.origin();
  if (const PortRef port = topology.FindByGuid(Guid{ParseNumber(name, 16).value_or(0)}))
    return port;
  const std::vector<NodeIndex> matches = NodesCalled(topology, Trim(name));
  if (matches.size() == 1) return topology.EndPortOf(matches[0]);
  if (matches.empty()) {
    return Error(Code::kNotFound,
                 "no node has the GUID or the description {}; the first node is {}", Quoted(name),
                 nodes_->subnet().Describe(0));
  }
  return Error(Code::kInvalidArgument,
               "{} nodes have the description {}; name one by GUID, such as {}", matches.size(),
               Quoted(name), ToString(topology.nodes()[matches[0]].guid));
}

std::unique_ptr<Provider> EmbeddedFabric::OpenProvider(NodeIndex node) {
  const std::shared_ptr<Nodes> owned_through_fabric(shared_from_this(), nodes_.get());
  return MakeSimProvider(owned_through_fabric, node);
}

}  // namespace madrigal::internal
