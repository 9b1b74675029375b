#include "madrigal/ca/sim/embedded_fabric.h"

#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/port.h"
#include "madrigal/ca/recording/recorder.h"
#include "madrigal/ca/sim/cm/host_cms.h"
#include "madrigal/ca/sim/model/restore.h"
#include "madrigal/ca/sim/sim_provider.h"
#include "madrigal/smi/internal/fresh_source.h"

namespace madrigal::internal {
namespace {

// Where the built-in manager goes on: in the place of the master that the origin follows. A file
// that does not say gets one at its origin, if that port was up.
PortRef HomeOfMaster(const Snapshot& saved, const SimSubnet& subnet) {
  const PortRef origin = subnet.topology().origin();
  PortRef home;
  for (const auto& [port, info] : saved.managers) {
    const bool is_followed =
        subnet.port(port).lid() == subnet.port(origin).info.Get(PortInfo::kSmLid);
    if (info.Get(SmInfo::kState) == SmState::kMaster && (!home || is_followed)) home = port;
  }
  if (home || saved.Holds(FabricPart::kManagers)) return home;
  const bool was_up = origin.port == 0 || subnet.port(origin).state() == PortState::kActive;
  return was_up && IsUnicast(subnet.port(origin).lid()) ? origin : PortRef();
}

void ClearIsSm(SimSubnet& subnet) {
  for (NodeIndex index = 0; index < subnet.node_count(); ++index) {
    for (PortData& port : subnet.node(index).ports) port.set_is_sm(false);
  }
}

}  // namespace

absl::StatusOr<std::shared_ptr<EmbeddedFabric>> EmbeddedFabric::Create(const Loop& loop,
                                                                       Snapshot saved,
                                                                       Options options) {
  TRACE_CALL(kCa);
  RETURN_IF_ERROR(CheckFaults(options.faults));
  const bool with_manager = options.start_manager;
  // Whatever a manager of the user's own sets, or the user's partitions, is not made up here.
  const FabricParts given =
      (with_manager ? 0 : kPartsSetByManager) | (options.partitions ? FabricPart::kPartitions : 0);
  const NodeIndex stand_in_count = AddStandIns(saved);
  std::shared_ptr<EmbeddedFabric> fabric(new EmbeddedFabric(
      loop, SimSubnet(std::move(saved.topology), stand_in_count), std::move(options)));
  const EventLoop::Guard guard(HandleAccess::LoopOf(loop));
  fabric->made_up_ = FabricPart::kAll & ~saved.held & ~given;
  if (saved.has_state()) {
    RETURN_IF_ERROR(fabric->Restore(saved, with_manager));
  } else if (with_manager) {
    RETURN_IF_ERROR(fabric->BringUp());
  }
  return fabric;
}

EmbeddedFabric::EmbeddedFabric(const Loop& loop, SimSubnet subnet, Options options)
    : loop_(loop),
      nodes_(std::make_shared<Nodes>(HandleAccess::LoopOf(loop).shared_from_this(),
                                     std::move(subnet), options.seed)),
      cms_(std::make_unique<HostCms>(*nodes_, std::bind_front(&EmbeddedFabric::OpenCmAl, this))),
      subnet_manager_(nodes_->subnet(), std::move(options.partitions)),
      warnings_(nodes_->subnet().topology().warnings()),
      name_map_(std::move(options.names)) {
  nodes_->network().set_faults(options.faults);
  std::ranges::move(subnet_manager_.PartitionWarnings(), std::back_inserter(warnings_));
}

absl::Status EmbeddedFabric::BringUp() {
  RETURN_IF_ERROR(StartManager(nodes_->subnet().topology().origin()));
  manager_->FinishSweep();
  std::ranges::move(subnet_manager_.Warnings(manager_->managed_ports()),
                    std::back_inserter(warnings_));
  return absl::OkStatus();
}

absl::Status EmbeddedFabric::Restore(Snapshot& saved, bool with_managers) {
  SimSubnet& subnet = nodes_->subnet();
  RestoreNodes(saved, subnet);
  nodes_->agent_faults().Restore(saved, subnet);
  const PortRef home = with_managers ? HomeOfMaster(saved, subnet) : PortRef();
  const PortRef start = home ? home : subnet.topology().origin();
  const bool has_every_route = HasEveryRoute(saved, subnet);
  if (with_managers && !has_every_route) subnet_manager_.MakeUpRoutes(start);
  RestoreRoutes(saved, subnet);
  if (with_managers || has_every_route) subnet_manager_.AdoptRoutes(start);
  if (!with_managers || !saved.Holds(FabricPart::kManagers)) ClearIsSm(subnet);
  for (const auto& [port, info] : saved.managers) {
    if (with_managers && port != home) nodes_->AddSavedManager(port, info);
  }
  if (!home && with_managers && subnet_manager_.partitions()) {
    return absl::FailedPreconditionError(
        "the fabric's file shows no master manager, so nothing would apply the partitions");
  }
  if (!home) return absl::OkStatus();
  // A file that does not name its managers has ports that name none, or one that is not here.
  if (!saved.Holds(FabricPart::kManagers)) {
    for (const PortRef port : subnet_manager_.PortsWithLids(home))
      subnet.port(port).info.Set(PortInfo::kSmLid, subnet.port(home).lid());
  }
  ASSIGN_OR_RETURN(ManagerPort manager_port, PrepareManager(home));
  RETURN_IF_ERROR(manager_->Resume(std::move(manager_port), saved));
  manager_->FinishSweep();
  return absl::OkStatus();
}

// The last owner may be any thread, or the last task of an AL.
EmbeddedFabric::~EmbeddedFabric() {
  EventLoop& loop = HandleAccess::LoopOf(loop_);
  if (loop.forked()) {
    std::ignore = manager_.release();  // The parent's to clean up.
    return;
  }
  std::vector<Al> als;
  {
    const EventLoop::Guard guard(loop);
    als = cms_->Stop();
    StopManager();
    nodes_.reset();
  }
  als.push_back(manager_al_);
  // This waits for each where waiting is allowed. Elsewhere the loop is running, and will see to
  // it.
  for (const Al& al : als) al.Destroy().IgnoreError();
}

absl::Status EmbeddedFabric::StartManager(PortRef home) {
  nodes_->RemoveSavedManager(home);
  if (home != manager_home() && nodes_->HasManager(home)) {
    return Error(Code::kAlreadyExists, "another subnet manager runs on {}",
                 nodes_->subnet().Describe(home.node));
  }
  ASSIGN_OR_RETURN(ManagerPort manager_port, PrepareManager(home));
  return manager_->Start(std::move(manager_port));
}

void EmbeddedFabric::SweepSoon() {
  if (manager_ != nullptr) manager_->SweepSoon();
}

absl::StatusOr<ManagerPort> EmbeddedFabric::PrepareManager(PortRef home) {
  StopManager();
  ASSIGN_OR_RETURN(ManagerPort manager_port, OpenManagerPort(home));
  manager_ = std::make_unique<Manager>(event_loop(), nodes_->subnet(), subnet_manager_,
                                       [this](const std::vector<PortRef>& reregister) {
                                         nodes_->NotifyAllOfChange();
                                         for (const PortRef port : reregister)
                                           nodes_->Notify(port, DeviceEvent::kClientReregister);
                                       });
  return manager_port;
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
  nodes_->cabling().SetRemoved(node, !present);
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

// A trace has the manager's MADs as it has a program's.
Al EmbeddedFabric::OpenCmAl(NodeIndex node) const {
  const std::string name = "the CM of " + nodes_->subnet().Describe(node);
  return AlObject::Open(loop_, recording::WithRecorder(MakeSimProvider(nodes_, node), name, {}),
                        {});
}

absl::StatusOr<PortRef> EmbeddedFabric::FindAttachment(std::string_view name) const {
  const SubnetMapBuilder& topology = nodes_->subnet().topology();
  if (name.empty()) return topology.origin();
  if (const PortRef port = topology.FindByGuid(Guid{ParseNumber(name, 16).value_or(0)}))
    return port;
  ASSIGN_OR_RETURN(const NodeIndex node, names().FindNode(name));
  return topology.EndPortOf(node);
}

const SubnetNames& EmbeddedFabric::names() const {
  std::call_once(names_are_made_,
                 [this] { names_.emplace(nodes_->subnet().topology().map(), name_map_); });
  return *names_;
}

std::unique_ptr<Provider> EmbeddedFabric::OpenProvider(NodeIndex node) {
  const std::shared_ptr<Nodes> owned_through_fabric(shared_from_this(), nodes_.get());
  return MakeSimProvider(owned_through_fabric, node, cms_.get());
}

}  // namespace madrigal::internal
