#include "madrigal/tools/replay/text/envelope.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/text_decoder.h"
#include "madrigal/tools/replay/text/json_line.h"
#include "madrigal/tools/replay/text/stamp.h"

namespace madrigal::replay {
namespace {

using namespace internal;

constexpr int kLayersMax = 24;
constexpr size_t kPrefixBytesMax = 128;
constexpr std::string_view kKernel = "kernel";

// Each layer is a function that moves `text` past it, if the text begins with it.
struct Unwrapping {
  // A layer ends in one blank at most, so that what is indented inside it stays so.
  bool MoveTo(std::string_view rest) {
    text = rest.substr(rest.starts_with(' ') ? 1 : 0);
    envelope.ends_in_stamp = false;
    return true;
  }

  std::string_view& text;
  Envelope& envelope;
  DecodedTexts& decoded;
};

constexpr std::array<bool, 256> kIsInName = [] {
  std::array<bool, 256> table{};
  for (const char each : std::string_view("-_.0123456789"))
    table[static_cast<uint8_t>(each)] = true;
  for (size_t letter = 0; letter < 26; ++letter) table['a' + letter] = table['A' + letter] = true;
  return table;
}();

// A host's or a service's name.
std::string_view NameAtStart(std::string_view text) {
  size_t size = 0;
  while (size < text.size() && kIsInName[static_cast<uint8_t>(text[size])]) ++size;
  return text.substr(0, size);
}

bool EndsAWord(std::string_view rest) { return rest.empty() || rest[0] == ' ' || rest[0] == '\t'; }

// If an outer stamp with a zone is of the same instant, it gives the inner one its year and zone.
Time WithZoneOf(const Time& outer, Time inner) {
  using namespace std::chrono_literals;
  constexpr Duration kDelayMax = 2s;
  const Duration ahead = (inner.since_epoch % 24h - outer.utc() % 24h + 36h) % 24h - 12h;
  const auto zone = std::chrono::round<std::chrono::duration<int16_t, std::ratio<1800>>>(ahead);
  Time zoned{outer.utc() + ahead, inner.digits, Clock::kZoned, static_cast<int16_t>(zone / 1min)};
  const auto date_of = [](const Time& time) { return CivilDateOf(time.since_epoch); };
  const unsigned day =
      inner.clock == Clock::kNoYear ? inner.day : static_cast<unsigned>(date_of(inner).day());
  const bool agree = std::chrono::abs(ahead - zone) <= kDelayMax &&
                     static_cast<unsigned>(date_of(zoned).day()) == day;
  return agree ? zoned : inner;
}

void SetTime(const Time& time, Envelope& envelope) {
  const std::optional<Time>& outer = envelope.time;
  if (time.clock == Clock::kUptime) envelope.uptime = time.since_epoch;
  if (outer && outer->clock == Clock::kZoned && time.has_date() && time.clock != Clock::kZoned) {
    envelope.time = WithZoneOf(*outer, time);
  } else if (time.has_date() || !outer || !outer->has_date()) {
    envelope.time = time;
  }
}

bool TakeIndent(Unwrapping& line) {
  const size_t size = std::min(line.text.find_first_not_of(" \t"), line.text.size());
  line.envelope.indent += size;
  line.envelope.ends_in_stamp = false;
  line.text.remove_prefix(size);
  return true;
}

// "<4>" of 'dmesg -r', or RFC 5424's "<13>1 TIME HOST PROGRAM PID ID DATA".
bool TakePriority(Unwrapping& line) {
  Scanner scanner(line.text);
  scanner.Expect("<").Decimal();
  if (!scanner.Expect(">").ok()) return false;
  line.MoveTo(scanner.rest());
  std::string_view rest = scanner.Expect("1 ").rest();
  const std::optional<Time> time = scanner.ok() ? TakeStamp(rest) : std::nullopt;
  if (!time) return true;
  Scanner fields(rest);
  SetTime(*time, line.envelope);
  line.envelope.host = fields.Word();
  line.envelope.program = fields.Word();
  fields.Word();
  fields.Word();
  if (!fields.Skip("-")) fields.After("]");
  return line.MoveTo(fields.rest());
}

// "oss7 crond[991]:". Without a process, only the kernel's is sure to be no message.
bool TakeSyslogHeader(Unwrapping& line, bool must_be_sure) {
  const std::string_view host = NameAtStart(line.text);
  Scanner scanner(line.text.substr(host.size()));
  if (host.empty() || !scanner.Skip(" ")) return false;
  const std::string_view rest = scanner.rest();
  const std::string_view tag = rest.substr(0, rest.find(' '));
  if (!tag.ends_with(':')) return false;
  const bool has_process = tag.ends_with("]:") && Has(tag, "[") && !Has(tag, "[0x");
  const std::string_view program = tag.substr(0, has_process ? tag.rfind('[') : tag.size() - 1);
  if (program.empty() || (must_be_sure && !has_process && program != kKernel)) return false;
  line.envelope.host = host;
  line.envelope.program = program;
  line.envelope.process = has_process ? Scanner(tag.substr(program.size() + 1)).Decimal() : 0;
  std::string_view message = rest.substr(tag.size());
  if (message.ends_with(kSyslogNewline))
    message = Trim(message.substr(0, message.size() - kSyslogNewline.size()));
  return line.MoveTo(message);
}

// What Kubernetes writes after the time.
bool TakeStream(Unwrapping& line) {
  Scanner scanner(line.text);
  return (scanner.Skip("stdout ") || scanner.Skip("stderr ")) &&
         (scanner.Skip("F") || scanner.Skip("P")) && EndsAWord(scanner.rest()) &&
         line.MoveTo(scanner.rest());
}

bool TakeTime(Unwrapping& line) {
  if (!MayBeginWithStamp(line.text)) return false;
  std::string_view rest = line.text;
  const std::optional<Time> time = TakeStamp(rest);
  if (!time) return false;
  const bool is_dmesgs = time->clock == Clock::kUptime ||
                         (line.text[0] == '[' && line.text[4] == ' ' && time->has_date());
  if (is_dmesgs) line.envelope.program = kKernel;
  SetTime(*time, line.envelope);
  line.MoveTo(rest.substr(rest.starts_with(':') ? 1 : 0));
  if (!TakeSyslogHeader(line, /*must_be_sure=*/true) && !TakeStream(line))
    line.envelope.ends_in_stamp = !is_dmesgs;
  return true;
}

// rsyslog's "message repeated 3 times: [ text]".
bool TakeRepetition(Unwrapping& line) {
  constexpr uint64_t kTimesMax = 1'000'000;
  Scanner scanner(line.text);
  const uint64_t times = scanner.Expect("message repeated ").Decimal();
  if (!scanner.Expect(" times: [").ok() || !line.text.ends_with(']')) return false;
  line.envelope.times = std::clamp<uint64_t>(times, 1, kTimesMax);
  return line.MoveTo(scanner.rest().substr(0, scanner.rest().size() - 1));
}

// Docker's log files, and 'journalctl -o json'.
bool TakeJson(Unwrapping& line) {
  const bool is_dockers = line.text.starts_with(R"({"log":)");
  if (!is_dockers && !Has(line.text, R"("__REALTIME_TIMESTAMP")")) return false;
  std::map<std::string, std::string> members = MembersOfJson(line.text);
  const auto keep = [&](const char* key) -> std::string_view {
    return line.decoded.emplace_back(std::move(members[key]));
  };
  if (!members.contains(is_dockers ? "log" : "MESSAGE")) return false;
  if (std::string_view stamp = keep("time"); const std::optional<Time> time = TakeStamp(stamp))
    SetTime(*time, line.envelope);
  if (const std::optional<uint64_t> microseconds = ParseNumber(keep("__REALTIME_TIMESTAMP"))) {
    SetTime(TimeFrom(*microseconds / 1'000'000, *microseconds % 1'000'000, 6), line.envelope);
    line.envelope.host = keep("_HOSTNAME");
    line.envelope.program = keep("SYSLOG_IDENTIFIER");
  }
  // JSON has hidden the line ends and the colour codes from the file's own decoder.
  std::string& message = line.decoded.emplace_back();
  TextDecoder("")
      .Decode(members[is_dockers ? "log" : "MESSAGE"], /*last=*/true, message)
      .IgnoreError();
  const std::string_view text = message;
  line.text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return true;
}

bool TakeSureLayer(Unwrapping& line) {
  switch (line.text[0]) {
    case ' ':
    case '\t':
      return TakeIndent(line);
    case '>':
      return line.MoveTo(line.text.substr(1));
    case '<':
      return TakePriority(line);
    case '{':
      return TakeJson(line);
    case 'm':
      return TakeRepetition(line) || TakeTime(line);
    default:
      return TakeTime(line);
  }
}

// "[1,0]<stdout>:", "[rank3]:", "[pod/train/worker]", "(Worker pid=33)", and times not known here.
bool TakeBrackets(Unwrapping& line) {
  if (line.text[0] != '[' && line.text[0] != '(') return false;
  const size_t end = line.text.substr(0, kPrefixBytesMax).find(line.text[0] == '[' ? ']' : ')');
  if (end == std::string_view::npos) return false;
  Scanner scanner(line.text.substr(end + 1));
  if (scanner.Skip("<std")) scanner.After(">");
  scanner.Skip(":");
  return scanner.ok() && line.MoveTo(scanner.rest());
}

// pdsh's "gpu03: ", srun's "12: ", Compose's "train-1  | ", and the level of 'dmesg -x'.
bool TakeLabel(Unwrapping& line) {
  const std::string_view name = NameAtStart(line.text);
  Scanner scanner(line.text.substr(name.size()));
  if (name.empty()) return false;
  if (name == "kern" && scanner.Blanks().Skip(":")) {
    line.envelope.program = kKernel;
    return scanner.After(":").ok() && line.MoveTo(scanner.rest());
  }
  if (!scanner.Skip(":")) return scanner.Blanks().Skip("|") && line.MoveTo(scanner.rest());
  if (!EndsAWord(scanner.rest())) return false;
  if (name == kKernel) {
    line.envelope.program = kKernel;
  } else if (line.envelope.host.empty() && !ParseNumber(name) && !name.starts_with("IPv") &&
             std::ranges::any_of(name, absl::ascii_isdigit)) {
    line.envelope.host = name;
  }
  return line.MoveTo(scanner.rest());
}

// grep's "messages-20260203:" and "12:".
bool TakeFileName(Unwrapping& line) {
  const size_t colon = line.text.substr(0, kPrefixBytesMax).find(':');
  return colon != std::string_view::npos && !Has(line.text.substr(0, colon), " ") &&
         line.MoveTo(line.text.substr(colon + 1));
}

// The journal writes the month in the user's language. The time of day is what remains of use.
bool TakeForeignDate(Unwrapping& line) {
  Scanner scanner(line.text.substr(0, kPrefixBytesMax));
  scanner.Word();
  const uint64_t day = scanner.Decimal();
  std::string_view rest = scanner.Expect(" ").rest();
  const size_t size = std::min(line.text.size(), kPrefixBytesMax) - rest.size();
  return scanner.ok() && day <= 31 && TakeStamp(rest) && line.MoveTo(line.text.substr(size));
}

// A script's comment, or Markdown's code.
bool TakeMark(Unwrapping& line) {
  return (line.text.starts_with("# ") || line.text[0] == '`' || line.text[0] == '|') &&
         line.MoveTo(line.text.substr(1));
}

// tqdm's " 10%|#   | 1/10 [00:01<00:09,  1.0s/it]" does not end its line, so a message may follow.
bool TakeProgressBar(Unwrapping& line) {
  Scanner scanner(line.text);
  return Has(line.text.substr(0, kPrefixBytesMax), "%|") &&
         scanner.After("%|").After("| ").After("]").ok() && line.MoveTo(scanner.rest());
}

constexpr std::string_view kJournalRemarks[] = {
    "-- ",    "● ",      "○ ",    "× ",         "├─",     "└─",       "Loaded: ",  "Active: ",
    "Docs: ", "Tasks: ", "CPU: ", "Main PID: ", "Hint: ", "CGroup: ", "Process: ", "Memory: "};

}  // namespace

void Unwrap(std::string_view& text, Envelope& envelope, DecodedTexts& decoded) {
  Unwrapping line{text, envelope, decoded};
  for (int layer = 0; layer < kLayersMax && !text.empty() && TakeSureLayer(line); ++layer) {
  }
}

bool UnwrapDoubtful(std::string_view& text, Envelope& envelope, DecodedTexts& decoded) {
  Unwrapping line{text, envelope, decoded};
  const bool found = !text.empty() &&
                     ((envelope.ends_in_stamp && TakeSyslogHeader(line, /*must_be_sure=*/false)) ||
                      TakeBrackets(line) || TakeLabel(line) || TakeMark(line) ||
                      (envelope.program.empty() && (TakeFileName(line) || TakeForeignDate(line))) ||
                      TakeProgressBar(line));
  if (found) Unwrap(text, envelope, decoded);
  return found;
}

bool HasPrefixBefore(std::string_view text, Envelope envelope, size_t offset) {
  const size_t record_size = text.size() - offset;
  DecodedTexts decoded;
  return offset > 0 && UnwrapDoubtful(text, envelope, decoded) && text.size() >= record_size;
}

std::string_view NameAtEnd(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && kIsInName[static_cast<uint8_t>(text[start - 1])]) --start;
  return text.substr(start);
}

bool IsJournalRemark(std::string_view text) {
  return std::ranges::any_of(kJournalRemarks,
                             [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace madrigal::replay
