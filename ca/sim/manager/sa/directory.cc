#include "madrigal/ca/sim/manager/sa/directory.h"

namespace madrigal::internal {

std::optional<uint16_t> Directory::SharedPKey(PortRef from, PortRef to,
                                              std::optional<uint16_t> partition) const {
  return subnet.node(from.node).FindPKey(from.port, [&](uint16_t own) {
    const auto matches = [&](uint16_t other) { return PKeysMatch(own, other); };
    return InSamePartition(own, partition.value_or(own)) &&
           (from == to || subnet.node(to.node).FindPKey(to.port, matches));
  });
}

bool Directory::IsInPartition(PortRef port, uint16_t p_key) const {
  return SharedPKey(port, port, p_key).has_value();
}

}  // namespace madrigal::internal
