#include "madrigal/ca/sim/manager/manager.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/sim/manager/sm/partitions_file.h"

namespace madrigal::internal {
namespace {

// Long enough for the traps from both ends of a link to cause one sweep.
constexpr Duration kSweepDelay = std::chrono::milliseconds(100);
// As in OpenSM. It finds the changes whose traps cannot get through.
constexpr Duration kSweepInterval = std::chrono::seconds(10);

// Even one that means nothing to an SA gets its status. Send, Trap, Report and TrapRepress are not
// requests to an SA, and the port's own subscribers take Reports.
std::vector<Method> SaMethods() {
  std::vector<Method> methods{Method::kGet, Method::kSet};
  for (uint8_t method = Raw(Method::kTrapRepress) + 1; method < kResponseBit; ++method)
    methods.push_back(Method{method});
  return methods;
}

}  // namespace

Manager::Manager(EventLoop& loop, SimSubnet& subnet, SubnetManager& subnet_manager,
                 AfterSweep after_sweep)
    : loop_(loop),
      subnet_(subnet),
      subnet_manager_(subnet_manager),
      after_sweep_(std::move(after_sweep)),
      directory_{subnet, subnet_manager.lids()},
      administrator_(directory_, std::bind_front(&Manager::Announce, this),
                     std::bind_front(&Manager::ListManagers, this)) {}

Manager::~Manager() {
  if (manager_port_.home) subnet_.port(manager_port_.home).set_is_sm(false);
}

absl::Status Manager::Start(ManagerPort port) {
  RETURN_IF_ERROR(OpenServices(std::move(port)));
  for (NodeIndex index = 0; index < subnet_.node_count(); ++index)
    ClearMulticastRoutes(subnet_.node(index));
  AddPermanentGroups();
  sweep_ = Sweep();
  // Enough for all but the largest fabrics, whose SA is busy until the loop has done the rest.
  sweep_.RunSlice(4 * Steps::kSliceCost);
  ContinueSweep();
  return absl::OkStatus();
}

absl::Status Manager::Resume(ManagerPort port, const Snapshot& saved) {
  RETURN_IF_ERROR(OpenServices(std::move(port)));
  for (const ManagerSnapshot& manager : saved.managers) {
    if (manager.port == home()) status_ = manager.info;
    if (manager.port != home()) other_managers_.push_back(manager);
  }
  swept_changes_ = subnet_.changes();
  List(subnet_manager_.PortsWithLids(home()));
  administrator_.groups().Restore(saved.groups);
  for (const ServiceRecord& service : saved.services) administrator_.services().Restore(service);
  if (!saved.Holds(FabricPart::kGroups) || subnet_manager_.partitions()) AddPermanentGroups();
  if (subnet_manager_.partitions()) sweep_ = Sweep();
  return absl::OkStatus();
}

// With no partitions given there is IPoIB's broadcast group, as in OpenSM.
void Manager::AddPermanentGroups() {
  const std::optional<PartitionPlan>& plan = subnet_manager_.partitions();
  for (const McMemberRecord& group :
       plan ? plan->groups : std::vector{BroadcastGroupOf(kDefaultPartition)})
    administrator_.groups().AddPermanent(group);
}

absl::Status Manager::OpenServices(ManagerPort port) {
  manager_port_ = std::move(port);
  ASSIGN_OR_RETURN(smp_service_, OpenService(manager_port_.smi, ManagementClass::kSubnetLidRouted,
                                             {Method::kGet, Method::kTrap}, &Manager::OnSmp));
  ASSIGN_OR_RETURN(sa_service_,
                   OpenService(manager_port_.gsi, ManagementClass::kSubnetAdministration,
                               SaMethods(), &Manager::OnSaRequest));
  subnet_.port(home()).set_is_sm(true);
  loop_.Schedule(sweep_periodically_, kSweepInterval);
  return absl::OkStatus();
}

absl::StatusOr<MadService> Manager::OpenService(const Qp& qp, ManagementClass management_class,
                                                std::vector<Method> methods,
                                                void (Manager::*handle)(const MadService&, Mad)) {
  MadServiceOptions options{.management_class = management_class,
                            .methods = std::move(methods),
                            .on_request = std::bind_front(handle, this)};
  return ServiceObject::Create(ObjectOf<QpObject>(qp), manager_port_.key, std::move(options),
                               Caller::kLibrary);
}

// The node's agent takes every Get but that of SMInfo.
void Manager::OnSmp(const MadService& service, Mad request) {
  if (request.Get(Header::kMethod) == Method::kTrap) return OnTrap(service, std::move(request));
  service.Reply(std::move(request.Put(Status()))).IgnoreError();
}

void Manager::OnTrap(const MadService& service, Mad trap) {
  auto notice = trap.As<Notice>();
  TRACE_STORED(kTrapReceived, notice.Get(Notice::kTrap), trap.source().lid);
  const PortRef issuer = subnet_manager_.lids().OwnerOf(trap.source().lid);
  if (!issuer) return;
  if (notice.Get(Notice::kTrap) == Trap::kLinkStateChanged) SweepSoon();
  Report(notice.Set(Notice::kIssuerGid, subnet_.port(issuer).gid()));
  service
      .Reply(std::move(trap.Set(SmpHeader::kMKey, subnet_.port(issuer).info.Get(PortInfo::kMKey))))
      .IgnoreError();
}

void Manager::OnSaRequest(const MadService& service, Mad request) {
  sa_queue_.Take(service, std::move(request));
}

SmInfo Manager::Status() {
  return status_.Set(SmInfo::kGuid, subnet_.port(home()).guid)
      .Set(SmInfo::kActivityCount, status_.Get(SmInfo::kActivityCount) + 1);
}

std::vector<SmInfoRecord> Manager::ListManagers() {
  std::vector<SmInfoRecord> records;
  const auto add = [&](PortRef port, const SmInfo& info) {
    records.push_back(SmInfoRecord()
                          .Set(SmInfoRecord::kLid, subnet_.port(port).lid())
                          .Set(SmInfoRecord::kSmInfo, info));
  };
  add(home(), Status());
  for (const auto& [port, info] : other_managers_) {
    if (directory_.Find(subnet_.port(port).gid())) add(port, info);
  }
  return records;
}

void Manager::SweepSoon() {
  if (!sweep_soon_.pending()) loop_.Schedule(sweep_soon_, kSweepDelay);
}

void Manager::SweepIfChanged() {
  loop_.Schedule(sweep_periodically_, kSweepInterval);
  if (subnet_.changes() == swept_changes_ || !sweep_.done()) return;
  sweep_ = Sweep();
  ContinueSweep();
}

// Scheduled and not posted, so that the loop looks at its descriptors between two slices.
void Manager::ContinueSweep() {
  TRACE_CALL(kSmi);
  sweep_.RunSlice();
  if (!sweep_.done()) return loop_.Schedule(continue_sweep_, Duration::zero());
  if (subnet_.changes() != swept_changes_) SweepSoon();
}

Steps Manager::Sweep() {
  constexpr size_t kNoticeCost = 200;
  swept_changes_ = subnet_.changes();
  std::vector<PortRef> managed;
  co_yield subnet_manager_.Sweep(home(), managed);
  const absl::flat_hash_map<Guid, PortRef> known = std::move(directory_.by_guid);
  std::vector<Gid> gone = listed_gids_;
  List(managed);
  std::vector<PortRef> arrived = directory_.ports;
  std::erase_if(arrived, [&](PortRef port) { return known.contains(subnet_.port(port).guid); });
  std::erase_if(gone, [&](const Gid& gid) { return directory_.by_guid.contains(gid.guid); });
  co_yield 16 * managed.size();
  co_yield administrator_.Refresh(gone);
  after_sweep_(arrived);
  for (const Gid& gid : gone) {
    Announce(Trap::kPortOutOfService, gid);
    co_yield kNoticeCost;
  }
  for (const PortRef port : arrived) {
    Announce(Trap::kPortInService, subnet_.port(port).gid());
    co_yield kNoticeCost;
  }
}

void Manager::List(const std::vector<PortRef>& ports) {
  std::vector<std::pair<Lid, PortRef>> by_lid;
  by_lid.reserve(ports.size());
  for (const PortRef port : ports) by_lid.emplace_back(subnet_.port(port).lid(), port);
  std::ranges::sort(by_lid);
  directory_.ports.clear();
  directory_.by_guid = absl::flat_hash_map<Guid, PortRef>(2 * ports.size());
  listed_gids_.clear();
  for (const auto& [lid, port] : by_lid) {
    directory_.ports.push_back(port);
    listed_gids_.push_back(subnet_.port(port).gid());
    directory_.by_guid.emplace(listed_gids_.back().guid, port);
  }
}

void Manager::Announce(Trap trap, const Gid& subject) {
  const PortData& own = subnet_.port(manager_port_.home);
  Report(Notice()
             .Set(Notice::kGeneric, true)
             .Set(Notice::kType, Notice::kSubnetManagement)
             .Set(Notice::kProducer, Notice::kClassManager)
             .Set(Notice::kTrap, trap)
             .Set(Notice::kIssuerLid, own.lid())
             .Set(Notice::kIssuerGid, own.gid())
             .Set(Notice::kSubjectGid, subject));
}

void Manager::Report(const Notice& notice) {
  for (const InformInfoRecord& subscription : administrator_.subscriptions().Matching(notice)) {
    const PortRef subscriber = directory_.Find(subscription.Get(InformInfoRecord::kSubscriberGid));
    absl::StatusOr<Mad> report = sa_service_.NewMad(Method::kReport);
    if (!subscriber || !report.ok()) continue;
    const Address to{.lid = subnet_.port(subscriber).lid(),
                     .qp = subscription.Get(InformInfoRecord::kInformInfo).Get(InformInfo::kQp)};
    // The service retries it. One that is never acknowledged is lost, as with any SA.
    sa_service_.Request(std::move(report->Put(notice)), to, {}, [](const absl::StatusOr<Mad>&) {})
        .IgnoreError();
  }
}

}  // namespace madrigal::internal
