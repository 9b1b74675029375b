// Prints the seconds that it takes to read the counters of a large subnet and add up its errors.
// read_counters.py does the same.

#include <fmt/format.h>

#include "madrigal/ca/counter_sweep.h"
#include "madrigal/ca/fabric.h"

using namespace madrigal;

int main() {
  constexpr uint64_t kPlanted = 7;
  const Fabric fabric = Fabric::Open("sim:fat-tree:36:3").value();
  const absl::Status planted = fabric.OpenSimulation()->AddToCounter(
      "node11000", 1, PortCountersExtended::kSymbolErrors, kPlanted);
  const Port port = fabric.OpenPort().value();
  SubnetMap map = port.Discover().value();

  const auto start = std::chrono::steady_clock::now();
  CounterSweep sweep = CounterSweep::Create(port, std::move(map)).value();
  const CounterSample sample = sweep.Read().value();
  size_t port_count = 0;
  uint64_t total = 0;
  for (const NodeReading& node : sample) {
    for (const PortReading& reading : node.ports) {
      port_count += reading.status.ok() ? 1 : 0;
      for (const CounterField& counter : kErrorCounters)
        total += reading.Find(counter).value_or(CounterValue()).value;
    }
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  fmt::print("{}\n", taken.count());
  return planted.ok() && port_count == 69'984 && total == kPlanted ? 0 : 1;
}
