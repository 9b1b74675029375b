// The IPv4 addresses that stand for hosts' ports. LIDs change, so an address follows the port's
// place in the topology, from 127.77.0.1 up. Linux takes all of 127/8 as its own, with no setting
// up.
#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

class HostAddresses {
 public:
  explicit HostAddresses(const SimSubnet& subnet);

  // Nothing for a switch, or if there are more host ports than addresses.
  std::optional<uint32_t> Of(PortRef port) const;
  // Empty if no port has the address.
  PortRef Find(uint32_t address) const;

 private:
  std::vector<PortRef> ports_;  // In the order of their addresses.
};

// As text. Unless `number` is 0, it chooses another port of that host.
absl::StatusOr<std::string> HostAddressOf(const SimSubnet& subnet, PortRef port, PortNumber number);

}  // namespace madrigal::internal
