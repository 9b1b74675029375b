// The embedded fabric's manager as other nodes meet it: the services on its port, and its sweeps.
// Used with the loop's lock held.
#pragma once

#include "madrigal/ca/sim/manager/sa_queue.h"
#include "madrigal/ca/sim/manager/sm/subnet_manager.h"
#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

// The manager's own branch of the tree, on its node.
struct ManagerPort {
  PortRef home;
  Qp smi;
  Qp gsi;
  PoolKey key;
};

class Manager {
 public:
  // Stands for the SMPs that a real manager would send: it is told the ports that must reregister.
  using AfterSweep = std::function<void(const std::vector<PortRef>& reregister)>;

  // The SubnetManager outlasts this object, so that ports keep their LIDs when another manager
  // takes over.
  Manager(EventLoop& loop, SimSubnet& subnet, SubnetManager& subnet_manager,
          AfterSweep after_sweep);
  ~Manager();

  // Begins a sweep, and starts to answer.
  absl::Status Start(ManagerPort port);
  // Goes on where a snapshot's master left off, and sweeps only once something has changed.
  absl::Status Resume(ManagerPort port, const Snapshot& saved);
  void SweepSoon();
  // For a fabric that is being loaded, where nobody waits yet.
  void FinishSweep() { sweep_.RunToEnd(); }
  PortRef home() const { return manager_port_.home; }
  const std::vector<PortRef>& managed_ports() const { return directory_.ports; }

 private:
  absl::Status OpenServices(ManagerPort port);
  absl::StatusOr<MadService> OpenService(const Qp& qp, ManagementClass management_class,
                                         std::vector<Method> methods,
                                         void (Manager::*handle)(const MadService&, Mad));
  void OnSmp(const MadService& service, Mad request);
  void OnTrap(const MadService& service, Mad trap);
  void OnSaRequest(const MadService& service, Mad request);
  SmInfo Status();
  std::vector<SmInfoRecord> ListManagers();
  void AddPermanentGroups();

  void SweepIfChanged();
  void ContinueSweep();
  Steps Sweep();
  // Makes these the ports that the SA knows.
  void List(const std::vector<PortRef>& ports);
  void Announce(Trap trap, const Gid& subject);
  void Report(const Notice& notice);

  EventLoop& loop_;
  SimSubnet& subnet_;
  SubnetManager& subnet_manager_;
  const AfterSweep after_sweep_;
  Directory directory_;
  Administrator administrator_;
  SaQueue sa_queue_{loop_, administrator_};
  std::vector<Gid> listed_gids_;  // Of the directory's ports, as the last sweep found them.
  uint64_t swept_changes_ = 0;
  Steps sweep_;
  SmInfo status_ = SmInfo().Set(SmInfo::kState, SmState::kMaster);
  std::vector<ManagerSnapshot> other_managers_;

  ManagerPort manager_port_;
  MadService smp_service_;
  MadService sa_service_;
  Task continue_sweep_{[this] { ContinueSweep(); }};
  Task sweep_soon_{[this] { SweepIfChanged(); }};
  Task sweep_periodically_{[this] { SweepIfChanged(); }, Task::Kind::kBackground};
};

}  // namespace madrigal::internal
