// libvma's log. Its time, process and thread are there as far as VMA_LOG_DETAILS asks:
//
//   Time: 12.345 Pid: 3385 Tid: 3385 VMA DEBUG: qpm[0x2359040]:175:configure() Created QP (num=102)

#include <fmt/format.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::replay {
namespace {

using namespace internal;

constexpr std::string_view kVmaLevels[] = {"PANIC", "ERROR", "WARNING", "INFO",     "DETAILS",
                                           "DEBUG", "FINER", "FINE",    "FUNC_ALL", "FUNC"};
constexpr size_t kVmaHeadBytesMax = 64;

struct VmaLine {
  std::optional<Time> time;
  Thread thread;
  std::string_view level;
  std::string_view text;
};

// "VMA DEBUG:", with blanks before the colon in some versions.
std::optional<std::string_view> TakeVmaLevel(Scanner& scanner) {
  if (!scanner.Skip("VMA ")) return std::nullopt;
  const auto* level =
      std::ranges::find_if(kVmaLevels, [&](std::string_view each) { return scanner.Skip(each); });
  return level != std::end(kVmaLevels) && scanner.Blanks().Skip(":") ? std::optional(*level)
                                                                     : std::nullopt;
}

std::optional<VmaLine> ParseVmaLine(std::string_view piece) {
  Scanner scanner(piece);
  VmaLine line;
  if (scanner.Blanks().Skip("Time:")) {
    const uint64_t milliseconds = scanner.Blanks().Decimal();
    line.time = TimeFrom(milliseconds / 1000,
                         milliseconds % 1000 * 1000 + scanner.Expect(".").Decimal() % 1000, 6);
  }
  if (scanner.Blanks().Skip("Pid:")) scanner.Blanks().Decimal();
  if (scanner.Blanks().Skip("Tid:")) line.thread.id = scanner.Blanks().Decimal();
  const std::optional<std::string_view> level = TakeVmaLevel(scanner.Blanks());
  if (!level || !scanner.ok()) return std::nullopt;
  line.level = *level;
  line.text = scanner.Blanks().rest();
  return line;
}

// Moves back over "LABEL NUMBER ", if that is what ends the text.
size_t BackOver(std::string_view text, std::string_view label) {
  const size_t floor = text.size() - std::min(text.size(), kVmaHeadBytesMax);
  size_t end = text.size();
  while (end > floor &&
         std::string_view("0123456789. \t").find(text[end - 1]) != std::string_view::npos)
    --end;
  return text.substr(0, end).ends_with(label) ? end - label.size() : text.size();
}

size_t FindNext(std::string_view line) {
  for (size_t at = line.find("VMA "); at != std::string_view::npos;
       at = line.find("VMA ", at + 1)) {
    Scanner scanner(line.substr(at));
    if (!TakeVmaLevel(scanner)) continue;
    size_t start = at;
    for (const std::string_view label : {"Tid:", "Pid:", "Time:"})
      start = BackOver(line.substr(0, start), label);
    if (start > 0) return start;
  }
  return std::string_view::npos;
}

class LibvmaReader : public TextReader {
 public:
  explicit LibvmaReader(Model& model) : model_(model) {}

  void Take(std::string_view piece, const Position& position) override {
    const std::optional<VmaLine> line = ParseVmaLine(piece);
    if (!line) return model_.NoteStray(position, piece);
    const LogRecord& record =
        model_.Begin(position, line->time, line->thread, LogRecord::Kind::kEvent, {}, line->text);
    if (line->level == "PANIC" || line->level == "ERROR")
      model_.events.NoteProblem(record, Severity::kError, record.text);
    if (line->level == "WARNING") InterpretWarning(record);
    InterpretObject(record);
    InterpretFacts(record);
    model_.End();
  }

  void Finish() override {
    if (checks_ == 0) return;
    model_.SetFact(
        "buffer_accounting", "Buffers",
        fmt::format("{} accounting{}: {} of {} good", good_checks_ == checks_ ? "clean" : "bad",
                    model_.end == LogEnd::kExited ? " at exit" : "", good_checks_,
                    Some(checks_, "check")));
  }

