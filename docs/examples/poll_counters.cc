// Asks the SA for every switch, and then for the counters of all their ports at once. The client
// paces the requests, so that no switch gets more than it can queue.

#include <iostream>

#include "madrigal/ca/fabric.h"

using namespace madrigal;

void Ask(const PerfClient& perf, const Address& to, PortNumber number) {
  const auto print = [to, number](const absl::StatusOr<PortCounters>& counters) {
    if (counters.ok()) {
      std::cout << ToString(to) << " port " << int{number} << ": "
                << counters->Get(PortCounters::kSymbolErrors) << " symbol errors\n";
    } else {
      std::cerr << counters.status() << "\n";
    }
  };
  const absl::StatusOr<SendId> sent = perf.Get<PortCounters>(to, number, {}, print);
  if (!sent.ok()) print(sent.status());
}

absl::Status PollCounters(const Port& port) {
  const absl::StatusOr<SaClient> sa = port.OpenSaClient();
  if (!sa.ok()) return sa.status();
  const absl::StatusOr<PerfClient> perf = port.OpenPerfClient();
  if (!perf.ok()) return perf.status();
  const absl::StatusOr<std::vector<NodeRecord>> switches = sa->GetTable(
      SaQuery<NodeRecord>().Where(NodeRecord::kNodeInfo, NodeInfo::kNodeType, NodeType::kSwitch));
  if (!switches.ok()) return switches.status();

  for (const NodeRecord& node : *switches) {
    const int count = node.Get(NodeRecord::kNodeInfo).Get(NodeInfo::kPortCount);
    for (int number = 1; number <= count; ++number)
      Ask(*perf, {.lid = node.Get(NodeRecord::kLid)}, static_cast<PortNumber>(number));
  }
  return perf->WaitForSends();
}

int main() {
  const absl::StatusOr<Fabric> fabric = Fabric::Open("demo");
  const absl::StatusOr<Port> port = fabric.ok() ? fabric->OpenPort() : fabric.status();
  const absl::Status status = port.ok() ? PollCounters(*port) : port.status();
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
