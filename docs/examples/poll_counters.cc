// Asks the SA for every host, and then reads all their counters at once.

#include <iostream>

#include "madrigal/ca/fabric.h"

using namespace madrigal;

absl::Status PollCounters(const Port& port) {
  const absl::StatusOr<SaClient> sa = port.OpenSaClient();
  if (!sa.ok()) return sa.status();
  const absl::StatusOr<PerfClient> perf = port.OpenPerfClient();
  if (!perf.ok()) return perf.status();
  const absl::StatusOr<std::vector<NodeRecord>> hosts = sa->GetTable(
      SaQuery<NodeRecord>().Where(NodeRecord::kNodeInfo, NodeInfo::kNodeType, NodeType::kCa));
  if (!hosts.ok()) return hosts.status();

  size_t pending = 0;
  for (const NodeRecord& host : *hosts) {
    const Address to{.lid = host.Get(NodeRecord::kLid)};
    const auto print = [to, &pending](const absl::StatusOr<PortCounters>& counters) {
      --pending;
      if (counters.ok()) {
        std::cout << ToString(to) << ": " << counters->Get(PortCounters::kSymbolErrors)
                  << " symbol errors\n";
      } else {
        std::cerr << counters.status() << "\n";
      }
    };
    const PortNumber number = host.Get(NodeRecord::kNodeInfo).Get(NodeInfo::kLocalPort);
    const absl::StatusOr<SendId> sent = perf->Get<PortCounters>(to, number, {}, print);
    if (sent.ok()) ++pending;
    if (!sent.ok()) std::cerr << sent.status() << "\n";
  }
  return port.loop().RunUntil([&] { return pending == 0; });
}

int main() {
  const absl::StatusOr<Fabric> fabric = Fabric::Open("demo");
  const absl::StatusOr<Port> port = fabric.ok() ? fabric->OpenPort() : fabric.status();
  const absl::Status status = port.ok() ? PollCounters(*port) : port.status();
  if (!status.ok()) std::cerr << status << "\n";
  return status.ok() ? 0 : 1;
}
