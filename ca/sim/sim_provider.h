// One node of the embedded fabric, presented as a machine with one adapter.
#pragma once

#include "madrigal/ca/sim/node/nodes.h"

namespace madrigal::internal {

std::unique_ptr<Provider> MakeSimProvider(std::shared_ptr<Nodes> nodes, NodeIndex node);

}  // namespace madrigal::internal
