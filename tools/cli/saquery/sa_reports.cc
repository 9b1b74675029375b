// saquery's one-letter reports, which pick from records or join them.

#include "madrigal/mad/internal/response_error.h"
#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/tools/cli/saquery/sa_run.h"
#include "madrigal/tools/cli/stock/node_directory.h"

namespace madrigal::cli {

using namespace internal;

namespace {

Guid PortGuidOf(const NodeRecord& node) {
  return node.Get(NodeRecord::kNodeInfo).Get(NodeInfo::kPortGuid);
}

std::string NameOf(const SaRun& run, const NodeRecord& node) {
  return run.session.NameOf(node.Get(NodeRecord::kNodeInfo).Get(NodeInfo::kNodeGuid),
                            node.Get(NodeRecord::kDescription));
}

// As in the stock tool, a name that fits nothing is no failure.
absl::StatusOr<std::vector<NodeRecord>> RecordsOfHosts(const SaRun& run, const std::string& hosts) {
  absl::StatusOr<std::vector<NodeRecord>> records = run.sa.GetTable<NodeRecord>();
  // Release 1.0 stopped before this question.
  if (WasNeverRequested(records.status())) return std::vector<NodeRecord>();
  RETURN_IF_ERROR(records.status());
  ASSIGN_OR_RETURN(const SubnetMap map, MapOfNodeRecords(*records));
  const absl::StatusOr<std::vector<NodeIndex>> nodes =
      SubnetNames(map, run.session.names).FindNodes(hosts);
  if (!nodes.ok()) run.invocation.Warn(Message(nodes.status()));
  std::set<Guid> guids;
  for (const NodeIndex node : nodes.value_or(std::vector<NodeIndex>()))
    guids.insert(map.nodes[node].guid);
  std::erase_if(*records, [&](const NodeRecord& node) {
    return !guids.contains(node.Get(NodeRecord::kNodeInfo).Get(NodeInfo::kNodeGuid));
  });
  return records;
}

// The stock tool always fetches every node. Asking for just what is wanted is quicker on a large
// fabric.
absl::StatusOr<std::vector<NodeRecord>> FindNodes(const SaRun& run, std::string_view form) {
  SaQuery<NodeRecord> query;
  if (form == "list" || (form == "N" && run.operands.empty())) return run.sa.GetTable(query);
  if (run.operands.empty())
    return UsageError(fmt::format("-{} needs {}", form,
                                  form == "O"   ? "a LID"
                                  : form == "U" ? "a GUID"
                                                : "a name"));
  const std::string& wanted = run.operands[0];
  if (form == "O" || form == "U") {
    if (!IsNumber(wanted)) return RecordsOfHosts(run, wanted);
    const uint64_t number = ParseCNumber(wanted).value_or(0);
    if (form == "U")
      return run.sa.GetTable(query.Where(NodeRecord::kNodeInfo, NodeInfo::kPortGuid, Guid{number}));
    if (number == 0 || number > UINT16_MAX) return UsageError("-O needs a LID");
    return run.sa.GetTable(query.Where(NodeRecord::kLid, static_cast<Lid>(number)));
  }
  if (run.session.names.empty()) query.Where(NodeRecord::kDescription, wanted);
  ASSIGN_OR_RETURN(std::vector<NodeRecord> nodes, run.sa.GetTable(query));
  std::erase_if(nodes, [&](const NodeRecord& node) {
    return node.Get(NodeRecord::kDescription) != wanted && NameOf(run, node) != wanted;
  });
  if (nodes.empty()) return RecordsOfHosts(run, wanted);
  return nodes;
}

std::string NodeText(const SaRun& run, const NodeRecord& node, std::string_view form) {
  if (form == "L" || form == "l") return fmt::format("{}\n", Raw(node.Get(NodeRecord::kLid)));
  if (form == "G") return ToString(PortGuidOf(node)) + "\n";
  if (form == "O" || form == "U") return NameOf(run, node) + "\n";
  if (form == "list")
    return fmt::format("{:6}  \"{}\"\n", Raw(node.Get(NodeRecord::kLid)), NameOf(run, node));
  return RecordText(node, {run.session});
}

}  // namespace

absl::Status ShowNodes(const SaRun& run, std::string_view form) {
  ASSIGN_OR_RETURN(const std::vector<NodeRecord> nodes, FindNodes(run, form));
  if (form == "list") run.invocation.Print("   LID \"name\"\n================\n");
  for (const NodeRecord& node : nodes) {
    if (form == "list" && node.Get(NodeRecord::kNodeInfo).Get(NodeInfo::kNodeType) != NodeType::kCa)
      continue;
    run.Show(node, NodeText(run, node, form));
    if (form == "l") break;
  }
  return absl::OkStatus();
}

absl::Status ShowManagerPorts(const SaRun& run) {
  constexpr uint32_t kMatchAnyPortWithTheseBits = 1U << 31;
  for (const auto& [title, bit] : {std::pair("IsSM ports\n", PortInfo::kIsSm),
                                   {"\nIsSMdisabled ports\n", PortInfo::kIsSmDisabled}}) {
    SaQuery<PortInfoRecord> query{.modifier = kMatchAnyPortWithTheseBits};
    ASSIGN_OR_RETURN(
        const std::vector<PortInfoRecord> ports,
        run.sa.GetTable(query.Where(PortInfoRecord::kPortInfo, PortInfo::kCapabilityMask, bit)));
    run.invocation.Print("{}", title);
    for (const PortInfoRecord& port : ports) run.Show(port, ManagerPortText(port));
  }
  return absl::OkStatus();
}

absl::Status ShowGroups(const SaRun& run) {
  ASSIGN_OR_RETURN(const std::vector<McMemberRecord> groups, run.sa.GetTable<McMemberRecord>());
  for (const McMemberRecord& group : groups) run.Show(group, GroupText(group));
  return absl::OkStatus();
}

absl::Status ShowMembers(const SaRun& run) {
  ASSIGN_OR_RETURN(const std::vector<McMemberRecord> members, run.sa.GetTable<McMemberRecord>());
  // Without the manager's key the members are hidden, and there is no name to look up.
  std::map<Guid, std::string> names;
  if (std::ranges::any_of(members, [](const McMemberRecord& member) {
        return member.Get(McMemberRecord::kPortGid) != Gid{};
      })) {
    ASSIGN_OR_RETURN(const std::vector<NodeRecord> nodes, run.sa.GetTable<NodeRecord>());
    for (const NodeRecord& node : nodes) names.emplace(PortGuidOf(node), NameOf(run, node));
  }
  const int64_t only_mlid =
      run.operands.empty() ? 0 : run.invocation.LenientNumber(run.operands[0]);
  for (const McMemberRecord& member : members) {
    const Gid gid = member.Get(McMemberRecord::kPortGid);
    const std::string name = names.contains(gid.guid) ? names[gid.guid] : "<unknown>";
    if (run.operands.empty()) {
      run.Show(member, MemberText(member, name));
    } else if (Raw(member.Get(McMemberRecord::kMlid)) == only_mlid) {
      run.Show(member, fmt::format("\t\tPortGid.................{} ({})\n", ToString(gid), name));
    }
  }
  return absl::OkStatus();
}

}  // namespace madrigal::cli
