// Each reader of 'madrigal replay' with all the outputs behind it, and running a trace again.

#include "madrigal/al/base/status.h"
#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/pnp/pnp.h"
#include "madrigal/smi/subnet/formats/topology_file.h"
#include "madrigal/test/fuzz/support.h"
#include "madrigal/test/samples/samples.h"
#include "madrigal/test/support/process.h"
#include "madrigal/tools/replay/output/exports.h"
#include "madrigal/tools/replay/output/report.h"
#include "madrigal/tools/replay/readers/any_log.h"
#include "madrigal/tools/replay/text/envelope.h"

namespace madrigal::fuzz {
namespace {

using namespace internal;
using namespace replay;
using testing_support::ReadWholeFile;

// Returns the MADs as a capture.
std::string Analyse(const std::vector<std::string>& paths, const Topology* topology = nullptr) {
  const std::array<MemoryFile, 3> outputs;
  const auto create = [&](size_t index) {
    return Must(cli::OutputFile::Create(outputs[index].path()));
  };
  const std::array files{create(0), create(1), create(2)};
  const std::array exports{MakeHtmlExport(*files[0]), MakePerfettoExport(*files[1]),
                           MakePcapExport(*files[2])};
  Story story(paths, topology);
  const absl::Status status =
      story.Read({}, {exports[0].get(), exports[1].get(), exports[2].get()});
  RequireInert(Message(status));
  if (!status.ok()) return "";
  RequireInert(ReportText(story, /*whole=*/true));
  RequireInert(ReportJson(story).Dump());
  for (size_t index = 0; index < exports.size(); ++index) {
    if (exports[index]->Finish(story).ok())
      Require(files[index]->Commit().ok(), "the export is written");
  }
  const std::string page = ReadWholeFile(outputs[0].path());
  RequireInert(page);
  Require(page.find("<script") == std::string::npos, "the log's text is no markup");
  return ReadWholeFile(outputs[2].path());
}

void ReadLog(ByteView bytes) { Analyse({MemoryFile(bytes).path()}); }

// The adapters' events, an SMP, and an SA table that needs RMPP.
void AskOf(const std::string& name, const FabricOptions& options = {}) {
  const absl::StatusOr<Fabric> fabric = Fabric::Open(name, options);
  const absl::StatusOr<Port> port = fabric.ok() ? fabric->OpenPort() : fabric.status();
  if (!port.ok()) return RequireInert(Message(port.status()));
  const auto pnp = PnpRegistration::Create(
      port->al(), [](const PnpEvent& event) { RequireInert(event.ca_name); });
  if (const auto smp = port->OpenSmpClient(); smp.ok())
    RequireInert(Message(smp->Get<NodeInfo>(Lid{2}).status()));
  if (const auto sa = port->OpenSaClient(); sa.ok())
    RequireInert(Message(sa->GetTable<NodeRecord>().status()));
  Require(fabric->loop().RunFor(PnpOptions().poll_interval).ok(), "time passes");
}

void ReadTrace(ByteView bytes) {
  const MemoryFile file(bytes);
  Analyse({file.path()});
  AskOf("replay:" + file.path());
}

void RunToBeTraced(uint64_t seed) {
  AskOf("sim:fat-tree:2:2", {.faults = {.loss_percent = 20}, .seed = seed});
}

std::string RecordTrace(uint64_t seed, const std::string& selection) {
  const std::string path = fmt::format("{}/seed.{}.trace", testing_support::TestFolder(), seed);
  Require(trace::StartRecording(path, {.selection = selection}).ok(), "it records");
  RunToBeTraced(seed);
  Require(trace::StopRecording().ok(), "it has recorded");
  return path;
}

Seeds TraceSeeds() {
  return Both(SampleSeeds("madrigal"),
              {ReadWholeFile(RecordTrace(1, "mad:event")),
               ReadWholeFile(RecordTrace(2, "mad:call,al:event,pnp:event"))});
}

Seeds CaptureSeeds() {
  return Both({Analyse({RecordTrace(1, "mad:event")})},
              Both(SampleSeeds("pcap"), CorpusSeeds("captures", "")));
}

Seeds OwnTextSeeds() {
  std::string text;
  trace::SetOutput([&](std::string_view lines) { text += lines; });
  trace::Select("all:reference").IgnoreError();
  RunToBeTraced(1);
  trace::Select("").IgnoreError();
  trace::Flush();
  trace::SetOutput(nullptr);
  constexpr size_t kPieceBytes = 3000;
  Seeds pieces = SampleSeeds("madrigal-text");
  for (size_t start = 0; start < text.size(); start += kPieceBytes)
    pieces.push_back(text.substr(start, kPieceBytes));
  return pieces;
}

// Any line may go to any reader, so the targets differ in their seeds.
Target TextTarget(std::string_view format) {
  const auto seeds = [format] {
    if (format == "madrigal-text") return OwnTextSeeds();
    return Both(SampleSeeds(format),
                CorpusSeeds("logs", format == "gdb" ? "libvma-backtrace" : format));
  };
  std::string name(format);
  std::ranges::replace(name, '-', '_');
  return {name, ReadLog, seeds};
}

void UnwrapAll(ByteView bytes) {
  const std::string_view line(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  std::string_view text = line;
  Envelope envelope;
  DecodedTexts decoded;
  Unwrap(text, envelope, decoded);
  for (size_t size = text.size(); UnwrapDoubtful(text, envelope, decoded); size = text.size())
    Require(text.size() < size, "each layer takes something off");
  const auto holds_it = [&](std::string_view whole) {
    return whole.find(text) != std::string_view::npos;
  };
  Require(holds_it(line) || std::ranges::any_of(decoded, holds_it), "what is left was in the line");
  if (envelope.time)
    RequireInert(DateOf(Calendar().Place(*envelope.time)) + ToString(*envelope.time));
}

Seeds EnvelopeSeeds() {
  return {
      "> Feb  3 08:14:02 cn1 app[991]: message repeated 3 times: [ [  548.063411] x]",
      "<13>1 2026-02-03T08:14:02.5+01:00 cn1 app 991 - [a] kern  :warn  : x",
      "messages:Tue 2026-02-03 08:14:02 CET cn1 app: [Feb-03-2026 12:00:00:101] x",
      "Tue Feb  3 08:14:02 2026[1,12]<stderr>: (Worker pid=3) cn1: train-1  | mars 03 08:14:02 x",
      R"({"log":"2026-02-03T08:14:02Z stderr F x\n","time":"2026-02-03T08:14:02.1Z"})",
      R"({"__REALTIME_TIMESTAMP":"1770106442123456","_HOSTNAME":"cn1","MESSAGE":"x"})"};
}

// A form feed separates the two logs.
void TellStory(ByteView bytes) {
  static const Topology kTopology(
      Must(SubnetSnapshot::Load(testing_support::SamplePath("topology/ibnetdiscover.txt"))), {});
  const auto split = std::ranges::find(bytes, '\f');
  const MemoryFile one(ByteView(bytes.begin(), split));
  const MemoryFile other(ByteView(split, bytes.end()));
  Analyse({one.path(), other.path()}, bytes.size() % 2 == 0 ? &kTopology : nullptr);
}

Seeds StorySeeds() {
  Seeds seeds;
  const SubnetMap map =
      Must(LoadSubnetMap(testing_support::SamplePath("topology/ibnetdiscover.txt")));
  std::string changes;
  for (const SubnetNode& node : map.nodes) {
    const SubnetPort& port = node.ports[node.is_switch() ? 0 : 1];
    changes += fmt::format(
        "Mar 09 06:13:50 000000 [1A] 0x02 -> f: Setting IS_SM on port {0}\n"
        "Mar 09 06:13:51 000000 [1A] 0x02 -> f: Switch {0} {2} port 1 changed state from ACTIVE to "
        "DOWN\n"
        "Mar 09 06:13:51 000000 [1A] 0x02 -> f: Removed port with GUID:{0} LID range [44, 44] of "
        "node:{2}\n"
        "ibwarn: [1] f: _do_madrpc failed; dport (DR path slid 0; dlid 0; 0,1,2) LID {1}\n",
        ToString(port.guid), Raw(port.lid), node.description);
  }
  for (const char* format : {"ucx", "nccl", "opensm", "madrigald", "lustre", "kernel"}) {
    for (const std::string& sample : SampleSeeds(format))
      seeds.push_back(fmt::format("{}\f{}", changes, sample));
  }
  return seeds;
}

}  // namespace

std::vector<Target> LogTargets() {
  std::vector<Target> targets{{"trace", ReadTrace, TraceSeeds},
                              {"pcap", ReadLog, CaptureSeeds},
                              {"envelope", UnwrapAll, EnvelopeSeeds},
                              {"story", TellStory, StorySeeds}};
  for (const std::string_view format : FormatNames()) {
    if (format != "madrigal" && format != "pcap") targets.push_back(TextTarget(format));
  }
  return targets;
}

}  // namespace madrigal::fuzz
