#include "madrigal/tools/replay/story/directory.h"

#include <fmt/format.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::replay {
namespace {

using namespace internal;

// Beyond this, a first word is no host's name but a maker's.
constexpr size_t kAdaptersOfHostMax = 64;

bool IsNumericAddress(std::string_view text) {
  return Has(text, ":") || text.find_first_not_of("0123456789.") == std::string_view::npos;
}

// One log has a host's domain, and another has not.
std::string HostKeyOf(std::string_view host) {
  return Folded(IsNumericAddress(host) ? host : host.substr(0, host.find('.')));
}

// A log that names no host is of one all the same.
std::string HostKeyOf(const Incident& incident) {
  return incident.reporter.host.empty() ? fmt::format("#{}", incident.first().position.source)
                                        : HostKeyOf(incident.reporter.host);
}

// Without a NID's network or an IPv6 address's interface.
std::string AddressKeyOf(std::string_view address) {
  if (address.starts_with("::ffff:")) address.remove_prefix(7);
  return std::string(address.substr(0, address.find_first_of("@%")));
}

// An Ethernet interface may carry RoCE, but nothing says so.
bool IsRdmaAdapter(std::string_view device) {
  constexpr std::string_view kStarts[] = {"ib", "mlx", "roce", "hfi", "qib", "sim", "0"};
  return device.empty() || std::ranges::any_of(kStarts, [&](std::string_view start) {
           return device.starts_with(start);
         });
}

// One adapter is "mlx5_0", "HCA-1" and "ib0", so only names of one style can be told to differ.
bool MayBeSameAdapter(std::string_view known, std::string_view used) {
  constexpr size_t kStyleBytes = 3;
  return known == used || known.size() <= kStyleBytes ||
         known.substr(0, kStyleBytes) != used.substr(0, kStyleBytes);
}

std::string NumbersOf(const Place& place) {
  if (!place.address.empty()) return place.address;
  if (place.lid != Lid{0}) return fmt::format("LID {}", Raw(place.lid));
  if (!place.route.empty()) return "directed route " + place.route;
  return place.guid != Guid{0} ? ToString(place.guid) : "";
}

}  // namespace

Directory::Directory(const Sources& sources, std::span<const Incident* const> incidents)
    : sources_(sources),
      topology_(sources.topology()),
      topology_size_(topology_ != nullptr ? topology_->map().nodes.size() : 0) {
  for (NodeIndex index = 0; index < topology_size_; ++index) {
    const SubnetNode& node = topology_->map().nodes[index];
    const std::optional<std::string> host = IsHost(node) ? HostNameOf(node) : std::nullopt;
    AddNode(topology_->names().NameOf(index), HostKeyOf(host.value_or("")), AdapterNameOf(node));
  }
  // What has a GUID comes first, since it joins a name to a LID.
  for (const bool with_guid : {true, false}) {
    for (const Incident* incident : incidents) {
      if ((incident->subject.guid != Guid{0}) == with_guid) Learn(*incident);
    }
  }
}

void Directory::CompareWithTopology(const Incident& incident) {
  if (incident.subject.guid != Guid{0} && !IsFailure(incident.meaning))
    (topology_->PortWith(incident.subject.guid) ? has_acquaintance_ : has_stranger_) = true;
  if (incident.reporter.host.empty()) return;
  const auto host = by_host_.find(HostKeyOf(incident));
  (host != by_host_.end() && IsInTopology(host->second[0]) ? has_acquaintance_ : has_stranger_) =
      true;
}

void Directory::Learn(const Incident& incident) {
  const std::string_view host = sources_.ShownHost(incident);
  if (incident.meaning == Meaning::kOwnAddress && !host.empty())
    host_by_address_[AddressKeyOf(incident.subject.address)] = host;
  if (topology_ != nullptr) CompareWithTopology(incident);
  if (!IsAboutLinkOrNode(incident.meaning)) return;
  const End near = subjects_[&incident] =
      incident.subject.empty() ? AddOwnPort(incident) : Add(incident.subject);
  if (incident.far.empty()) return;
  const End far = Add(incident.far);
  const auto known = cables_.find(far);
  if (known == cables_.end() || known->second.near != far)
    for (const End end : {near, far}) cables_[end] = {near, far};
}

NodeId Directory::AddNode(std::string name, const std::string& host_key, std::string adapter) {
  const auto node = static_cast<NodeId>(nodes_.size());
  nodes_.push_back({std::move(name), std::move(adapter)});
  if (!host_key.empty()) by_host_[host_key].push_back(node);
  return node;
}

End Directory::Add(const Place& place) {
  std::optional<End> end = Find(place);
  if (!end) {
    const std::string name = ShortName(place.name);
    const auto [host, adapter] = SplitOnce(name, ' ');
    const bool is_telling = !name.empty() && !IsFactoryDescription(name);
    const std::string numbers =
        NumbersOf({.guid = place.guid, .lid = place.guid == Guid{0} ? place.lid : Lid{0}});
    end = {AddNode(is_telling || numbers.empty() ? name : std::string(Trim(name + " " + numbers)),
                   is_telling ? HostKeyOf(host) : "", std::string(adapter)),
           place.port};
    if (!name.empty()) by_name_.try_emplace(Folded(name), end->node);
  }
  const End whole{end->node, place.port ? std::nullopt : end->port};
  if (place.guid != Guid{0}) by_guid_.try_emplace(place.guid, whole);
  if (place.lid != Lid{0}) by_lid_[place.lid] = whole;
  return *end;
}

