// Which nodes to ask for MlnxExtPortInfo. Other makers' agents may drop an attribute that they do
// not know, which costs a timeout a port.
#pragma once

#include <cstdint>

namespace madrigal::internal {

bool KnowsMellanoxPortInfo(uint32_t vendor, uint16_t device);
// Those of them that infiniband-diags asks, which leaves out the newer ones.
bool StockAsksForMellanoxPortInfo(uint32_t vendor, uint16_t device);

}  // namespace madrigal::internal
