// One node of the embedded fabric, presented as a machine with one adapter.
#pragma once

#include "madrigal/ca/sim/node/nodes.h"

namespace madrigal::internal {

class HostCms;

// The fabric's own services make no connections, and give no `cms`. It must last as `nodes` does.
std::unique_ptr<Provider> MakeSimProvider(std::shared_ptr<Nodes> nodes, NodeIndex node,
                                          HostCms* cms = nullptr);

}  // namespace madrigal::internal
