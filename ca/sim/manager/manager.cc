#include "madrigal/ca/sim/manager/manager.h"

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {
namespace {

// Long enough for the traps from both ends of a link to cause one sweep.
constexpr Duration kSweepDelay = std::chrono::milliseconds(100);
// As in OpenSM. It finds the changes whose traps cannot get through.
constexpr Duration kSweepInterval = std::chrono::seconds(10);

}  // namespace

Manager::Manager(EventLoop& loop, SimSubnet& subnet, SubnetManager& subnet_manager,
                 AfterSweep after_sweep)
    : loop_(loop),
      subnet_(subnet),
      subnet_manager_(subnet_manager),
      after_sweep_(std::move(after_sweep)),
      directory_{subnet, subnet_manager.lids()},
      administrator_(directory_, std::bind_front(&Manager::Announce, this)) {}

Manager::~Manager() {
  if (!manager_port_.home) return;
  PortInfo& own = subnet_.port(manager_port_.home).info;
  own.Set(PortInfo::kCapabilityMask, own.Get(PortInfo::kCapabilityMask) & ~PortInfo::kIsSm);
}

absl::Status Manager::Start(ManagerPort port) {
  manager_port_ = std::move(port);
  ASSIGN_OR_RETURN(smp_service_, OpenService(manager_port_.smi, ManagementClass::kSubnetLidRouted,
                                             {Method::kGet, Method::kTrap}, &Manager::OnSmp));
  ASSIGN_OR_RETURN(sa_service_,
                   OpenService(manager_port_.gsi, ManagementClass::kSubnetAdministration,
                               {Method::kGet, Method::kSet, Method::kGetTable, Method::kDelete},
                               &Manager::OnSaRequest));
  Sweep();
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
  if (notice.Get(Notice::kTrap) == Trap::kLinkStateChanged && !sweep_soon_.pending())
    loop_.Schedule(sweep_soon_, kSweepDelay);
  Report(notice.Set(Notice::kIssuerGid, subnet_.port(issuer).gid()));
  service
      .Reply(std::move(trap.Set(SmpHeader::kMKey, subnet_.port(issuer).info.Get(PortInfo::kMKey))))
      .IgnoreError();
}

void Manager::OnSaRequest(const MadService& service, Mad request) {
  const auto manager = SmInfoRecord()
                           .Set(SmInfoRecord::kLid, subnet_.port(manager_port_.home).lid())
                           .Set(SmInfoRecord::kSmInfo, Status());
  if (const std::optional<MadStatus> status = administrator_.Serve(loop_.now(), manager, request)) {
    service.Reply(std::move(request), *status).IgnoreError();
  }
}

SmInfo Manager::Status() {
  return SmInfo()
      .Set(SmInfo::kGuid, subnet_.port(manager_port_.home).guid)
      .Set(SmInfo::kActivityCount, ++activity_count_)
      .Set(SmInfo::kState, SmState::kMaster);
}

void Manager::SweepIfChanged() {
  if (subnet_.link_changes() != swept_link_changes_) Sweep();
  loop_.Schedule(sweep_periodically_, kSweepInterval);
}

void Manager::Sweep() {
  swept_link_changes_ = subnet_.link_changes();
  const std::vector<PortRef> before = directory_.ports;
  const std::map<Guid, PortRef> known = std::exchange(directory_.by_guid, {});
  directory_.ports = subnet_manager_.Sweep(manager_port_.home);
  std::ranges::sort(directory_.ports, {}, [&](PortRef port) { return subnet_.port(port).lid(); });
  std::vector<PortRef> arrived;
  for (const PortRef port : directory_.ports) {
    directory_.by_guid.emplace(subnet_.port(port).guid, port);
    if (!known.contains(subnet_.port(port).guid)) arrived.push_back(port);
  }
  std::vector<PortRef> gone = before;
  std::erase_if(gone,
                [&](PortRef port) { return directory_.by_guid.contains(subnet_.port(port).guid); });
  administrator_.Refresh(gone);
  after_sweep_(arrived);
  for (const PortRef port : gone) Announce(Trap::kPortOutOfService, subnet_.port(port).gid());
  for (const PortRef port : arrived) Announce(Trap::kPortInService, subnet_.port(port).gid());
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
