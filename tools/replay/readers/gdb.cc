// gdb's backtraces, among whatever else was typed and printed:
//
//   #4  0x00007f4c5536612f in ibv_create_cq () from /usr/lib64/libibverbs.so.1

#include <fmt/format.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::replay {
namespace {

using namespace internal;

constexpr size_t kFramesKeptMax = 64;
constexpr size_t kFrameBytesMax = 4096;
constexpr size_t kFaultsMax = 8;
constexpr std::string_view kSignalFrame = "<signal handler called>";
// A program that finds itself at fault reaches its signal through these functions.
constexpr std::string_view kAborting[] = {"raise",
                                          "abort",
                                          "pthread_kill",
                                          "pthread_kill_implementation",
                                          "pthread_kill_internal",
                                          "assert_fail",
                                          "assert_fail_base",
                                          "libc_message",
                                          "libc_message_impl",
                                          "malloc_printerr"};

// glibc has several spellings of each function, such as __GI_raise and raise@GLIBC_2.2.5.
bool IsAborting(std::string_view function) {
  if (function.starts_with("__GI_")) function.remove_prefix(5);
  while (function.starts_with('_')) function.remove_prefix(1);
  return std::ranges::count(kAborting, function.substr(0, function.find_first_of("@."))) > 0;
}

std::optional<uint64_t> FrameNumberOf(std::string_view piece) {
  Scanner scanner(piece);
  const uint64_t number = scanner.Blanks().Expect("#").Decimal();
  const std::string_view rest = scanner.Expect(" ").Blanks().rest();
  const bool is_frame = rest.starts_with("0x") || rest.starts_with(kSignalFrame) ||
                        (Has(rest, " (") && (Has(rest, "=") || Has(rest, "()")));
  return scanner.ok() && is_frame ? std::optional(number) : std::nullopt;
}

struct Frame {
  // Empty if gdb has no name for the function.
  std::string_view function() const {
    Scanner scanner(evidence.text);
    scanner.Word();
    if (scanner.Blanks().rest().starts_with("0x")) scanner.After(" in ");
    const std::string_view name = scanner.rest().substr(0, scanner.rest().find(" ("));
    return name == "??" ? "" : name;
  }

  // The frame's source line, or its library without the folder.
  std::string_view place() const {
    const std::string_view text = evidence.text;
    if (const size_t at = text.rfind(") at "); at != std::string_view::npos)
      return text.substr(at + 5);
    const size_t from = text.rfind(") from ");
    return from != std::string_view::npos ? text.substr(std::max(from + 7, text.rfind('/') + 1))
                                          : "";
  }

  std::string Describe() const {
    const std::string_view where = place();
    if (function().empty())
      return fmt::format("{} (frame {})", where.empty() ? "code with no symbols" : where, number);
    return fmt::format("{} ({}{}frame {})", function(), where, where.empty() ? "" : ", ", number);
  }

  bool is_open() const {
    return std::ranges::count(evidence.text, '(') > std::ranges::count(evidence.text, ')');
  }

  uint64_t number;
  Evidence evidence;
};

class GdbReader : public TextReader {
 public:
  explicit GdbReader(Model& model) : model_(model) {}

  void Take(std::string_view piece, const Position& position) override {
    piece = Scanner(piece).Blanks().rest();
    const std::optional<uint64_t> number = FrameNumberOf(piece);
    // "frame 5" prints a frame that has been listed already.
    if (number && !choosing_frame_ && (*number == 0 || *number >= next_number_))
      return TakeFrame(*number, piece, position);
    if (!number && Continues(piece)) return;
    in_frame_ = false;
    if (piece.starts_with("(gdb)"))
      choosing_frame_ = !Has(piece, "bt") && !Has(piece, "backtrace") && !Has(piece, "where");
    if (piece.starts_with("Thread ") && piece.ends_with(':'))
      next_thread_ = DecimalAfter(piece, " ").value_or(1);
    if (Has(piece, "received signal SIG") || Has(piece, "terminated with signal")) {
      signal_ = Scanner(piece).After("signal ").rest().substr(0, kFramesKeptMax);
      signalled_thread_ = DecimalAfter(piece.substr(0, piece.find('"')), "Thread ").value_or(1);
      EndStack();
      choosing_frame_ = false;
      follows_signal_ = true;
    }
    model_.NoteStray(position, piece);
  }

