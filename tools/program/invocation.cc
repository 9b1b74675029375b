#include "madrigal/tools/program/invocation.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <mutex>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/failure.h"
#include "madrigal/al/trace/internal/file_format.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/ca/internal/fabric_access.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/smi/subnet/map/descriptions.h"
#include "madrigal/tools/program/gzip.h"
#include "madrigal/tools/program/progress.h"
#include "madrigal/tools/program/shown_parts.h"
#include "madrigal/tools/program/standard_streams.h"
#include "madrigal/tools/program/stop_deadline.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr const char* kDefaultNameMap = "/etc/rdma/ib-node-name-map";

// The first, since errno says nothing of it by the time that it is reported.
int output_error = 0;

absl::StatusOr<double> ParseLoss(const std::string& text) {
  const std::optional<double> percent = ParsePercent(text);
  if (percent && *percent >= 0 && *percent <= 100) return *percent;
  return UsageError("--sim-loss needs a percentage from 0 to 100, not " + Quoted(text));
}

void WriteWarning(std::string_view who, std::string_view text) {
  WriteToStandardError(fmt::format("{}: warning: {}\n", who, text));
}

struct LeadingNumber {
  LeadingNumber(const std::string& text, int base) {
    char* end = nullptr;
    value = std::strtoll(text.c_str(), &end, base);
    is_whole = !text.empty() && *end == '\0';
  }

  int64_t value;
  bool is_whole;
};

}  // namespace

std::vector<Option> CommonOptions() {
  return {
      {"fabric", 0, "SPEC", "rdma (default), demo, sim:..., daemon[:SOCKET] or replay:FILE"},
      {"Ca", 'C', "NAME", "the adapter to use"},
      {"Port", 'P', "NUMBER", "the port to use"},
      {"from", 0, "NODE", "on an embedded fabric, the name or GUID of the node to sit on"},
      {"node-name-map", 0, "FILE", "names for node GUIDs, to show and to take"},
      {"sim-loss", 0, "PERCENT", "on an embedded fabric, the share of packets to lose"},
      {"sim-seed", 0, "NUMBER", "on an embedded fabric, the seed that picks them"},
      Unabbreviated(
          {"sim-partitions", 0, "FILE", "for its manager, a partitions.conf in OpenSM's format"}),
      {"json", 0, nullptr, "print the result as JSON"},
      {.name = "trace",
       .argument = "FILE",
       .help = "record the run, for 'madrigal replay' and --fabric replay:FILE",
       .is_output = true},
      {"trace-size", 0, "MIB", "the most that FILE and FILE.1 may hold together (default 512)"},
      {"trace-keys", 0, nullptr, "keep M_Keys and other secrets in the trace"},
      {"help", 'h', nullptr, "show this help"},
      {"version", 'V', nullptr, "show the version"},
  };
}

void Invocation::Write(std::string_view text) {
  ClearProgress();
  if (output_error == 0 && std::fwrite(text.data(), 1, text.size(), stdout) != text.size())
    output_error = errno;
}

absl::Status Invocation::CheckOutput() {
  return output_error == 0 ? absl::OkStatus()
                           : SystemError(output_error, "cannot write the output");
}

absl::Status Invocation::FlushOutput() {
  ClearProgress();
  if (output_error == 0 && std::fflush(stdout) != 0) output_error = errno;
  return CheckOutput();
}

absl::Status Invocation::CheckIsNoInput(const std::optional<std::string>& path,
                                        std::string_view who) const {
  if (!path) return absl::OkStatus();
  const auto refusal = [&](std::string_view option) {
    return UsageError(fmt::format("{} would overwrite the file that --{} names", who, option));
  };
  const std::string fabric = fabric_name();
  if (const std::string file(SplitOnce(fabric, ':').second);
      IsPartOf(file, *path) || (fabric.starts_with("replay:") && IsPartOf(*path, file)))
    return refusal("fabric");
  for (const auto& [option, value] : arguments_.given()) {
    if (option.names_an_input() && IsPartOf(value, *path)) return refusal(option.name);
  }
  return absl::OkStatus();
}

absl::Status Invocation::SetOutput(NamedOutput output) {
  output_ = std::move(output);
  return CheckTraceIsApart();
}

absl::Status Invocation::CheckTraceIsApart() const {
  const std::optional<std::string> path = arguments_.Value("trace");
  if (!path) return absl::OkStatus();
  RETURN_IF_ERROR(CheckApart({output_, {"--trace", *path}}));
  if (*path == kStandardOutput) return absl::OkStatus();
  return CheckApart({output_, {"the older half of --trace", trace::EarlierPartOf(*path)}});
}

void Invocation::PrintJson(const Json& result, bool indented) const {
  if (wants_json_) Write(result.Dump(indented) + "\n");
}

