// The embedded fabric's manager as other nodes meet it: the services on its port, and its sweeps.
// Used with the loop's lock held.
#pragma once

#include "madrigal/ca/sim/manager/sa/administrator.h"
#include "madrigal/ca/sim/manager/sm/subnet_manager.h"
#include "madrigal/mad/internal/service.h"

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

  // Sweeps, and starts to answer.
  absl::Status Start(ManagerPort port);
  PortRef home() const { return manager_port_.home; }
  const std::vector<PortRef>& managed_ports() const { return directory_.ports; }

 private:
  absl::StatusOr<MadService> OpenService(const Qp& qp, ManagementClass management_class,
                                         std::vector<Method> methods,
                                         void (Manager::*handle)(const MadService&, Mad));
  void OnSmp(const MadService& service, Mad request);
  void OnTrap(const MadService& service, Mad trap);
  void OnSaRequest(const MadService& service, Mad request);
  SmInfo Status();

  void SweepIfChanged();
  void Sweep();
  void Announce(Trap trap, const Gid& subject);
  void Report(const Notice& notice);

  EventLoop& loop_;
  SimSubnet& subnet_;
  SubnetManager& subnet_manager_;
  const AfterSweep after_sweep_;
  Directory directory_;
  Administrator administrator_;
  uint64_t swept_link_changes_ = 0;
  uint32_t activity_count_ = 0;

  ManagerPort manager_port_;
  MadService smp_service_;
  MadService sa_service_;
  Task sweep_soon_{[this] { SweepIfChanged(); }};
  Task sweep_periodically_{[this] { SweepIfChanged(); }, Task::Kind::kBackground};
};

}  // namespace madrigal::internal
