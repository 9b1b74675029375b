// Sends far more requests at once than ibsim's sockets hold, and closes with more still in flight.

#include <cstdio>

#include "madrigal/ca/fabric.h"

int main() {
  using namespace madrigal;
  constexpr int kRequests = 5000;
  const Fabric fabric = Fabric::Open("rdma").value();
  const Port port = fabric.OpenPort().value();
  const SmpClient smp =
      port.OpenSmpClient({.in_flight_max = kRequests, .in_flight_per_target_max = 0}).value();
  int ended = 0;
  int right = 0;
  for (int index = 0; index < kRequests; ++index) {
    const Lid lid{static_cast<uint16_t>(1 + index % 5)};
    const auto check = [&, lid](const absl::StatusOr<PortInfo>& info) {
      ++ended;
      right += info.ok() && info->Get(PortInfo::kLid) == lid ? 1 : 0;
    };
    if (!smp.Get<PortInfo>(lid, 0, check).ok()) return 1;
  }
  if (!fabric.loop().RunUntil([&] { return ended == kRequests; }).ok()) return 1;
  std::printf("%d right answers\n", right);
  for (int index = 0; index < 100; ++index) {
    if (!smp.Get<NodeInfo>(Lid{2}, 0, [](const auto&) {}).ok()) return 1;
  }
}
