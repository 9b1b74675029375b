// OpenSM's log. With -D 0xff it has every call and every SMP, and by default the failures:
//
//   Dec 25 09:21:52 571946 [E79CE6C0] 0x10 -> osm_vl15_poll: [

#include <fmt/format.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::replay {
namespace {

using namespace internal;
using Outcome = LoggedTransaction::Outcome;

constexpr std::string_view kMonths[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                        "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

struct OpensmLine {
  Time time;
  Thread thread;
  LogRecord::Kind kind = LogRecord::Kind::kEvent;
  std::string_view function;
  std::string_view text;
};

// The log has no year.
std::optional<uint64_t> TakeDay(Scanner& scanner) {
  const auto* month = std::ranges::find_if(
      kMonths, [&](std::string_view name) { return scanner.Blanks().Skip(name); });
  if (month == std::end(kMonths)) return std::nullopt;
  const auto day = static_cast<int>(std::clamp<uint64_t>(scanner.Blanks().Decimal(), 1, 31));
  const std::chrono::sys_days date =
      std::chrono::year(1970) / static_cast<int>(month - kMonths + 1) / day;
  return scanner.ok() ? std::optional(static_cast<uint64_t>(date.time_since_epoch().count()))
                      : std::nullopt;
}

std::optional<OpensmLine> ParseOpensmLine(std::string_view piece) {
  Scanner scanner(piece);
  const std::optional<uint64_t> day = TakeDay(scanner);
  if (!day) return std::nullopt;
  uint64_t seconds = *day * 24 + scanner.Blanks().Decimal() % 24;
  seconds = seconds * 60 + scanner.Expect(":").Decimal() % 60;
  seconds = seconds * 60 + scanner.Expect(":").Decimal() % 61;
  OpensmLine line{TimeFrom(seconds, scanner.Blanks().Decimal(), 6)};
  line.thread = {.id = scanner.Blanks().Expect("[").Hex(), .is_hex = true};
  scanner.Expect("]").Blanks().Hex();
  line.text = scanner.Blanks().Expect("->").Blanks().rest();
  if (!scanner.ok()) return std::nullopt;
  if (const std::string_view word = scanner.Word();
      word.ends_with(':') && !scanner.rest().empty()) {
    line.function = word.substr(0, word.size() - 1);
    line.text = scanner.Blanks().rest();
  }
  if (line.text == "[" || line.text == "]")
    line.kind =
        std::exchange(line.text, {}) == "[" ? LogRecord::Kind::kEntry : LogRecord::Kind::kExit;
  return line;
}

class OpensmReader : public TextReader {
 public:
  explicit OpensmReader(Model& model) : model_(model) {}

  void Take(std::string_view piece, const Position& position) override {
    const std::optional<OpensmLine> line = ParseOpensmLine(piece);
    if (!line) {
      if (Scanner scanner(piece); TakeDay(scanner)) return model_.NoteDamaged(position, piece);
      // A dump goes on in indented lines, and a banner in lines of stars.
      if (model_.record_count() == 0 || piece.find_first_of("\t *") != 0)
        model_.NoteStray(position, piece);
      return;
    }
    LogRecord& record =
        model_.Begin(position, line->time, line->thread, line->kind, line->function, line->text);
    if (line->kind == LogRecord::Kind::kEvent && !InterpretMad(record)) InterpretOther(record);
    model_.End();
  }

 private:
  bool InterpretMad(LogRecord& record) {
    const std::string_view text = record.text;
    record.tid = HexAfter(text, "TID ");
    if (!record.tid) return false;
    Transactions& transactions = model_.transactions;
    const Transactions::Key key{0, *record.tid & UINT32_MAX};
    if (text.starts_with("Getting ") || text.starts_with("Setting ")) {
      transactions.Begin(key, record,
                         fmt::format("{}({})", text.substr(0, 3), WordAfter(text, " ")), "");
    } else if (text.starts_with("Completed sending")) {
      NoteSend(record, key);
    } else if (text.starts_with("Retiring MAD")) {
      transactions.End(key, record, Outcome::kAnswered);
    } else if (Has(text, "MAD completed in error")) {
      NoteFailure(record, key);
    } else {
      return false;
    }
    return true;
  }

  void NoteSend(const LogRecord& record, const Transactions::Key& key) {
    ++model_.transactions.counts().sent;
    if (Has(record.text, "unsolicited")) {
      ++model_.transactions.counts().expect_no_answer;
      // The SA answers from inside the handler of the request, and SMPs have a thread of their own.
      const auto handles = [](const Calls::Frame& frame) {
        return Has(frame.function->name, "_rcv_");
      };
      if (std::ranges::any_of(model_.calls.StackOf(record.moment.thread), handles))
        model_.requests.Answered(0);
    } else if (LoggedTransaction* transaction = model_.transactions.Find(key)) {
      // Until this send, the request has only waited in a queue.
      transaction->began = transaction->last_try = record.moment;
    }
  }

  // "ERR 3113: MAD completed in error (IB_TIMEOUT): SubnGet(NodeInfo), attr_mod 0x0, TID 0x13c6".
  void NoteFailure(const LogRecord& record, const Transactions::Key& key) {
    Transactions& transactions = model_.transactions;
    LoggedTransaction* transaction = transactions.Find(key);
    if (transaction == nullptr) {
      Scanner scanner(record.text);
      scanner.After("): ").Skip("Subn");
      transaction = &transactions.Begin(key, record, std::string(scanner.Until(",")), "");
    }
    transaction->target = std::exchange(failed_route_, {});
    const bool timed_out = Has(record.text, "IB_TIMEOUT");
    if (!timed_out) transaction->cause = Scanner(record.text).After("(").Until(")");
    transactions.End(key, record, timed_out ? Outcome::kTimedOut : Outcome::kFailed);
  }

  void InterpretOther(const LogRecord& record) {
    constexpr size_t kRouteBytesMax = 256;
    const std::string_view text = record.text;
    if (text.starts_with("ERR ")) {
      // ERR 5411 and ERR 3120 only repeat the timeout of an SMP.
      if (!text.starts_with("ERR 5411") && !text.starts_with("ERR 3120"))
        model_.events.NoteProblem(record, Severity::kError, text);
    } else if (Has(text, "Initial path = ")) {
      const std::string_view route = WordAfter(text, "Initial path = ").substr(0, kRouteBytesMax);
      failed_route_ =
          fmt::format("directed route {}", route.substr(0, route.find_last_not_of(',') + 1));
    } else if (text.starts_with("Entering ") && text.ends_with(" state")) {
      const std::string name = fmt::format("manager's change to {}", WordAfter(text, " "));
      // States that the manager passes through while starting are no changes.
      if (is_up_) {
        model_.events.NoteChange(record, name);
      } else {
        model_.events.Note(record, name);
      }
    } else if (text.starts_with("Received Generic Notice")) {
      model_.events.NoteChange(
          record, fmt::format("trap {} from LID {}", DecimalAfter(text, "num:").value_or(0),
                              DecimalAfter(text, "LID:").value_or(0)));
    } else if (text == "SUBNET UP" || text.starts_with("Reporting ")) {
      is_up_ = is_up_ || text == "SUBNET UP";
      model_.events.Note(record, text == "SUBNET UP" ? "subnet up" : "notice");
    } else if (text.starts_with("OpenSM ")) {
      model_.SetFact("version", "OpenSM", WordAfter(text, " "));
      is_up_ = false;
    } else if (text.starts_with("Posting Dispatcher message") &&
               model_.calls.IsInside(record.moment.thread, "sa_mad_ctrl_process")) {
      model_.requests.Received(record, 0);
      model_.requests.Name(WordAfter(text, "OSM_MSG_MAD_"));
    }
  }

  Model& model_;
  std::string failed_route_;
  bool is_up_ = true;  // A log that does not show the start begins after it.
};

}  // namespace

TextFormat OpensmFormat() {
  return {"opensm", "OpenSM log",
          [](std::string_view piece) { return ParseOpensmLine(piece).has_value(); },
          [](Model& model) -> std::unique_ptr<TextReader> {
            return std::make_unique<OpensmReader>(model);
          }};
}

}  // namespace madrigal::replay
