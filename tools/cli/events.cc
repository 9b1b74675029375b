// madrigal events.

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/failure.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/mad/wire/internal/describe.h"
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
    Print(ToString(event.type), text, std::move(details));
  }

  void OnNotice(const Notice& notice) {
    const Trap trap = notice.Get(Notice::kTrap);
    Json details = Json::Object()
                       .Set("trap", Raw(trap))
                       .Set("issuer_lid", Raw(notice.Get(Notice::kIssuerLid)));
    if (trap >= Trap::kPortInService && trap <= Trap::kGroupDeleted)
      details.Set("gid", ToString(notice.Get(Notice::kSubjectGid)));
    Print("trap", " " + DescribeNotice(notice), std::move(details));
  }

 private:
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
};

absl::StatusOr<SaRegistration> SubscribeToTraps(const Invocation& invocation, const Al& al,
                                                const PortChoice& choice, Printer& printer) {
  ASSIGN_OR_RETURN(const Port port, Port::Open(al, choice));
  ASSIGN_OR_RETURN(const SaClient sa, port.OpenSaClient());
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
  ASSIGN_OR_RETURN(const Al al, fabric.OpenAl(arguments.Value("from").value_or("")));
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
