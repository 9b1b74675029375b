// Turns snapshots of an adapter into events. No I/O.
#pragma once

#include "madrigal/pnp/pnp.h"

namespace madrigal::internal {

// What the adapter has reported of a port since the last snapshot, which the next cannot show.
struct PortNews {
  bool went_down = false;
  bool reregister = false;
};

// Each appends to `events`.
void DescribeArrival(const CaAttributes& ca, std::vector<PnpEvent>& events);
void DescribeRemoval(const CaAttributes& ca, std::vector<PnpEvent>& events);
void DescribeChange(const CaAttributes& ca, const PortAttributes& before,
                    const PortAttributes& after, PortNews news, std::vector<PnpEvent>& events);

}  // namespace madrigal::internal
