// madrigal events.

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/failure.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/smi/subnet/names/node_records.h"
#include "madrigal/tools/cli/commands.h"
#include "madrigal/tools/cli/stock/field_json.h"
#include "madrigal/tools/program/invocation.h"
#include "madrigal/tools/program/stop_deadline.h"
#include "madrigal/tools/program/utc.h"

namespace madrigal::cli {

using namespace internal;

namespace {

// Someone is waiting at a terminal, and a daemon that is there answers in far less.
constexpr std::chrono::seconds kEventsStopGrace(2);

class Printer {
 public:
  Printer(const Invocation& invocation, uint64_t count, std::optional<PortNumber> only_port)
      : invocation_(invocation), left_(count), only_port_(only_port) {}

  bool finished() const { return left_ == 0; }

  void OnEvent(const PnpEvent& event) {
    if (event.port && event.port->number != only_port_.value_or(event.port->number)) return;
    Json details = Json::Object();
    std::string text;
    if (!event.ca_name.empty()) {
      details.Set("adapter", event.ca_name).Set("node_guid", ToString(event.node_guid));
      text = " " + event.ca_name;
    }
    if (const std::optional<PortAttributes>& port = event.port) {
      details.Set("port", port->number).Set("lid", Raw(port->lid)).Set("sm_lid", Raw(port->sm_lid));
      text +=
          fmt::format(" port {} lid {} sm_lid {}", port->number, Raw(port->lid), Raw(port->sm_lid));
    }
    if (const auto name = invocation_.names().find(event.node_guid);
        name != invocation_.names().end())
      AddName("name", "on", name->second, text, details);
    Print(ToString(event.type), text, std::move(details));
  }

  void OnNotice(const Notice& notice) {
    const Trap trap = notice.Get(Notice::kTrap);
    Json details = Json::Object()
                       .Set("trap", Raw(trap))
                       .Set("issuer_lid", Raw(notice.Get(Notice::kIssuerLid)));
    std::string text = " " + DescribeNotice(notice);
    if (const auto issuer = by_lid_.find(notice.Get(Notice::kIssuerLid)); issuer != by_lid_.end())
      AddName("issuer_name", "from", issuer->second, text, details);
    if (trap >= Trap::kPortInService && trap <= Trap::kGroupDeleted) {
      const Gid gid = notice.Get(Notice::kSubjectGid);
      details.Set("gid", ToString(gid));
      if (const auto subject = by_guid_.find(gid.guid); subject != by_guid_.end())
        AddName("name", "about", subject->second, text, details);
    }
    Print("trap", text, std::move(details));
  }

  // Traps go unnamed if the SA does not give its nodes.
  void OnNodes(const absl::StatusOr<std::vector<NodeRecord>>& records) {
    const absl::StatusOr<SubnetMap> map =
        records.ok() ? MapOfNodeRecords(*records) : records.status();
    if (!map.ok()) return;
    const SubnetNames names(*map, invocation_.names());
    for (NodeIndex index = 0; index < map->nodes.size(); ++index) {
      for (const PortNumber number : PortsWithLids(map->nodes[index])) {
        const SubnetPort& port = map->port({index, number});
        by_lid_[port.lid] = by_guid_[port.guid] = names.NameOf(index);
      }
    }
  }

 private:
  static void AddName(std::string_view key, std::string_view preposition, const std::string& name,
                      std::string& text, Json& details) {
    details.Set(key, name);
    text += fmt::format(", {} {}", preposition, Quoted(name));
  }

  // A reader that has gone ends the command too.
  void Print(const std::string& type, std::string_view text, Json details) {
    if (finished()) return;
    const std::string time = UtcNow();
    invocation_.Print("{} {}{}\n", time, type, text);
    invocation_.PrintJson(details.Set("event", type).Set("time", time), /*indented=*/false);
    left_ = Invocation::FlushOutput().ok() ? left_ - 1 : 0;
  }

  const Invocation& invocation_;
  uint64_t left_;
  const std::optional<PortNumber> only_port_;
  std::map<Lid, std::string> by_lid_;
  std::map<Guid, std::string> by_guid_;  // Of ports.
};

absl::StatusOr<SaRegistration> SubscribeToTraps(const Invocation& invocation, const Al& al,
                                                const PortChoice& choice, Printer& printer) {
  ASSIGN_OR_RETURN(const Port port, Port::Open(al, choice));
  ASSIGN_OR_RETURN(const SaClient sa, port.OpenSaClient());
  sa.GetTable<NodeRecord>({}, std::bind_front(&Printer::OnNodes, &printer)).IgnoreError();
  return sa.Subscribe(Trap::kAll, std::bind_front(&Printer::OnNotice, &printer),
                      [&invocation](const absl::Status& status) {
                        if (!status.ok()) invocation.Warn("no traps for now: " + Message(status));
                      });
}

absl::Status RunEvents(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments();
  if (!arguments.operands().empty()) return UsageError("events takes no operand");
  ASSIGN_OR_RETURN(const std::optional<uint64_t> count, arguments.Number("count", UINT64_MAX));
  ASSIGN_OR_RETURN(const std::optional<uint64_t> interval_ms,
                   arguments.Number("interval", 86'400'000, /*least=*/1));
  ASSIGN_OR_RETURN(PortChoice choice, invocation.ChosenPort());
  // So that the subscription is withdrawn before the command ends.
  const std::vector<int> stops{SIGINT, SIGTERM, SIGHUP};
  Signals stop(stops);
  EnforceStop(invocation, stop, stops, kEventsStopGrace);

  Printer printer(invocation, count.value_or(UINT64_MAX), choice.port);
  ASSIGN_OR_RETURN(const Fabric fabric, invocation.OpenFabric(/*real_time=*/true));
  // It ends as if it were told to, and then reports the failure.
  trace::OnRecordingFailure([](const absl::Status&) { kill(getpid(), SIGTERM); });
  ASSIGN_OR_RETURN(const Al al, fabric.OpenAl(invocation.From(fabric)));
  if (!arguments.Has("wait") || !choice.ca_name.empty()) {
    const absl::StatusOr<std::vector<std::string>> listed = SelectCas(al, choice.ca_name);
    if (!arguments.Has("wait")) RETURN_IF_ERROR(listed.status());
    // Events carry the name under which the adapter is listed.
    if (listed.ok() && !choice.ca_name.empty()) choice.ca_name = listed->front();
  }
  ASSIGN_OR_RETURN(const PnpRegistration registration,
                   PnpRegistration::Create(
                       al, std::bind_front(&Printer::OnEvent, &printer),
                       {choice.ca_name, std::chrono::milliseconds(interval_ms.value_or(1000))}));
  ASSIGN_OR_RETURN(const SaRegistration subscription,
                   arguments.Has("traps") ? SubscribeToTraps(invocation, al, choice, printer)
                                          : SaRegistration());
  return stop.RunUntilOne(fabric.loop(), [&] { return printer.finished(); }).status();
}

}  // namespace

Command EventsCommand() {
  return {.name = "events",
          .summary = "Print the local adapters' state, and then each change as it comes",
          .details = "It runs until it is interrupted. With --json it prints one object a line.\n",
          .options = {{"traps", 0, nullptr, "also subscribe to the fabric's traps"},
                      {"count", 'n', "NUMBER", "stop after this many events"},
                      {"interval", 0, "MS", "how often to poll (default 1000)"},
                      {"wait", 0, nullptr, "wait for an adapter if there is none"}},
          .examples = {"--fabric demo -n 6", "--fabric demo -n 6 --traps --json"},
          .run = RunEvents};
}

}  // namespace madrigal::cli
