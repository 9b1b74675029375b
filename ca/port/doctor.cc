// Examines local ports, from the driver to the manager.

#include "madrigal/al/base/status.h"
#include "madrigal/ca/port/causes.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/ca/port/explain.h"
#include "madrigal/ca/port/survey_services.h"
#include "madrigal/mad/internal/response_error.h"

namespace madrigal {

using namespace internal;

namespace {

// A busy SA is there, but the kernel refuses in the name of one that has gone.
absl::Status AskSa(const Port& port, const SurveyOptions& options) {
  ASSIGN_OR_RETURN(const SaClient sa, port.OpenSaClient(options.sa));
  const absl::Status status = sa.Get(SaQuery<ClassPortInfo>()).status();
  return ResponseStatus(status) && absl::IsUnavailable(status) ? absl::OkStatus() : status;
}

// A port stays Active after its manager has died, so only an answer shows that there is one.
absl::StatusOr<std::string> FindManager(const Port& port, Lid sm_lid,
                                        const SurveyOptions& options) {
  ASSIGN_OR_RETURN(const SmpClient smp, OpenPlainSmp(port, options));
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
  absl::Status sa = AskSa(port, options);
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
  return WhyNoSmInfo(info.status(), port, sm_lid, options);
}

// In the order in which the problems must be solved.
absl::StatusOr<std::string> ExaminePort(const Al& al, const SurveyOptions& options,
                                        const std::string& name, const PortAttributes& attributes) {
  if (attributes.link_layer != LinkLayer::kInfiniBand)
    RETURN_IF_ERROR(CheckPortHealth(name, attributes));
  ASSIGN_OR_RETURN(const Port port, Port::Open(al, {name, attributes.number}));
  for (const QpType type : {QpType::kSmi, QpType::kGsi})
    RETURN_IF_ERROR(port.pd().OpenQp(port.number(), type).status());
  RETURN_IF_ERROR(CheckPortHealth(name, attributes));
  ASSIGN_OR_RETURN(const std::string manager, FindManager(port, attributes.sm_lid, options));
  return fmt::format("Active with LID {} at {:g} Gb/s, and {}", Raw(attributes.lid),
                     attributes.rate_gbps, manager);
}

PortDiagnosis DiagnosisOf(const std::string& ca_name, std::optional<PortNumber> port,
                          const absl::StatusOr<std::string>& outcome) {
  if (outcome.ok()) return {ca_name, port, "ok", *outcome, "", /*is_usable=*/true};
  const auto [name, finding, remedy] = Diagnose(outcome.status());
  return {ca_name,
          port,
          std::string(name),
          finding,
          std::string(remedy),
          name == NameOf(Cause::kNoQp0)};
}

absl::Status ExamineAdapter(const Al& al, const SurveyOptions& options, const std::string& name,
                            std::optional<PortNumber> only_port, std::vector<PortDiagnosis>& all) {
  ASSIGN_OR_RETURN(const Ca ca, al.OpenCa(name));
  ASSIGN_OR_RETURN(const CaAttributes attributes, ca.Query());
  if (only_port && attributes.FindPort(*only_port) == nullptr)
    return Error(Code::kNotFound, "{} has no port {}", name, *only_port);
  for (const PortAttributes& port : attributes.ports) {
    if (port.number == only_port.value_or(port.number))
      all.push_back(DiagnosisOf(name, port.number, ExaminePort(al, options, name, port)));
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<PortDiagnosis> DiagnosePorts(const Al& al, const PortChoice& choice,
                                         const SurveyOptions& options) {
  const absl::StatusOr<std::vector<std::string>> names = SelectCas(al, choice.ca_name);
  if (!names.ok()) return {DiagnosisOf("", std::nullopt, names.status())};
  std::vector<PortDiagnosis> all;
  for (const std::string& name : *names) {
    if (const absl::Status status = ExamineAdapter(al, options, name, choice.port, all);
        !status.ok())
      all.push_back(DiagnosisOf(name, std::nullopt, status));
  }
  return all;
}

}  // namespace madrigal
