// The embedded fabric's subnet manager proper. It writes the nodes' tables directly, where a real
// one would send SMPs.
#pragma once

#include "madrigal/ca/sim/manager/sm/lid_plan.h"
#include "madrigal/ca/sim/manager/sm/partitions.h"
#include "madrigal/ca/sim/manager/sm/router.h"

namespace madrigal::internal {

class SubnetManager {
 public:
  // Without `partitions` it leaves each port's keys as they are.
  explicit SubnetManager(SimSubnet& subnet, std::optional<PartitionPlan> partitions = {})
      : subnet_(subnet),
        lids_(subnet.topology()),
        partitions_(std::move(partitions)),
        router_(subnet) {}

  // Gives LIDs to what a manager at `home` can reach, routes it and makes it Active. Leaves in
  // `managed` the end ports that now have LIDs, nearest first.
  Steps Sweep(PortRef home, std::vector<PortRef>& managed);

  // For a subnet that a snapshot has brought up. Each takes in what can be reached from `start`.
  void MakeUpRoutes(PortRef start);
  void AdoptRoutes(PortRef start);
  std::vector<PortRef> PortsWithLids(PortRef start) const;

  const LidPlan& lids() const { return lids_; }
  const std::optional<PartitionPlan>& partitions() const { return partitions_; }

  // What the first sweep could not do as the topology has it.
  std::vector<std::string> Warnings(const std::vector<PortRef>& managed) const;
  // What is odd in the partitions, such as a GUID that no port has.
  std::vector<std::string> PartitionWarnings() const;

 private:
  // Each returns its cost.
  size_t AssignLid(PortRef end_port);
  size_t Activate(PortRef end_port, PortRef home);

  SimSubnet& subnet_;
  LidPlan lids_;
  const std::optional<PartitionPlan> partitions_;
  Router router_;
};

}  // namespace madrigal::internal
