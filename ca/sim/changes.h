// Carries out the calls of Simulation on a fabric in this process.
#pragma once

#include "madrigal/ca/encoding/fabric_change.h"
#include "madrigal/ca/sim/embedded_fabric.h"

namespace madrigal::internal {

std::shared_ptr<SimulationTarget> MakeLocalTarget(std::shared_ptr<EmbeddedFabric> fabric);

}  // namespace madrigal::internal
