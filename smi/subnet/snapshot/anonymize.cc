#include "madrigal/smi/subnet/snapshot/anonymize.h"

#include <map>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/internal/mgid.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

// Locally administered, so that no maker has given one out.
constexpr uint64_t kFirstAnonymousGuid = 0x0200'00AA'0000'0001;
constexpr uint64_t kFirstAnonymousPrefix = 0xFEC0'0000'0000'0001;

// Numbers values from 0 in their own order. All must be added before any is looked up.
template <typename Value>
class Ranks {
 public:
  void Add(const Value& value) { values_.push_back(value); }
  void Close() {
    std::ranges::sort(values_);
    values_.erase(std::ranges::unique(values_).begin(), values_.end());
  }
  uint64_t Of(const Value& value) const {
    return static_cast<uint64_t>(std::ranges::lower_bound(values_, value) - values_.begin());
  }

 private:
  std::vector<Value> values_;
};

// The same walk over a snapshot first collects the values, and then replaces them.
class Renamer {
 public:
  void BeginReplacing() {
    is_replacing_ = true;
    for (auto& [kind, ranks] : numbers_) ranks.Close();
    for (auto& [kind, ranks] : names_) ranks.Close();
  }

  uint64_t Number(std::string_view kind, uint64_t value, uint64_t first) {
    if (value == 0) return 0;
    if (is_replacing_) return first + numbers_[kind].Of(value);
    numbers_[kind].Add(value);
    return value;
  }

  // "host0007".
  std::string Name(std::string_view kind, std::string_view value, int digits) {
    if (!is_replacing_) names_[kind].Add(std::string(value));
    return is_replacing_
               ? fmt::format("{}{:0{}}", kind, names_[kind].Of(std::string(value)) + 1, digits)
               : "";
  }

  void Replace(std::string& text, std::string replacement) const {
    if (is_replacing_) text = std::move(replacement);
  }

  Guid Of(Guid guid) { return Guid{Number("guid", Raw(guid), kFirstAnonymousGuid)}; }
  uint64_t OfPrefix(uint64_t prefix) {
    return prefix == kDefaultSubnetPrefix ? prefix
                                          : Number("prefix", prefix, kFirstAnonymousPrefix);
  }
  Gid Of(const Gid& gid) { return {OfPrefix(gid.prefix), Of(gid.guid)}; }

  // The flags, scope, signature and P_Key stay, and so do IP's well-known groups. Other groups hold
  // an IP address or a part of a GUID.
  Gid OfGroup(const Gid& mgid) {
    const bool is_ip = IsIpGroup(mgid);
    if (is_ip && (mgid.prefix & 0xFFFF) == 0 &&
        (Raw(mgid.guid) <= 0xFF || Raw(mgid.guid) == 0xFFFF'FFFF))
      return mgid;
    if (!is_replacing_) groups_.try_emplace(mgid, groups_.size());
    const uint64_t kept = is_ip ? ~uint64_t{0xFFFF} : ~uint64_t{0} << 48;
    return is_replacing_ ? Gid{mgid.prefix & kept, Guid{kFirstAnonymousGuid + groups_[mgid]}}
                         : mgid;
  }

 private:
  bool is_replacing_ = false;
  std::map<std::string_view, Ranks<uint64_t>> numbers_;
  std::map<std::string_view, Ranks<std::string>> names_;
  std::map<Gid, uint64_t> groups_;
};

// What commands read from a description stays: which host an adapter is in, which of a host's
// adapters it is, that it has no name, or that it is part of a switch.
std::string NewDescription(const SubnetNode& node, Renamer& renamer) {
  const std::string_view text = node.description;
  if (text.empty()) return "";
  if (node.type == NodeType::kRouter && text.ends_with("/RT"))
    return renamer.Name("switch", text.substr(0, text.size() - 3), 4) + "/RT";
  if (node.type != NodeType::kCa)
    return renamer.Name(node.is_switch() ? "switch" : "router", text, 4);
  if (!IsHost(node)) return "Aggregation Node " + renamer.Name("kind", text, 1);
  const std::optional<std::string> host = HostNameOf(node);
  if (!host) return "localhost " + renamer.Name("unnamed", text, 1);
  const std::string_view adapter = Trim(Trim(text).substr(host->size()));
  return renamer.Name("host", *host, 4) +
         (adapter.empty() ? "" : " " + renamer.Name("hca", adapter, 1));
}

void RenameGap(SubnetGap& gap, const std::map<Guid, NodeType>& types, Renamer& renamer) {
  if (gap.kind != SubnetGap::Kind::kDuplicateGuid) return;
  const auto type = types.find(gap.far_guid);
  const SubnetNode duplicate{.type = type != types.end() ? type->second : NodeType::kCa,
                             .description = gap.detail};
  renamer.Replace(gap.detail, NewDescription(duplicate, renamer));
  gap.far_guid = renamer.Of(gap.far_guid);
}

void RenameNode(SubnetNode& node, Renamer& renamer) {
  renamer.Replace(node.description, NewDescription(node, renamer));
  node.guid = renamer.Of(node.guid);
  node.system_image_guid = renamer.Of(node.system_image_guid);
  for (SubnetPort& port : node.ports) {
    port.guid = renamer.Of(port.guid);
    if (port.info)
      port.info->Set(PortInfo::kGidPrefix, renamer.OfPrefix(port.info->Get(PortInfo::kGidPrefix)));
  }
}

void RenameService(ServiceRecord& service, Renamer& renamer) {
  std::string name = service.Get(ServiceRecord::kName);
  renamer.Replace(name, renamer.Name("service", name, 1));
  service.Set(ServiceRecord::kName, name)
      .Set(ServiceRecord::kServiceId,
           renamer.Number("service", service.Get(ServiceRecord::kServiceId), 1))
      .Set(ServiceRecord::kGid, renamer.Of(service.Get(ServiceRecord::kGid)));
  std::fill(service.bytes.begin() + ServiceRecord::kData8.bit / 8, service.bytes.end(), 0);
}

void RenameAll(Snapshot& snapshot, Renamer& renamer) {
  SubnetMapBuilder& topology = snapshot.topology;
  std::map<Guid, NodeType> types;
  for (const SubnetNode& node : topology.nodes()) types[node.guid] = node.type;
  for (SubnetGap& gap : topology.gaps()) RenameGap(gap, types, renamer);
  for (NodeIndex index = 0; index < topology.nodes().size(); ++index)
    RenameNode(topology.node(index), renamer);
  for (auto& [port, info] : snapshot.managers)
    info.Set(SmInfo::kGuid, renamer.Of(info.Get(SmInfo::kGuid)));
  for (McMemberRecord& group : snapshot.groups) {
    group.Set(McMemberRecord::kMgid, renamer.OfGroup(group.Get(McMemberRecord::kMgid)))
        .Set(McMemberRecord::kPortGid, renamer.Of(group.Get(McMemberRecord::kPortGid)));
  }
  for (ServiceRecord& service : snapshot.services) RenameService(service, renamer);
}

}  // namespace

void Anonymize(Snapshot& snapshot) {
  Renamer renamer;
  RenameAll(snapshot, renamer);
  renamer.BeginReplacing();
  RenameAll(snapshot, renamer);
  // An error's words may name the local adapter or a path.
  for (Snapshot::Omission& omission : snapshot.omissions) omission.reason.clear();
}

}  // namespace madrigal::internal