  void Finish() override {
    EndStack();
    model_.SetFact("stacks", "Stacks",
                   fmt::format("{}, with {} in all", Grouped(stack_count_),
                               Some(model_.record_count(), "frame")));
  }

 private:
  void TakeFrame(uint64_t number, std::string_view piece, const Position& position) {
    // After a signal gdb may show the frame that it has stopped in, before any backtrace.
    if (number == 0 && !frames_.empty() && std::exchange(follows_signal_, false) &&
        frames_.size() == 1)
      frames_.clear();
    if (number == 0) EndStack();
    if (frames_.empty()) thread_ = next_thread_;
    next_number_ = number + 1;
    const LogRecord& record =
        model_.Begin(position, std::nullopt, {thread_}, LogRecord::Kind::kEvent, {}, piece);
    in_frame_ = frames_.size() < kFramesKeptMax;
    if (in_frame_)
      frames_.push_back({number, {record.moment, std::string(piece.substr(0, kFrameBytesMax))}});
    model_.End();
  }

  // gdb wraps long frames.
  bool Continues(std::string_view piece) {
    if (!in_frame_ || piece.starts_with("(gdb)") ||
        frames_.back().evidence.text.size() > kFrameBytesMax)
      return false;
    if (!frames_.back().is_open() && !piece.starts_with("at ") && !piece.starts_with("from "))
      return false;
    frames_.back().evidence.text.append(" ").append(piece.substr(0, kFrameBytesMax));
    return true;
  }

  void EndStack() {
    const std::vector<Frame> frames = std::exchange(frames_, {});
    if (frames.empty()) return;
    ++stack_count_;
    auto fault = std::ranges::find_if(
        frames, [](const Frame& frame) { return Has(frame.evidence.text, kSignalFrame); });
    const bool had_handler = fault != frames.end();
    fault = had_handler ? fault + 1 : frames.begin();
    const auto is_aborting = [](const Frame& frame) { return IsAborting(frame.function()); };
    const auto first = fault;
    fault = std::find_if_not(fault, frames.end(), is_aborting);
    const bool is_fault =
        had_handler || fault != first || (!signal_.empty() && thread_ == signalled_thread_);
    if (fault != frames.end() && (is_fault || stack_count_ == 1) && fault_count_++ < kFaultsMax)
      Report({fault, frames.end()}, is_fault);
  }

  void Report(std::span<const Frame> frames, bool is_fault) const {
    LogFinding finding{
        is_fault ? Severity::kError : Severity::kNote,
        is_fault ? "fault" : "stack",
        (is_fault ? "The fault is in " : "No signal is shown; the innermost frame is in ") +
            frames[0].Describe(),
        {Shortened(frames[0])}};
    // On to the first frame with a source line, which is where to start looking.
    for (const Frame& caller : frames.subspan(1)) {
      if (caller.function().empty()) continue;
      finding.summary +=
          (finding.evidence.size() == 1 ? ", under " : ", called from ") + caller.Describe();
      finding.evidence.push_back(Shortened(caller));
      if (Has(caller.place(), ":") || finding.evidence.size() == 3) break;
    }
    if (is_fault && !signal_.empty()) finding.summary += "; the signal is " + signal_;
    model_.AddFinding(std::move(finding));
  }

  static Evidence Shortened(const Frame& frame) {
    return Evidence::Of({.moment = frame.evidence.moment, .text = frame.evidence.text});
  }

  Model& model_;
  std::vector<Frame> frames_;
  uint64_t next_number_ = 0;
  uint64_t thread_ = 1;
  uint64_t next_thread_ = 1;
  uint64_t signalled_thread_ = 1;
  std::string signal_;
  bool in_frame_ = false;
  bool choosing_frame_ = false;
  bool follows_signal_ = false;
  uint64_t stack_count_ = 0;
  size_t fault_count_ = 0;
};

}  // namespace

TextFormat GdbFormat() {
  return {"gdb", "gdb backtrace",
          [](std::string_view piece) { return FrameNumberOf(piece).has_value(); },
          [](Model& model) -> std::unique_ptr<TextReader> {
            return std::make_unique<GdbReader>(model);
          }};
}

}  // namespace madrigal::replay
