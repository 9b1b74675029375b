// Whether each adapter is on its rail. Where a cluster has rails, a leaf serves the same adapter of
// many hosts.

#include <map>
#include <set>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

// A leaf has a rail if this many of its adapters, and three quarters of them, have one name.
constexpr size_t kAgreeingMin = 4;

// A host's cabled ports by their adapters' names.
using Adapters = std::map<std::string, PortRef>;
using Hosts = std::map<std::string, Adapters>;

struct Rail {
  std::string adapter;
  size_t agreeing_count = 0;
  size_t count = 0;
};

Hosts HostsIn(const SubnetMap& map) {
  Hosts hosts;
  for (const auto& [near, far] : CablesOf(map)) {
    const std::optional<std::string> host = HostNameOf(map.nodes[far.node]);
    if (!host || !map.nodes[near.node].is_switch()) continue;
    std::string adapter = AdapterNameOf(map.nodes[far.node]);
    if (NeedsPortNumber(map, far)) adapter += fmt::format(" port {}", far.port);
    hosts[*host].emplace(Trim(adapter), far);
  }
  return hosts;
}

// A host with other cards, or with one missing, may number its adapters differently.
std::vector<Hosts> GroupByAdapterNames(Hosts hosts) {
  std::map<std::vector<std::string>, Hosts> by_names;
  for (auto& [host, adapters] : hosts) {
    std::vector<std::string> names;
    names.reserve(adapters.size());
    for (const auto& [name, port] : adapters) names.push_back(name);
    if (names.size() > 1) by_names[names][host] = std::move(adapters);
  }
  std::vector<Hosts> groups;
  groups.reserve(by_names.size());
  for (auto& [names, alike] : by_names) groups.push_back(std::move(alike));
  return groups;
}

std::map<NodeIndex, Rail> RailsOfLeaves(const SubnetMap& map, const Hosts& alike) {
  std::map<NodeIndex, std::map<std::string, size_t>> by_leaf;
  for (const auto& [host, adapters] : alike) {
    for (const auto& [name, port] : adapters) ++by_leaf[map.port(port).peer.node][name];
  }
  std::map<NodeIndex, Rail> rails;
  for (const auto& [leaf, counts] : by_leaf) {
    Rail rail;
    for (const auto& [name, count] : counts) {
      if (count > rail.agreeing_count) rail = {name, count, rail.count};
      rail.count += count;
    }
    if (rail.agreeing_count >= kAgreeingMin && rail.agreeing_count * 4 >= rail.count * 3)
      rails[leaf] = rail;
  }
  return rails;
}

class RailCheck {
 public:
  RailCheck(const Subject& subject, const Hosts& alike)
      : subject_(subject), rails_(RailsOfLeaves(subject.map, alike)) {
    for (const auto& [leaf, rail] : rails_) adapters_with_rails_.insert(rail.adapter);
  }

  void CheckHost(const std::string& host, const Adapters& adapters,
                 std::vector<Case>& cases) const {
    for (const auto& [name, port] : adapters) {
      const Rail* const rail = RailAt(port);
      if (rail == nullptr || rail->adapter == name || !adapters_with_rails_.contains(name) ||
          !subject_.scope.Includes(port))
        continue;
      const PortRef other = adapters.at(rail->adapter);
      if (RailAt(other) == nullptr || RailAt(other)->adapter != name) {
        cases.push_back({{port},
                         fmt::format("{} {} is on {}, where {} of {} such adapters are {}", host,
                                     Escaped(name), PlaceOf(port), rail->agreeing_count,
                                     rail->count, Escaped(rail->adapter))});
      } else if (name < rail->adapter) {
        cases.push_back({{port, other},
                         fmt::format("{} has {} and {} crossed, at {} and {}", host, Escaped(name),
                                     Escaped(rail->adapter), PlaceOf(port), PlaceOf(other))});
      }
    }
  }

 private:
  const Rail* RailAt(PortRef port) const {
    const auto rail = rails_.find(subject_.map.port(port).peer.node);
    return rail != rails_.end() ? &rail->second : nullptr;
  }
  std::string PlaceOf(PortRef port) const {
    return subject_.names.Of(subject_.map.port(port).peer);
  }

  const Subject& subject_;
  const std::map<NodeIndex, Rail> rails_;
  std::set<std::string> adapters_with_rails_;
};

}  // namespace

void NoteWrongRails(const Subject& subject, CheckReport& report) {
  std::vector<Case> cases;
  for (const Hosts& alike : GroupByAdapterNames(HostsIn(subject.map))) {
    const RailCheck check(subject, alike);
    for (const auto& [host, adapters] : alike) check.CheckHost(host, adapters, cases);
  }
  SortByText(cases);
  size_t count = 0;
  for (const Case& each : cases) count += each.ports.size();
  AddNote(Finding::Kind::kWrongRail,
          Counted(count, "adapter is", "adapters are") + " on a leaf of another rail",
          std::move(cases), report);
}

}  // namespace madrigal::internal
