#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/ca/port/diagnosis.h"
#include "madrigal/mad/internal/response_error.h"
#include "madrigal/tools/cli/commands.h"
#include "madrigal/tools/cli/stock/explain.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

using namespace internal;

namespace {

// A busy SA is there, but the kernel refuses in the name of one that has gone.
absl::Status AskSa(const StockSession& session) {
  ASSIGN_OR_RETURN(const SaClient sa, session.port.OpenSaClient(session.sa_options));
  const absl::Status status = sa.Get(SaQuery<ClassPortInfo>()).status();
  return ResponseStatus(status) && absl::IsUnavailable(status) ? absl::OkStatus() : status;
}

// A port stays Active after its manager has died, so only an answer shows that there is one.
absl::StatusOr<std::string> FindManager(const StockSession& session, Lid sm_lid) {
  ASSIGN_OR_RETURN(const SmpClient smp, session.port.OpenSmpClient(session.smp_options));
  const absl::StatusOr<SmInfo> info = smp.Get<SmInfo>(sm_lid);
  if (info.ok() && info->Get(SmInfo::kState) == SmState::kMaster)
    return fmt::format("the subnet manager at LID {} answers", Raw(sm_lid));
  if (info.ok()) {
    return DiagnosedError(
        Cause::kNoSubnetManager,
        fmt::format("the subnet manager at LID {} is not the master", Raw(sm_lid)));
  }
  const Diagnosis failure = Diagnose(info.status());
  const bool lacks_qp0 = failure.name == NameOf(Cause::kNoQp0);
  if (!CameFromTheFabric(info.status()) && !lacks_qp0) return info.status();
  absl::Status sa = AskSa(session);
  const std::string answers =
      fmt::format("the subnet administrator at LID {} answers", Raw(sm_lid));
  if (sa.ok() && lacks_qp0) {
    return DiagnosedError(
        Cause::kNoQp0,
        answers + ", but the port has no QP0, so commands that send SMPs cannot use it");
  }
  if (sa.ok())
    return answers + "; its manager gave no SMInfo, so it wants an M_Key (-y) or packets were lost";
  if (!CameFromTheFabric(sa)) return sa;
  return WhyNoSmInfo(info.status(), session, sm_lid);
}

// In the order in which the problems must be solved.
absl::StatusOr<std::string> ExaminePort(const Al& al, const StockSettings& settings,
                                        const std::string& name, const PortAttributes& attributes) {
  if (attributes.link_layer != LinkLayer::kInfiniBand)
    RETURN_IF_ERROR(CheckPortHealth(name, attributes));
  ASSIGN_OR_RETURN(const Port port, Port::Open(al, {name, attributes.number}));
  for (const QpType type : {QpType::kSmi, QpType::kGsi})
    RETURN_IF_ERROR(port.pd().OpenQp(port.number(), type).status());
  RETURN_IF_ERROR(CheckPortHealth(name, attributes));
  ASSIGN_OR_RETURN(const std::string manager,
                   FindManager(StockSession::On(port, settings), attributes.sm_lid));
  return fmt::format("Active with LID {} at {:g} Gb/s, and {}", Raw(attributes.lid),
                     attributes.rate_gbps, manager);
}

class Report {
 public:
  explicit Report(const Invocation& invocation) : invocation_(invocation) {}

  void Add(const std::string& ca, std::optional<PortNumber> port,
           const absl::StatusOr<std::string>& outcome) {
    const Diagnosis diagnosis =
        outcome.ok() ? Diagnosis{"ok", *outcome, ""} : Diagnose(outcome.status());
    const std::string subject = ca.empty() ? "this machine"
                                : port     ? fmt::format("{} port {}", ca, *port)
                                           : ca;
    invocation_.Print("{}: {}\n  {}\n", subject,
                      outcome.ok() ? "ok" : fmt::format("PROBLEM ({})", diagnosis.name),
                      diagnosis.finding);
    if (!diagnosis.remedy.empty()) invocation_.Print("  Remedy: {}\n", diagnosis.remedy);
    checks_.Append(
        Json::Object()
            .Set("adapter", ca.empty() ? Json::Null() : Json(ca))
            .Set("port", port ? Json(*port) : Json::Null())
            .Set("result", diagnosis.name)
            .Set("finding", diagnosis.finding)
            .Set("remedy", diagnosis.remedy.empty() ? Json::Null() : Json(diagnosis.remedy)));
    // Without QP0 a port still serves for the SA and for counters.
    usable_ = usable_ || outcome.ok() || diagnosis.name == NameOf(Cause::kNoQp0);
  }

  absl::Status Finish() {
    invocation_.PrintJson(Json::Object().Set("usable", usable_).Set("checks", std::move(checks_)));
    return usable_ ? absl::OkStatus() : absl::UnavailableError("no port is ready for use");
  }

 private:
  const Invocation& invocation_;
  Json checks_ = Json::Array();
  bool usable_ = false;
};

absl::Status ExamineAdapter(const Al& al, const StockSettings& settings, const std::string& name,
                            std::optional<PortNumber> only_port, Report& report) {
  ASSIGN_OR_RETURN(const Ca ca, al.OpenCa(name));
  ASSIGN_OR_RETURN(const CaAttributes attributes, ca.Query());
  if (only_port && attributes.FindPort(*only_port) == nullptr)
    return Error(Code::kNotFound, "{} has no port {}", name, *only_port);
  for (const PortAttributes& port : attributes.ports) {
    if (port.number == only_port.value_or(port.number))
      report.Add(name, port.number, ExaminePort(al, settings, name, port));
  }
  return absl::OkStatus();
}

absl::Status RunDoctor(Invocation& invocation) {
  if (!invocation.arguments().operands().empty()) return UsageError("doctor takes no operand");
  ASSIGN_OR_RETURN(const PortChoice choice, invocation.ChosenPort());
  ASSIGN_OR_RETURN(const StockSettings settings, StockSettings::Read(invocation));
  ASSIGN_OR_RETURN(const Al al, invocation.OpenAl());
  Report report(invocation);
  const absl::StatusOr<std::vector<std::string>> names = SelectCas(al, choice.ca_name);
  if (!names.ok()) report.Add("", std::nullopt, names.status());
  for (const std::string& name : names.value_or(std::vector<std::string>())) {
    if (const absl::Status status = ExamineAdapter(al, settings, name, choice.port, report);
        !status.ok())
      report.Add(name, std::nullopt, status);
  }
  return report.Finish();
}

}  // namespace

Command DoctorCommand() {
  return {.name = "doctor",
          .summary = "Find out why the fabric cannot be used from here",
          .details = "It examines every port, and exits with status 1 if none is ready for use.\n",
          .options = WithStockOptions({}, "DLGsKYev"),
          .examples = {"--fabric demo", "--fabric demo -C sim0 -P 1 --json"},
          .run = RunDoctor};
}

}  // namespace madrigal::cli
