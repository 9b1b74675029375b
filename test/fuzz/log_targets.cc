// Each reader of 'madrigal replay' with all the outputs behind it, and running a trace again.

#include "madrigal/al/base/status.h"
#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/pnp/pnp.h"
#include "madrigal/test/fuzz/support.h"
#include "madrigal/test/support/process.h"
#include "madrigal/tools/replay/output/exports.h"
#include "madrigal/tools/replay/output/report.h"
#include "madrigal/tools/replay/readers/capture.h"
#include "madrigal/tools/replay/readers/own_trace.h"
#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::fuzz {
namespace {

using namespace internal;
using namespace replay;
using testing_support::ReadWholeFile;

using Reader = std::function<absl::Status(InputFile file, Model& model)>;

// Returns the MADs as a capture.
std::string Analyse(const std::string& path, const Reader& read) {
  const std::array<MemoryFile, 3> outputs;
  const auto create = [&](size_t index) {
    return Must(cli::OutputFile::Create(outputs[index].path()));
  };
  const std::array files{create(0), create(1), create(2)};
  const std::array exports{MakeHtmlExport(*files[0], "log"), MakePerfettoExport(*files[1]),
                           MakePcapExport(*files[2])};
  Model model({}, {exports[0].get(), exports[1].get(), exports[2].get()});
  const absl::Status status = read(Must(InputFile::Open(path)), model);
  RequireInert(Message(status));
  if (!status.ok()) return "";
  model.Finish();
  RequireInert(ReportText(model, /*whole=*/true));
  RequireInert(ReportJson(model).Dump());
  for (size_t index = 0; index < exports.size(); ++index) {
    if (exports[index]->Finish(model).ok())
      Require(files[index]->Commit().ok(), "the export is written");
  }
  const std::string page = ReadWholeFile(outputs[0].path());
  RequireInert(page);
  Require(page.find("<script") == std::string::npos, "the log's text is no markup");
  return ReadWholeFile(outputs[2].path());
}

absl::Status ReadPackets(InputFile file, Model& model) { return ReadCapture(file, model); }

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
  Analyse(file.path(), ReadOwnTrace);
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
  return Both({Analyse(RecordTrace(1, "mad:event"), ReadOwnTrace)},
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

Target TextTarget(const TextFormat& format, std::function<Seeds()> seeds) {
  const auto run = [format](ByteView bytes) {
    CountRecognised(format, std::string(bytes.begin(), bytes.end()));
    Analyse(MemoryFile(bytes).path(),
            [&](InputFile file, Model& model) { return ReadTextLog(file, format, model); });
  };
  std::string name(format.name);
  std::ranges::replace(name, '-', '_');
  return {name, run, std::move(seeds)};
}

Target ForeignTarget(const TextFormat& format, std::string_view in_corpus) {
  return TextTarget(format,
                    [=] { return Both(SampleSeeds(format.name), CorpusSeeds("logs", in_corpus)); });
}

}  // namespace

std::vector<Target> LogTargets() {
  return {{"trace", ReadTrace, TraceSeeds},
          {"pcap", [](ByteView bytes) { Analyse(MemoryFile(bytes).path(), ReadPackets); },
           CaptureSeeds},
          TextTarget(OwnTextFormat(), OwnTextSeeds),
          ForeignTarget(WinofFormat(), "winof"),
          ForeignTarget(LustreFormat(), "lustre"),
          ForeignTarget(LibvmaFormat(), "libvma-debug"),
          ForeignTarget(FreeflowFormat(), "freeflow"),
          ForeignTarget(GdbFormat(), "libvma-backtrace"),
          ForeignTarget(OpensmFormat(), "opensm")};
}

}  // namespace madrigal::fuzz
