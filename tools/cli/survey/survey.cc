#include "madrigal/tools/cli/survey/survey.h"

#include <filesystem>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/tools/cli/stock/target.h"
#include "madrigal/tools/program/gzip.h"
#include "madrigal/tools/program/output_file.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr Option kWindowOption{"outstanding_smps", 'o', "COUNT",
                               "the most requests in flight (default 32)"};

// Nothing if the arguments name no node.
absl::StatusOr<std::optional<Route>> CenterOf(const Invocation& invocation,
                                              const StockSession& session) {
  const Arguments& arguments = invocation.arguments();
  const std::string_view option =
      arguments.Has("Direct") ? "Direct" : arguments.LastOf({"port-guid", "switch-guid"});
  const std::optional<std::string> text = arguments.Value(option);
  if (!text) return std::optional<Route>();
  ASSIGN_OR_RETURN(const Target target,
                   TargetOf(invocation, session, option == "Direct" ? "Direct" : "Guid", *text));
  return std::optional(target.route);
}

}  // namespace

std::vector<Option> WithSurveyOptions(std::vector<Option> own) {
  own.push_back(kWindowOption);
  return WithStockOptions(std::move(own), "DLGKs");
}

std::vector<Option> WithRefused(std::vector<Option> own, std::span<const Refusal> refusals) {
  for (const Refusal& refusal : refusals) {
    own.push_back(refusal.option);
    own.back().help = "not supported";
  }
  return own;
}

absl::Status Refuse(const Arguments& arguments, std::span<const Refusal> refusals) {
  for (const auto& [option, instead] : refusals) {
    if (arguments.Has(option.name))
      return UsageError(fmt::format("--{} is not supported: {}", option.name, instead));
  }
  return absl::OkStatus();
}

absl::StatusOr<Survey> Survey::Open(const Invocation& invocation) {
  constexpr uint64_t kWindowMax = 1024;
  ASSIGN_OR_RETURN(const std::optional<uint64_t> given,
                   invocation.arguments().Number(kWindowOption.name, kWindowMax));
  const size_t window =
      given.value_or(0) != 0 ? given.value_or(0) : DiscoveryOptions().in_flight_max;
  ASSIGN_OR_RETURN(StockSession session, StockSession::Open(invocation, QpType::kSmi));
  ASSIGN_OR_RETURN(Qp qp0, session.port.pd().OpenQp(session.port.number(), QpType::kSmi));
  return Survey(invocation, std::move(session), std::move(qp0), window);
}

SurveyOptions Survey::options() const {
  SurveyOptions options = session_.survey_options();
  options.discovery.in_flight_max = window_;
  return options;
}

absl::StatusOr<Surveyed<DiscoveryResult>> Survey::Discover(const DiscoveryArea& area) const {
  SurveyOptions unnamed = options();
  unnamed.names.clear();
  return DiscoverArea(session_.port, area, unnamed);
}

absl::StatusOr<Survey::Part> Survey::DiscoverPart(uint32_t hops) const {
  ASSIGN_OR_RETURN(const std::string hosts, HostsOperand(*invocation_));
  ASSIGN_OR_RETURN(const std::optional<Route> center, CenterOf(*invocation_, session_));
  if (center && !hosts.empty()) return UsageError("give either hosts or one of -G, -S and -D");
  ASSIGN_OR_RETURN(Surveyed<DiscoveryResult> found, Discover({center, hops}));
  Part part{std::move(found.map), found.result.center};
  if (!hosts.empty()) {
    ASSIGN_OR_RETURN(part.hosts, SubnetNames(part.map, session_.names).FindNodes(hosts));
  }
  return part;
}

absl::StatusOr<std::string> HostsOperand(const Invocation& invocation) {
  const std::vector<std::string>& operands = invocation.arguments().operands();
  // A script whose variable is not set must not get the whole fabric.
  if (std::ranges::any_of(operands, [](const std::string& word) { return Trim(word).empty(); }))
    return UsageError("the list of hosts is empty");
  std::error_code ignored;
  if (operands.size() == 1 && std::filesystem::is_regular_file(operands[0], ignored) &&
      LoadUnpacking(operands[0]).ok())
    return UsageError("the operand names hosts; a saved topology is --fabric sim:FILE");
  return Join(operands, ",");
}

void WarnOfEach(const Invocation& invocation, std::span<const std::string> sentences,
                std::string_view for_the_rest) {
  constexpr size_t kNamedMax = 20;
  for (const std::string& sentence : sentences.first(std::min(sentences.size(), kNamedMax)))
    invocation.Warn(sentence);
  if (sentences.size() > kNamedMax)
    invocation.Warn(fmt::format("and {} more; {}", sentences.size() - kNamedMax, for_the_rest));
}

void WarnIfLocalPortIsDown(const Invocation& invocation, const SubnetMap& map) {
  if (IsLocalPortDown(map))
    invocation.Warn("the local port is down, so nothing beyond it can be seen");
}

void WarnOfGaps(const Invocation& invocation, const SubnetMap& map) {
  WarnIfLocalPortIsDown(invocation, map);
  std::vector<std::string> sentences;
  sentences.reserve(map.gaps.size());
  for (const SubnetGap& gap : map.gaps) sentences.push_back(DescribeGap(map, gap));
  WarnOfEach(invocation, sentences, "'madrigal check --all' names each");
}

std::optional<std::string> FileOfFabric(const Invocation& invocation) {
  const std::string name = invocation.fabric_name();
  const auto [kind, source] = SplitOnce(name, ':');
  if (kind != "sim" || source.empty() || SplitOnce(source, ':').first == "fat-tree")
    return std::nullopt;
  return std::string(source);
}

absl::StatusOr<NameMap> BeginWithoutFabric(const Invocation& invocation) {
  RETURN_IF_ERROR(invocation.StartTrace());
  if (invocation.arguments().Has("trace"))
    invocation.Warn("a file is read and nothing is sent, so the trace cannot be run again");
  return invocation.names();
}

absl::StatusOr<NamedMap> LoadNamedMap(const Invocation& invocation, const std::string& path) {
  ASSIGN_OR_RETURN(const SubnetSnapshot saved, invocation.LoadSaved(path));
  ASSIGN_OR_RETURN(NameMap names, BeginWithoutFabric(invocation));
  return NamedMap{saved.map(), std::move(names)};
}

absl::StatusOr<NamedMap> MapOfFabric(const Invocation& invocation) {
  if (const std::optional<std::string> path = FileOfFabric(invocation))
    return LoadNamedMap(invocation, *path);
  ASSIGN_OR_RETURN(const Survey survey, Survey::Open(invocation));
  ASSIGN_OR_RETURN(Surveyed<DiscoveryResult> found, survey.Discover());
  return NamedMap{std::move(found.map), survey.session().names};
}

absl::StatusOr<std::optional<std::string>> OutputOperand(Invocation& invocation) {
  const std::vector<std::string>& operands = invocation.arguments().operands();
  if (operands.size() > 1) return UsageError("it writes at most one file");
  if (operands.empty() || operands[0] == kStandardOutput) return std::nullopt;
  RETURN_IF_ERROR(invocation.CheckIsNoInput(operands[0]));
  RETURN_IF_ERROR(invocation.SetOutput({"the output", operands[0]}));
  return operands[0];
}

absl::Status WriteResult(const std::optional<std::string>& path, std::string_view bytes) {
  if (!path) {
    Invocation::Write(bytes);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, OutputFile::Create(*path));
  file->Write(bytes);
  return file->Commit();
}

}  // namespace madrigal::cli