void Invocation::Warn(std::string_view text) const {
  static std::mutex mutex;  // The loop's callbacks may warn from another thread.
  const std::scoped_lock lock(mutex);
  if (!warnings_.emplace(text).second) return;
  ClearProgress();
  WriteWarning(who_, text);
}

void Invocation::WarnIfGiven(std::string_view option, std::string_view when) const {
  if (arguments_.Has(option))
    Warn(fmt::format("{}{} has no effect {}", option.size() == 1 ? "-" : "--", option, when));
}

void Invocation::WarnOfUnreadOptions() const {
  for (const std::string_view option : arguments_.Unread()) WarnIfGiven(option, "here");
}

int64_t Invocation::LenientNumber(const std::string& text, int base) const {
  const LeadingNumber number(text, base);
  if (!number.is_whole)
    Warn(fmt::format("{} is not a number; it is read as {}", Quoted(text), number.value));
  return number.value;
}

absl::StatusOr<int64_t> Invocation::OperandNumber(const std::string& text, int base) const {
  const LeadingNumber number(text, base);
  if (!number.is_whole)
    RETURN_IF_ERROR(
        Tolerate(Quoted(text) + " is not a number", fmt::format("it is read as {}", number.value)));
  return number.value;
}

absl::Status Invocation::Tolerate(std::string_view mistake, std::string_view guess) const {
  for (const auto& [option, value] : arguments_.given()) {
    if (option.changes_the_fabric)
      return UsageError(
          fmt::format("{}, and --{} does not guess; nothing is changed", mistake, option.name));
  }
  Warn(fmt::format("{}; {}", mistake, guess));
  return absl::OkStatus();
}

std::string Invocation::fabric_name() const {
  return CompleteFabricName(arguments_.Value("fabric").value_or(""));
}

std::optional<std::string> Invocation::daemon_socket() const {
  return remote::SocketNamedBy(fabric_name());
}

absl::StatusOr<FabricOptions> Invocation::ChosenFabricOptions() const {
  FabricOptions options{.partitions_file = arguments_.Value("sim-partitions").value_or("")};
  if (arguments_.Has("sim-partitions") && options.partitions_file.empty())
    return UsageError("--sim-partitions needs a file");
  ASSIGN_OR_RETURN(options.faults.loss_percent,
                   ParseLoss(arguments_.Value("sim-loss").value_or("0")));
  ASSIGN_OR_RETURN(const std::optional<uint64_t> seed, arguments_.Number("sim-seed", UINT64_MAX));
  options.seed = seed.value_or(options.seed);
  if (uses_real_adapters() || daemon_socket())
    WarnIfGiven("sim-seed", "on real adapters or through a daemon");
  if (fabric_name().starts_with("replay:")) {
    for (const char* option : {"sim-loss", "sim-seed"})
      WarnIfGiven(option, "on a recording, which has the losses that were recorded");
    WarnIfGiven("sim-partitions", "on a recording");
  }
  const std::string manager = arguments_.Value(kManagerOption.name).value_or("builtin");
  if (manager != "builtin" && manager != "none")
    return UsageError("--sm is builtin or none, not " + Quoted(manager));
  if (uses_real_adapters() && arguments_.Value(kManagerOption.name) == "builtin")
    return UsageError(
        "the built-in manager is only for embedded fabrics; run opensm on real adapters");
  options.start_manager = manager == "builtin" || uses_real_adapters();
  return options;
}

FabricParts Invocation::ShownParts() const {
  const std::string_view command = std::string_view(who_).substr(who_.rfind(' ') + 1);
  std::vector<std::string> words = arguments_.operands();
  if (command == "exec" && !words.empty())
    return PartsShownBy(std::filesystem::path(words[0]).filename().string(), words);
  for (const auto& [option, value] : arguments_.given())
    words.push_back(fmt::format("{}{}", option.name[1] == 0 ? "-" : "--", option.name));
  return PartsShownBy(command, words);
}

absl::StatusOr<Fabric> Invocation::OpenFabric(bool real_time) const {
  ASSIGN_OR_RETURN(FabricOptions options, ChosenFabricOptions());
  options.real_time = real_time;
  if (real_time || arguments_.Has("from")) options.node_names = names();
  RETURN_IF_ERROR(StartTrace());
  const FabricParts shown = loaded_ ? 0 : ShownParts();
  options.load = [this](const std::string& path) -> absl::StatusOr<SubnetSnapshot> {
    if (std::optional<SubnetSnapshot> loaded = std::exchange(loaded_, {}))
      return *std::move(loaded);
    return LoadUnpacking(path);
  };
  ASSIGN_OR_RETURN(Fabric fabric, Fabric::Open(fabric_name(), options));
  for (const std::string& warning : fabric.warnings()) Warn(warning);
  made_up_ = fabric.made_up();
  if ((made_up_ & shown) != 0) {
    Warn(fmt::format("the fabric's file lacks {}, so these are made up",
                     DescribeParts(made_up_ & shown)));
  }
  return fabric;
}

