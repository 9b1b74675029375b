#include "madrigal/ca/sim/data/host_address.h"

#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

constexpr uint32_t kFirstHostAddress = 0x7F4D'0001;
constexpr uint32_t kHostAddressesEnd = 0x7FFF'0000;

}  // namespace

HostAddresses::HostAddresses(const SimSubnet& subnet) {
  for (NodeIndex index = 0; index < subnet.node_count(); ++index) {
    const NodeState& node = subnet.node(index);
    for (size_t number = 1; !node.is_switch() && number <= node.port_count(); ++number)
      ports_.push_back({index, static_cast<PortNumber>(number)});
  }
  ports_.resize(std::min<size_t>(ports_.size(), kHostAddressesEnd - kFirstHostAddress));
}

std::optional<uint32_t> HostAddresses::Of(PortRef port) const {
  const auto found = std::ranges::lower_bound(ports_, port);
  if (found == ports_.end() || *found != port) return std::nullopt;
  return kFirstHostAddress + static_cast<uint32_t>(found - ports_.begin());
}

PortRef HostAddresses::Find(uint32_t address) const {
  const uint32_t place = address - kFirstHostAddress;
  return place < ports_.size() ? ports_[place] : PortRef();
}

absl::StatusOr<std::string> HostAddressOf(const SimSubnet& subnet, PortRef port,
                                          PortNumber number) {
  if (subnet.node(port.node).is_switch()) {
    return Error(Code::kFailedPrecondition, "{} is a switch, and only hosts have addresses",
                 subnet.Describe(port.node));
  }
  if (number > subnet.node(port.node).port_count())
    return Error(Code::kNotFound, "{} has no port {}", subnet.Describe(port.node), number);
  const std::optional<uint32_t> address =
      HostAddresses(subnet).Of({port.node, number != 0 ? number : port.port});
  if (!address)
    return absl::OutOfRangeError("the fabric has more host ports than there are addresses");
  return fmt::format("127.{}.{}.{}", *address >> 16 & 0xFF, *address >> 8 & 0xFF, *address & 0xFF);
}

}  // namespace madrigal::internal
