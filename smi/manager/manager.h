// The embedded fabric's manager as other nodes meet it: the services on its port.
#pragma once

#include "madrigal/mad/mad_service.h"
#include "madrigal/smi/manager/sweeper.h"

namespace madrigal::internal {

// The manager's own branch of the tree, on its node.
struct ManagerSeat {
  PortRef home;
  Qp smi;
  Qp gsi;
  PoolKey key;
};

// Used with the loop's lock held.
class Manager {
 public:
  explicit Manager(Subnet& subnet) : subnet_(subnet), sweeper_(subnet) {}

  // Sweeps, and starts to answer. Returns warnings about the topology.
  absl::StatusOr<std::vector<std::string>> Start(ManagerSeat seat);

 private:
  void OnSmp(const MadService& service, Mad request);

  Subnet& subnet_;
  Sweeper sweeper_;
  uint32_t activity_count_ = 0;
  ManagerSeat seat_;
  MadService smp_service_;
};

}  // namespace madrigal::internal
