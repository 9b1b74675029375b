#include "madrigal/ca/sim/data/host_address.h"

#include "madrigal/al/base/status.h"

namespace madrigal::internal {

absl::StatusOr<std::string> HostAddressOf(const SimSubnet& subnet, PortRef port,
                                          PortNumber number) {
  if (subnet.node(port.node).is_switch()) {
    return Error(Code::kFailedPrecondition, "{} is a switch, and only hosts have addresses",
                 subnet.Describe(port.node));
  }
  if (number > subnet.node(port.node).port_count())
    return Error(Code::kNotFound, "{} has no port {}", subnet.Describe(port.node), number);
  uint32_t place = number != 0 ? number : port.port;
  for (NodeIndex index = 0; index < port.node; ++index) {
    if (!subnet.node(index).is_switch()) place += subnet.node(index).port_count();
  }
  if (77 + (place >> 16) >= 255)
    return absl::OutOfRangeError("the fabric has more host ports than there are addresses");
  return fmt::format("127.{}.{}.{}", 77 + (place >> 16), place >> 8 & 0xFF, place & 0xFF);
}

}  // namespace madrigal::internal