End Directory::AddOwnPort(const Incident& incident) {
  const Reporter& reporter = incident.reporter;
  const std::string host_key = HostKeyOf(incident);
  if (const std::optional<End> known = FindByName({.name = host_key + " " + reporter.device});
      known && !reporter.device.empty())
    return {known->node, IsInTopology(known->node) ? reporter.port : std::nullopt};
  const auto [entry, is_new] = by_name_.try_emplace(host_key + "\n" + reporter.device);
  if (is_new) {
    const std::string_view host = sources_.ShownHost(incident);
    entry->second = AddNode(reporter.device.empty()
                                ? fmt::format("a port of {}", host.empty() ? "this host" : host)
                                : std::string(Trim(fmt::format("{} {}", host, reporter.device))),
                            IsRdmaAdapter(reporter.device) ? host_key : "", reporter.device);
  }
  return {entry->second, reporter.port};
}

std::optional<End> Directory::FindByGuid(Guid guid) const {
  if (const PortRef port = topology_ != nullptr ? topology_->PortWith(guid) : PortRef())
    return EndOf(port);
  const auto known = by_guid_.find(guid);
  return known != by_guid_.end() ? std::optional(known->second) : std::nullopt;
}

// Two nodes may have one name, so a name counts for nothing against a GUID.
std::optional<End> Directory::FindByName(const Place& place) const {
  if (place.name.empty() || place.guid != Guid{0}) return std::nullopt;
  if (topology_ != nullptr) {
    const std::vector<NodeIndex> nodes = topology_->names().NodesCalled(place.name);
    if (nodes.size() == 1) return End{nodes[0]};
  }
  const auto known = by_name_.find(Folded(ShortName(place.name)));
  return known != by_name_.end() ? std::optional(End{known->second}) : std::nullopt;
}

std::optional<End> Directory::Find(const Place& place) const {
  std::optional<End> end = place.guid != Guid{0} ? FindByGuid(place.guid) : FindByName(place);
  if (const std::optional<Gid> gid = end ? std::nullopt : ParseGid(place.address))
    end = FindByGuid(gid->guid);
  // The logs know better than the topology which LID a port had at their time.
  if (!end && place.guid == Guid{0} && place.lid != Lid{0}) {
    const PortRef port = topology_ != nullptr ? topology_->PortWith(place.lid) : PortRef();
    if (port) end = EndOf(port);
    if (const auto known = by_lid_.find(place.lid); known != by_lid_.end()) end = known->second;
  }
  if (end && place.port) end->port = place.port;
  return end;
}

std::string Directory::HostAt(const Place& place) const {
  const std::string address = AddressKeyOf(place.address);
  if (const auto known = host_by_address_.find(address); known != host_by_address_.end())
    return known->second;
  return address.empty() ? place.name : IsNumericAddress(address) ? "" : address;
}

std::vector<End> Directory::EndsOfHost(const std::string& host_key, std::string_view device) const {
  std::vector<End> ends;
  const auto known = by_host_.find(host_key);
  if (known == by_host_.end() || known->second.size() > kAdaptersOfHostMax) return ends;
  for (const NodeId node : known->second) {
    if (MayBeSameAdapter(nodes_[node].adapter, device)) ends.push_back({node});
  }
  return ends;
}

std::vector<End> Directory::EndsAt(const Place& place) const {
  const std::optional<End> end = place.name.empty() ? Find(place) : std::nullopt;
  return end ? std::vector{*end} : EndsOfHost(HostKeyOf(HostAt(place)));
}

std::vector<End> Directory::OwnEndsOf(const Incident& incident) const {
  std::vector<End> ends = EndsOfHost(HostKeyOf(incident), incident.reporter.device);
  for (End& end : ends) end.port = incident.reporter.port;
  return ends;
}

PortRef Directory::PortAt(End end) const {
  if (!IsInTopology(end.node)) return {};
  const SubnetNode& node = topology_->map().nodes[end.node];
  if (end.port) return *end.port < node.ports.size() ? PortRef{end.node, *end.port} : PortRef();
  const auto is_cabled = [](const SubnetPort& port) { return static_cast<bool>(port.peer); };
  if (node.is_switch() || std::ranges::count_if(node.ports, is_cabled) != 1) return {};
  return {end.node, static_cast<PortNumber>(std::ranges::find_if(node.ports, is_cabled) -
                                            node.ports.begin())};
}

std::optional<KnownCable> Directory::CableAt(End end) const {
  if (const auto known = cables_.find(end); known != cables_.end()) return known->second;
  const PortRef port = PortAt(end);
  const PortRef peer = port ? topology_->map().port(port).peer : PortRef();
  if (!peer) return std::nullopt;
  const auto order = [&](PortRef ref) {
    return std::pair(!topology_->map().nodes[ref.node].is_switch(), ref);
  };
  return order(port) < order(peer) ? KnownCable{EndOf(port), EndOf(peer)}
                                   : KnownCable{EndOf(peer), EndOf(port)};
}

std::string Directory::NameOf(End end) const {
  if (IsInTopology(end.node)) return topology_->NameOf({end.node, end.port.value_or(0)});
  return NameWithPort({.name = nodes_[end.node].name, .port = end.port});
}

std::string Directory::Describe(const Place& place) const {
  if (!place.name.empty()) return NameWithPort(place);
  const std::optional<End> end = Find(place);
  const std::string name = end ? NameOf(*end) : HostAt(place);
  const std::string numbers = NumbersOf(place);
  if (!name.empty() && !name.starts_with(numbers)) return fmt::format("{} ({})", name, numbers);
  return NameWithPort({.name = numbers, .port = place.port});
}

}  // namespace madrigal::replay
