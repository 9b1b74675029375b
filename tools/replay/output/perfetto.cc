#include <set>

#include <fmt/format.h>

#include "madrigal/tools/program/json.h"
#include "madrigal/tools/replay/output/exports.h"

namespace madrigal::replay {
namespace {

constexpr size_t kNameBytesMax = 200;
constexpr size_t kThreadsMax = 8192;

std::string Quote(std::string_view text) { return cli::Json(text).Dump(/*indented=*/false); }

std::string Microseconds(Duration time) {
  return fmt::format("{}.{:03}", time.count() / 1000, time.count() % 1000);
}

class PerfettoExport : public Export {
 public:
  explicit PerfettoExport(cli::OutputFile& file) : file_(file) {
    file_.Write(R"({"displayTimeUnit":"ms","traceEvents":[)"
                "\n");
  }

  void OnRecord(const LogRecord& record, std::span<Calls::Frame> /*stack*/) override {
    origin_ = origin_.value_or(record.moment.tick);
    if (record.kind != LogRecord::Kind::kEvent) return;
    Write("i", record.text, record.moment,
          fmt::format(R"("s":"t","args":{{"position":"{}"}})", ToString(record.moment.position)));
  }

  // Whole calls, since a log's entries and exits need not pair up.
  void OnCall(const Calls::Frame& frame, const Moment& end) override {
    Write("X", frame.function->name, frame.entry,
          fmt::format(R"("dur":{})", Microseconds(end.tick - frame.entry.tick)));
  }

  void OnTransaction(const LoggedTransaction& transaction) override {
    const std::string common = fmt::format(R"("cat":"transaction","id":{})", transaction.number);
    Write("b", transaction.what, transaction.began,
          fmt::format(R"({},"args":{{"summary":{}}})", common, Quote(Describe(transaction))));
    Write("e", transaction.what, transaction.ended, common);
  }

  absl::Status Finish(const Model& model) override {
    for (const LogFinding& finding : model.findings()) {
      if (!finding.evidence.empty())
        Write("i", finding.summary, finding.evidence[0].moment, R"("s":"g","cat":"finding")");
    }
    file_.Write(fmt::format(R"({{"ph":"M","name":"process_name","pid":1,"args":{{"name":{}}}}}]}})"
                            "\n",
                            Quote(model.format_title)));
    return absl::OkStatus();
  }

 private:
  // Viewers want small numbers, and show a thread by its name.
  size_t NumberOf(const Thread& thread) {
    if (threads_.size() >= kThreadsMax && !threads_.contains(thread.key())) return 0;
    const auto [entry, is_new] = threads_.try_emplace(thread.key(), threads_.size() + 1);
    if (is_new) {
      file_.Write(fmt::format(
          R"({{"ph":"M","name":"thread_name","pid":1,"tid":{},"args":{{"name":"thread {}"}}}},)"
          "\n",
          entry->second, ToString(thread)));
    }
    return entry->second;
  }

  // Times count from the first record, since a double has too few digits for a time since 1970.
  void Write(std::string_view phase, std::string_view name, const Moment& moment,
             std::string_view more) {
    origin_ = origin_.value_or(moment.tick);
    const size_t thread = NumberOf(moment.thread);
    file_.Write(fmt::format(R"({{"ph":"{}","name":{},"ts":{},"pid":1,"tid":{},{}}},)"
                            "\n",
                            phase, Quote(name.substr(0, kNameBytesMax)),
                            Microseconds(std::max(moment.tick - *origin_, Duration::zero())),
                            thread, more));
  }

  cli::OutputFile& file_;
  std::optional<Duration> origin_;
  std::map<uint64_t, size_t> threads_;
};

}  // namespace

std::unique_ptr<Export> MakePerfettoExport(cli::OutputFile& file) {
  return std::make_unique<PerfettoExport>(file);
}

}  // namespace madrigal::replay
