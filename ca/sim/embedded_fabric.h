// A whole fabric in this process: its nodes, and the manager that has brought them up.
#pragma once

#include <mutex>

#include "madrigal/al/loop.h"
#include "madrigal/ca/sim/manager/manager.h"
#include "madrigal/ca/sim/node/nodes.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

class HostCms;

class EmbeddedFabric : public std::enable_shared_from_this<EmbeddedFabric> {
 public:
  struct Options {
    SimFaults faults;
    uint64_t seed;
    bool start_manager;
    std::optional<PartitionPlan> partitions;
    NameMap names;
  };

  static absl::StatusOr<std::shared_ptr<EmbeddedFabric>> Create(const Loop& loop, Snapshot saved,
                                                                Options options);
  ~EmbeddedFabric();

  const std::vector<std::string>& warnings() const { return warnings_; }
  // What the fabric shows although its file does not hold it.
  FabricParts made_up() const { return made_up_; }

  // The end port that a GUID or a name stands for, or the topology's origin for an empty name.
  absl::StatusOr<PortRef> FindAttachment(std::string_view name) const;
  // It keeps the fabric and its manager going.
  std::unique_ptr<Provider> OpenProvider(NodeIndex node);

  EventLoop& event_loop() const { return nodes_->loop(); }
  // The rest needs the loop's lock.
  Nodes& nodes() const { return *nodes_; }
  PortRef manager_home() const { return manager_ != nullptr ? manager_->home() : PortRef(); }
  absl::Status StartManager(PortRef home);
  void StopManager();
  void SweepSoon();
  // A manager that runs on the adapter goes and comes back with it.
  absl::Status SetAdapterPresent(NodeIndex node, bool present);

 private:
  EmbeddedFabric(const Loop& loop, SimSubnet subnet, Options options);
  const SubnetNames& names() const;
  absl::Status BringUp();
  absl::Status Restore(Snapshot& saved, bool with_managers);
  // Replaces the one that runs, and does not start it.
  absl::StatusOr<ManagerPort> PrepareManager(PortRef home);
  absl::StatusOr<ManagerPort> OpenManagerPort(PortRef home);
  Al OpenCmAl(NodeIndex node) const;

  const Loop loop_;
  std::shared_ptr<Nodes> nodes_;
  std::unique_ptr<HostCms> cms_;
  SubnetManager subnet_manager_;
  std::unique_ptr<Manager> manager_;
  Al manager_al_;
  PortRef removed_manager_home_;
  std::vector<std::string> warnings_;
  FabricParts made_up_ = 0;
  const NameMap name_map_;
  // Made when the first name is given, since most runs give none.
  mutable std::once_flag names_are_made_;
  mutable std::optional<SubnetNames> names_;
};

}  // namespace madrigal::internal
