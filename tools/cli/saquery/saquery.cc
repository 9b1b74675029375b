#include "madrigal/tools/cli/saquery/saquery.h"

#include "madrigal/al/base/text.h"
#include "madrigal/tools/cli/saquery/sa_run.h"
#include "madrigal/tools/cli/stock/explain.h"

namespace madrigal::cli {

using namespace internal;

namespace {

const SaQueryKind* FindKind(std::string_view name) {
  const auto kinds = SaQueryKinds();
  const auto found = std::ranges::find_if(kinds, [&](const SaQueryKind& kind) {
    return EqualsIgnoringCase(name, kind.name) || EqualsIgnoringCase(name, kind.alias);
  });
  return found != kinds.end() ? &*found : nullptr;
}

// A report option comes before a record option, and that before a record's name.
absl::Status Dispatch(SaRun run) {
  const Arguments& arguments = run.invocation.arguments();
  const std::string_view report =
      arguments.LastOf({"N", "L", "l", "G", "O", "U", "list", "c", "s", "g", "m"});
  if (report == "c") return FindKind("CPI")->run(run);
  if (report == "s") return ShowManagerPorts(run);
  if (report == "g") return ShowGroups(run);
  if (report == "m") return ShowMembers(run);
  if (const std::string_view form = arguments.LastOf({"L", "l", "G", "O", "U", "list"});
      !report.empty()) {
    arguments.NoteImplied("N");
    return ShowNodes(run, form.empty() ? "N" : form);
  }
  if (const std::string_view record =
          arguments.LastOf({"p", "src-to-dst", "sgid-to-dgid", "S", "I", "x"});
      !record.empty()) {
    if (record.ends_with("dst") || record.ends_with("dgid")) arguments.NoteImplied("p");
    return FindKind(record == "S"   ? "SR"
                    : record == "I" ? "IIR"
                    : record == "x" ? "LR"
                                    : "PR")
        ->run(run);
  }
  const SaQueryKind* named = run.operands.empty() ? nullptr : FindKind(run.operands[0]);
  if (named == nullptr) return FindKind("NR")->run(run);
  run.operands = run.operands.subspan(1);
  return named->run(run);
}

absl::Status RunSaquery(Invocation& invocation) {
  ASSIGN_OR_RETURN(StockSession session, StockSession::Open(invocation, QpType::kGsi));
  ASSIGN_OR_RETURN(session.version, StockVersion::Of(invocation.arguments()));
  ASSIGN_OR_RETURN(const SaClient sa, session.port.OpenSaClient(session.sa_options));
  Json records = Json::Array();
  RETURN_IF_ERROR(ExplainedSa(
      Dispatch({invocation, session, sa, invocation.arguments().operands(), records}), session));
  invocation.PrintJson(Json::Object().Set("records", std::move(records)));
  return absl::OkStatus();
}

std::string ListKinds() {
  std::string text =
      "Queries, in any case. The default is NodeRecord, and a name may stand for a LID:\n";
  for (const SaQueryKind& kind : SaQueryKinds())
    text += fmt::format("  {:<31}  {}\n", fmt::format("{} ({})", kind.name, kind.alias),
                        kind.operands.empty() ? "no operand" : kind.operands);
  return text;
}

constexpr Option kOptions[] = {
    {"N", 'N', nullptr, "node records, all or those with the given name"},
    {"list", 'D', nullptr, "the LID and name of every host"},
    {"L", 'L', nullptr, "the LIDs that have the given name"},
    {"l", 'l', nullptr, "the first LID that has the given name"},
    {"G", 'G', nullptr, "the port GUIDs that have the given name"},
    {"O", 'O', nullptr, "the name of the given LID"},
    {"U", 'U', nullptr, "the name of the given port GUID"},
    {"s", 's', nullptr, "the ports with IsSM or IsSMdisabled"},
    {"g", 'g', nullptr, "multicast groups"},
    {"m", 'm', nullptr, "multicast members, all or those of the given MLID"},
    {"c", 'c', nullptr, "the SA's ClassPortInfo"},
    {"p", 'p', nullptr, "path records"},
    {"x", 'x', nullptr, "link records"},
    {"S", 'S', nullptr, "service records"},
    {"I", 'I', nullptr, "subscriptions"},
    {"src-to-dst", 0, "A:B", "the paths between two LIDs or names"},
    {"sgid-to-dgid", 0, "A-B", "the paths between two GIDs"},
    {"smkey", 0, "KEY", "the SM_Key to send; anything but a number prompts for it"},
    {"slid", 0, "LID", "paths: source LID"},
    {"dlid", 0, "LID", "paths: destination LID"},
    {"sgid", 0, "GID", "paths: source GID"},
    {"dgid", 0, "GID", "paths: destination GID"},
    {"service_id", 0, "ID", "paths: service id"},
    {"reversible", 'r', "0|1", "paths: reversible"},
    {"numb_path", 'n', "COUNT", "paths: how many"},
    {"qos_class", 'Q', "CLASS", "paths: QoS class"},
    {"pkey", 0, "KEY", "paths and members: P_Key"},
    {"sl", 0, "SL", "paths and members: service level"},
    {"mtu", 'M', "BYTE", "paths and members: MTU and its selector"},
    {"rate", 'R', "BYTE", "paths and members: rate and its selector"},
    {"pkt_lifetime", 0, "BYTE", "paths and members: packet lifetime and its selector"},
    {"tclass", 'T', "CLASS", "paths and members: traffic class"},
    {"flow_label", 'F', "LABEL", "paths and members: flow label"},
    {"hop_limit", 'H', "HOPS", "paths and members: hop limit"},
    {"mgid", 0, "GID", "members: multicast GID"},
    {"mlid", 0, "LID", "members: multicast LID"},
    {"gid", 0, "GID", "members: port GID"},
    {"qkey", 'q', "KEY", "members: Q_Key"},
    {"scope", 0, "SCOPE", "members: scope"},
    {"join_state", 'J', "BITS", "members: join state"},
    {"proxy_join", 'X', "0|1", "members: proxy join"},
    kStockVersionOption,
};

}  // namespace

Command SaqueryCommand() {
  return {.name = "saquery",
          .summary = "Ask the subnet administrator for records",
          .operands = "[QUERY] [NAME | LID | GUID]",
          .details = ListKinds(),
          .options = WithStockOptions({std::begin(kOptions), std::end(kOptions)}, "DGLsy"),
          .examples = {"--fabric demo -D", "--fabric demo --src-to-dst 1:14",
                       "--fabric demo PIR 2/1", "--fabric sim:fat-tree:36:2 -N --json"},
          .stock = true,
          .run = RunSaquery};
}

}  // namespace madrigal::cli