absl::StatusOr<SubnetSnapshot> Invocation::LoadSaved(const std::string& path) const {
  ASSIGN_OR_RETURN(SubnetSnapshot saved, LoadUnpacking(path));
  for (const std::string& warning : saved.ListWarnings()) Warn(warning);
  return saved;
}

// The stock tools carry on without a map that they cannot read.
const NameMap& Invocation::names() const {
  if (names_) return *names_;
  const std::optional<std::string> path = arguments_.Value("node-name-map");
  if (!path && access(kDefaultNameMap, F_OK) != 0) return names_.emplace();
  absl::StatusOr<NameMap> names = LoadNameMap(path.value_or(kDefaultNameMap));
  if (!names.ok()) Warn(Message(names.status()) + "; the name map is not used");
  return names_.emplace(std::move(names).value_or(NameMap()));
}

std::string Invocation::MappedNode(const std::string& name) const {
  const SubnetMap mapped = MapOfNames(names());
  const std::vector<NodeIndex> fits = SubnetNames(mapped).NodesCalled(name);
  return fits.size() == 1 ? ToString(mapped.nodes[fits[0]].guid) : name;
}

std::string Invocation::From(const Fabric& fabric) const {
  std::string name = arguments_.Value("from").value_or("");
  if (name.empty() || !daemon_socket()) return name;
  std::string mapped = MappedNode(name);
  return mapped != name && absl::IsNotFound(fabric.OpenAl(name).status()) ? mapped : name;
}

absl::StatusOr<Al> Invocation::OpenAl() const {
  ASSIGN_OR_RETURN(const Fabric fabric, OpenFabric());
  return fabric.OpenAl(From(fabric));
}

absl::StatusOr<PortChoice> Invocation::ChosenPort(PortChoice defaults) const {
  ASSIGN_OR_RETURN(const std::optional<uint64_t> number, arguments_.Number("Port", UINT8_MAX));
  if (number) defaults.port = static_cast<PortNumber>(*number);
  defaults.ca_name = arguments_.Value("Ca").value_or(defaults.ca_name);
  return defaults;
}

absl::StatusOr<Port> Invocation::OpenPort(const PortChoice& defaults) const {
  ASSIGN_OR_RETURN(const PortChoice choice, ChosenPort(defaults));
  ASSIGN_OR_RETURN(const Fabric fabric, OpenFabric());
  return fabric.OpenPort(choice, From(fabric));
}

absl::Status Invocation::StartTrace() const {
  if (std::exchange(trace_started_, true)) return absl::OkStatus();
  std::optional<std::string> path = arguments_.Value("trace");
  if (!path) {
    for (const char* option : {"trace-size", "trace-keys"}) WarnIfGiven(option, "without --trace");
    return arguments_.Has("debug") ? trace::Select("all:event") : absl::OkStatus();
  }
  RETURN_IF_ERROR(CheckTraceIsApart());
  if (path == kStandardOutput) path = "/dev/stdout";
  RETURN_IF_ERROR(CheckIsNoInput(path, "--trace"));
  for (const std::string& operand : arguments_.operands()) {
    if (IsPartOf(operand, *path)) return UsageError("--trace would overwrite " + Quoted(operand));
  }
  trace::RecordingOptions options{.keep_keys = arguments_.Has("trace-keys")};
  ASSIGN_OR_RETURN(const std::optional<uint64_t> mebibytes,
                   arguments_.Number("trace-size", uint64_t{1} << 30, /*least=*/1));
  if (mebibytes) options.bytes_max = *mebibytes << 20;
  if (const char* selection = std::getenv("MADRIGAL_TRACE");
      selection != nullptr && *selection != 0)
    options.selection = selection;
  RETURN_IF_ERROR(trace::StartRecording(*path, options));
  trace::OnRecordingFailure([who = who_](const absl::Status& failure) {
    WriteWarning(who, "the trace has stopped: " + Message(failure));
  });
  return absl::OkStatus();
}

void Invocation::StopWhenTraceStops() {
  trace::OnRecordingFailure([](const absl::Status&) { kill(getpid(), SIGTERM); });
}

absl::Status Invocation::Finish() const {
  absl::Status recorded = StopTraceOnce();
  trace::Flush();
  RETURN_IF_ERROR(FlushOutput());
  return recorded;
}

}  // namespace madrigal::cli
