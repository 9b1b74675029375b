// madrigal snapshot.

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/tools/cli/survey/commands.h"
#include "madrigal/tools/cli/survey/survey.h"
#include "madrigal/tools/program/gzip.h"

namespace madrigal::cli {

using namespace internal;

namespace {

absl::StatusOr<SubnetSnapshot> ReadFabric(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Survey survey, Survey::Open(invocation));
  SnapshotOptions options{survey.session().p_key};
  // What was made up for a file stays marked so. On a daemon, its users may have set it since.
  if (FileOfFabric(invocation)) options.made_up = invocation.made_up();
  return survey.Explain(TakeSnapshot(survey.session().port, options, survey.options()));
}

void PrintSummary(const Invocation& invocation, const SubnetSnapshot& snapshot,
                  const std::vector<std::string>& unread) {
  const SubnetMap& map = snapshot.map();
  const size_t cable_count = CablesOf(map).size();
  invocation.Print("{}, {}: saved{}\n", Counted(map.nodes.size(), "node", "nodes"),
                   Counted(cable_count, "cable", "cables"),
                   unread.empty() ? "" : ", but not all could be read");
  Json sentences = Json::Array();
  for (const std::string& sentence : unread) sentences.Append(Json::Object().Set("text", sentence));
  invocation.PrintJson(Json::Object()
                           .Set("node_count", map.nodes.size())
                           .Set("cable_count", cable_count)
                           .Set("unread", std::move(sentences)));
}

absl::Status RunSnapshot(Invocation& invocation) {
  if (invocation.arguments().operands().empty()) return UsageError("it needs a file to write");
  // Standard output takes either the snapshot or its summary.
  RETURN_IF_ERROR(invocation.SetOutput({"the output", kStandardOutput}));
  ASSIGN_OR_RETURN(const std::optional<std::string> operand, OutputOperand(invocation));
  const std::string path = operand.value_or(kStandardOutput);
  const bool has_summary = !IsStandardOutput(path);
  if (!has_summary && invocation.wants_json())
    return UsageError("the snapshot and --json cannot both go to standard output");
  if (!has_summary && isatty(STDOUT_FILENO) != 0)
    return UsageError("a snapshot is not text, so it is not written to a terminal");
  if (!invocation.arguments().Has("from"))
    invocation.WarnIfGiven("node-name-map", "on a snapshot, which holds what the nodes say");
  // Before the fabric is read, which may take minutes.
  ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file, OutputFile::Create(path));
  ASSIGN_OR_RETURN(SubnetSnapshot snapshot, ReadFabric(invocation));
  WarnIfLocalPortIsDown(invocation, snapshot.map());
  const std::vector<std::string> unread = snapshot.ListUnread();
  WarnOfEach(invocation, unread, "--json names each");
  if (invocation.arguments().Has("anonymize")) snapshot.Anonymize();
  GzipWriter writer(*file);
  RETURN_IF_ERROR(snapshot.Write([&](ByteView bytes) { writer.Write(bytes); }));
  RETURN_IF_ERROR(writer.Finish());
  if (has_summary) PrintSummary(invocation, snapshot, unread);
  return absl::OkStatus();
}

std::vector<Option> OptionsOfSnapshot() {
  return WithSurveyOptions(
      {{"anonymize", 0, nullptr, "replace the descriptions and GUIDs, and keep what was equal so"},
       {"smkey", 0, "KEY", "the SM_Key, with which the SA also names each group's members"}});
}

}  // namespace

Command SnapshotCommand() {
  return {.name = "snapshot",
          .summary = "Save the fabric's whole state, for --fabric sim:FILE to serve",
          .operands = "FILE",
          .details =
              "It changes nothing, and the file holds no key. What does not answer is named on "
              "standard\n"
              "error and in the file.\n",
          .options = OptionsOfSnapshot(),
          .examples = {"--fabric demo demo.snapshot", "--fabric demo --anonymize demo.snapshot"},
          .run = RunSnapshot};
}

}  // namespace madrigal::cli