 private:
  // A warning in a box of stars is summarised by its first line with words.
  void InterpretWarning(const LogRecord& record) {
    const size_t start = record.text.find_first_not_of("* ");
    const bool is_rule = start == std::string_view::npos;
    if (!is_rule && !(record.text.starts_with('*') && box_is_told_))
      model_.events.NoteProblem(
          record, Severity::kWarning,
          record.text.substr(start, record.text.find_last_not_of("* ") + 1 - start));
    box_is_told_ = !is_rule;
  }

  // "qpm[0x2359040]:175:configure() text".
  void InterpretObject(const LogRecord& record) {
    Scanner scanner(record.text);
    const std::string_view module = scanner.Until("[0x");
    const uint64_t address = scanner.Hex();
    const std::string_view function = scanner.Expect("]:").After(":").Until("()");
    const std::string_view text = scanner.Blanks().rest();
    if (!scanner.ok()) return;
    Objects& objects = model_.objects;
    if (module.starts_with("ring") && text.starts_with("new ring") &&
        !text.ends_with("completed")) {
      objects.Make(record, latest_ring_ = {address, "ring"});
    } else if (module == "qpm" && text.starts_with("Creating QP")) {
      MakeUnder(record, latest_qp_ = {address, "QP"}, latest_ring_);
    } else if (module == "cqm" && text.starts_with("Created CQ")) {
      MakeUnder(record, {address, "CQ"}, latest_qp_);
    } else if (function.starts_with('~') &&
               (text == "done" || text == "delete done" || text.ends_with("completed"))) {
      objects.Free(record, address);
    }
    if (LoggedObject* object = text.starts_with("Created ") ? objects.Find(address) : nullptr) {
      object->details = text.substr(0, kVmaHeadBytesMax);
      model_.events.Note(record, object->kind + " made");
      if (const std::optional<uint64_t> number = DecimalAfter(text, "QP (num="))
        AddToList(qp_numbers_, std::to_string(*number), "queue_pairs", "QP numbers");
    }
  }

  void MakeUnder(const LogRecord& record, const Objects::Name& name, const Objects::Name& parent) {
    model_.objects.Make(record, name);
    if (model_.objects.Find(parent.id) != nullptr) model_.objects.Attach(record, name, parent);
  }

  void InterpretFacts(const LogRecord& record) {
    const std::string_view text = record.text;
    if (text.starts_with("VMA_VERSION:")) model_.SetFact("version", "libvma", WordAfter(text, ":"));
    if (text.starts_with("Cmd Line:"))
      model_.SetFact("command", "Command", Scanner(text).After(":").Blanks().rest());
    if (Has(text, "Vendor Part Id")) {
      AddToList(devices_,
                fmt::format("{} ({}, firmware {})", Scanner(text).After("'").Until("'"),
                            Some(DecimalAfter(text, " has ").value_or(0), "port"),
                            Scanner(text).After("FW Ver: ").Until(",")),
                "devices", "Devices");
    }
    if (Has(text, "good accounting") || Has(text, "bad accounting")) {
      ++checks_;
      if (Has(text, "good accounting")) {
        void(++good_checks_);
      } else {
        model_.events.NoteProblem(record, Severity::kError, "Buffers are missing at a ring's end",
                                  "leak");
      }
    }
    if (text.starts_with("sock_redirect_exit")) model_.end = LogEnd::kExited;
    if (text.starts_with("sock_redirect_main")) model_.end = LogEnd::kUnknown;
  }

  void AddToList(std::vector<std::string>& list, const std::string& item, std::string_view key,
                 std::string_view label) {
    constexpr size_t kItemsMax = 16;
    if (list.size() > kItemsMax || std::ranges::find(list, item) != list.end()) return;
    list.push_back(list.size() < kItemsMax ? item : "...");
    model_.SetFact(key, label, Join(list, ", "));
  }

  Model& model_;
  Objects::Name latest_ring_{};
  Objects::Name latest_qp_{};
  std::vector<std::string> devices_;
  std::vector<std::string> qp_numbers_;
  uint64_t checks_ = 0;
  uint64_t good_checks_ = 0;
  bool box_is_told_ = false;
};

}  // namespace

TextFormat LibvmaFormat() {
  return {"libvma", "libvma log",
          [](std::string_view piece) { return ParseVmaLine(piece).has_value(); },
          [](Model& model) -> std::unique_ptr<TextReader> {
            return std::make_unique<LibvmaReader>(model);
          },
          FindNext};
}

}  // namespace madrigal::replay
