// The embedded fabric's subnet manager proper. It writes the nodes' tables directly, where a real
// one would send SMPs.
#pragma once

#include "madrigal/ca/sim/manager/sm/lid_plan.h"

namespace madrigal::internal {

class SubnetManager {
 public:
  explicit SubnetManager(SimSubnet& subnet) : subnet_(subnet), lids_(subnet.topology()) {}

  // Gives LIDs to what a manager at `home` can reach, routes it and makes it Active. Returns the
  // end ports that now have LIDs, nearest first.
  std::vector<PortRef> Sweep(PortRef home);

  const LidPlan& lids() const { return lids_; }

  // What the first sweep could not do as the topology has it.
  std::vector<std::string> Warnings(const std::vector<PortRef>& managed) const;

 private:
  void Activate(PortRef end_port, Lid sm_lid);

  SimSubnet& subnet_;
  LidPlan lids_;
};

}  // namespace madrigal::internal
