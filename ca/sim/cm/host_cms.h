// The connection managers of an embedded fabric's hosts. Each is started when it is first needed.
#pragma once

#include "madrigal/ca/sim/cm/node_cm.h"

namespace madrigal::internal {

// Used with the loop's lock held.
class HostCms {
 public:
  HostCms(Nodes& nodes, std::function<Al(NodeIndex)> open_al)
      : nodes_(nodes), open_al_(std::move(open_al)), dice_(nodes.seed()) {}

  absl::StatusOr<std::unique_ptr<Cm>> OpenCm(NodeIndex node, CmListener& listener);
  // Begins to destroy every manager, and returns their ALs.
  std::vector<Al> Stop();

 private:
  struct Running {
    Al al;
    Handle service;
  };

  absl::StatusOr<Running> Start(NodeIndex node);

  Nodes& nodes_;
  const std::function<Al(NodeIndex)> open_al_;
  Dice dice_;
  std::optional<HostAddresses> addresses_;
  std::map<NodeIndex, Running> running_;
};

}  // namespace madrigal::internal
