// A small subnet manager. It brings a fabric up, and sweeps it again after each trap:
//
//   madrigald --fabric demo --sm none --socket ./socket &
//   subnet_manager daemon:./socket
//
// It has no SA, never gives way to another manager, and does not avoid credit loops.

#include <iostream>
#include <map>

#include "madrigal/ca/fabric.h"
#include "madrigal/smi/subnet/lookup.h"

using namespace madrigal;

using Table = LinearForwardingTable;
constexpr uint8_t kPriority = 15;
// OpenSM heeds only a manager that shows its key. This is its default, and so no secret.
constexpr uint64_t kSmKey = 1;

template <typename T>
void Report(const absl::StatusOr<T>& result) {
  if (!result.ok()) std::cerr << result.status() << "\n";
}

std::vector<PortRef> LivePorts(const SubnetMap& map) {
  std::vector<PortRef> ports;
  for (NodeIndex node = 0; node < map.nodes.size(); ++node) {
    for (PortNumber number = 0; const SubnetPort& port : map.nodes[node].ports) {
      if (port.info && (port.peer || number == 0)) ports.push_back({node, number});
      ++number;
    }
  }
  return ports;
}

// The port by which each switch reaches `target` in the fewest hops.
std::map<NodeIndex, PortNumber> ExitsTowards(const SubnetMap& map, PortRef target) {
  std::map<NodeIndex, PortNumber> exits;
  std::vector<PortRef> found{target.port == 0 ? target : map.port(target).peer};
  for (size_t next = 0; next < found.size(); ++next) {
    const auto [node, exit] = found[next];
    if (!map.nodes[node].is_switch() || !exits.emplace(node, exit).second) continue;
    for (const SubnetPort& port : map.nodes[node].ports) {
      if (port.peer) found.push_back(port.peer);
    }
  }
  return exits;
}

// value() throws if a step failed. A real program would look at each status instead.
class Manager {
 public:
  explicit Manager(Port port) : port_(std::move(port)) {}

  absl::Status Run() {
    absl::Status status;
    while (status.ok()) {
      must_sweep_ = false;
      status = Sweep(port_.Discover().value());
      if (status.ok()) status = port_.loop().RunUntil([this] { return must_sweep_; });
    }
    return status;
  }

 private:
  absl::Status Sweep(const SubnetMap& map) {
    const std::vector<PortRef> ports = LivePorts(map);
    for (const PortRef port : ports) Configure(map, port, PortState::kArmed);
    SetRoutes(map, ports);
    // A port may become Active only once the far end of its cable is Armed.
    if (absl::Status status = smp_.WaitForSends(); !status.ok()) return status;
    for (const PortRef port : ports) Configure(map, port, PortState::kActive);
    if (absl::Status status = smp_.WaitForSends(); !status.ok()) return status;
    std::cout << map.nodes.size() << " nodes are up\n" << std::flush;
    return absl::OkStatus();
  }

  // A port keeps its LID from sweep to sweep.
  Lid LidOf(const SubnetMap& map, PortRef port) {
    const Lid next{static_cast<uint16_t>(lids_.size() + 1)};
    return lids_.try_emplace(map.end_port(port).guid, next).first->second;
  }

  void Configure(const SubnetMap& map, PortRef port, PortState state) {
    const PortInfo& found = *map.port(port).info;
    PortInfo info = PreparedForSet(found);
    info.Set(PortInfo::kGidPrefix, kDefaultSubnetPrefix)
        .Set(PortInfo::kLid, LidOf(map, port))
        .Set(PortInfo::kLmc, 0)
        .Set(PortInfo::kSmLid, LidOf(map, map.origin));
    if (found.Get(PortInfo::kState) < state) info.Set(PortInfo::kState, state);
    Set(RouteTo(map, port).value(), port.port, info);
  }

  void SetRoutes(const SubnetMap& map, const std::vector<PortRef>& ports) {
    std::map<NodeIndex, std::vector<Table>> tables;
    Table empty;
    empty.bytes.fill(Table::kNoRoute);
    for (const PortRef port : ports) {
      if (map.nodes[port.node].is_switch() && port.port != 0) continue;
      const size_t lid = static_cast<size_t>(LidOf(map, port));
      for (const auto& [node, exit] : ExitsTowards(map, port)) {
        tables[node].resize(lids_.size() / Table::kEntryCount + 1, empty);
        tables[node][lid / Table::kEntryCount].Put(lid, exit);
      }
    }
    for (const auto& [node, blocks] : tables) {
      const Route route = RouteTo(map, {node, 0}).value();
      SwitchInfo info = map.nodes[node].switch_info.value();
      Set(route, 0, info.Set(SwitchInfo::kLinearFdbTop, Lid{static_cast<uint16_t>(lids_.size())}));
      for (uint32_t block = 0; block < blocks.size(); ++block) Set(route, block, blocks[block]);
    }
  }

  template <typename Attribute>
  void Set(const Route& route, uint32_t modifier, const Attribute& value) {
    Report(smp_.Set(route, modifier, value, Report<Attribute>));
  }

  // The port's own agent answers everything but traps and SMInfo.
  void OnRequest(const MadService& service, Mad request) {
    if (request.Get(Header::kMethod) == Method::kTrap) {
      must_sweep_ = true;
      return Report(service.Repress(std::move(request)));
    }
    request.Put(SmInfo()
                    .Set(SmInfo::kGuid, guid_)
                    .Set(SmInfo::kSmKey, kSmKey)
                    .Set(SmInfo::kActivityCount, ++activity_)
                    .Set(SmInfo::kPriority, kPriority)
                    .Set(SmInfo::kState, SmState::kMaster));
    Report(service.Reply(std::move(request)));
  }

  const Port port_;
  const Guid guid_ = port_.Query().value().guid;
  std::map<Guid, Lid> lids_;
  uint32_t activity_ = 0;  // A manager on standby takes over if this stops rising.
  bool must_sweep_ = false;

  const SmpClient smp_ = port_.OpenSmpClient().value();
  const MadService responder_ =
      port_
          .OpenService({.management_class = ManagementClass::kSubnetLidRouted,
                        .methods = {Method::kGet, Method::kTrap},
                        .on_request = std::bind_front(&Manager::OnRequest, this)})
          .value();
  const SubnetManagerRole role_ = port_.TakeManagerRole().value();
};

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: subnet_manager FABRIC\n";
    return 2;
  }
  std::cerr << Manager(Fabric::Open(argv[1]).value().OpenPort().value()).Run() << "\n";
  return 1;
}
