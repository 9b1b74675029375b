#include "madrigal/tools/replay/readers/al_line.h"

#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::replay {
namespace {

constexpr size_t kLineNumberDigits = 8;
constexpr size_t kHeadBytesMax = 160;
constexpr int kWordsBeforeDate = 6;

bool IsBlank(char character) { return character == ' ' || character == '\t'; }
bool IsDigit(char character) { return character >= '0' && character <= '9'; }

uint64_t TakeSecond(Cursor& cursor) {
  const uint64_t month = cursor.Decimal();
  const uint64_t day = cursor.Expect("\\").Decimal();
  const uint64_t year = cursor.Expect("\\").Decimal();
  uint64_t seconds = cursor.Expect("-").Decimal() % 24;
  seconds = seconds * 60 + cursor.Expect(":").Decimal() % 60;
  seconds = seconds * 60 + cursor.Expect(":").Decimal() % 61;
  cursor.Expect(":");
  const std::chrono::sys_days date =
      std::chrono::year(static_cast<int>(std::clamp<uint64_t>(year, 1970, 2100))) /
      static_cast<int>(std::clamp<uint64_t>(month, 1, 12)) /
      static_cast<int>(std::clamp<uint64_t>(day, 1, 31));
  return static_cast<uint64_t>(date.time_since_epoch().count()) * 86'400 + seconds;
}

[[gnu::always_inline]] inline Time TakeTime(Cursor& cursor, AlLine::Second& last) {
  uint64_t seconds = last.since_epoch.value_or(0);
  if (!last.since_epoch || !cursor.Skip({last.text.data(), last.text.size()})) {
    Cursor ahead = cursor;  // A copy, so that the call does not force the caller's into memory.
    seconds = TakeSecond(ahead);
    const bool is_usual =
        ahead.ok() && cursor.rest().size() - ahead.rest().size() == last.text.size();
    last.since_epoch = is_usual ? std::optional(seconds) : std::nullopt;
    cursor.rest().copy(last.text.data(), last.text.size());
    cursor = ahead;
  }
  const uint64_t fraction = cursor.Decimal();
  return TimeFrom(seconds, fraction, cursor.digits());
}

// A torn head still has its line number and the program's name.
size_t FindTornHead(std::string_view body, std::string_view program) {
  for (size_t at = body.find(program); at != std::string_view::npos;
       at = body.find(program, at + 1)) {
    const size_t start = at - kLineNumberDigits - 1;
    if (at > kLineNumberDigits && IsBlank(body[at - 1]) &&
        (start == 0 || IsBlank(body[start - 1])) &&
        std::ranges::all_of(body.substr(start, kLineNumberDigits), IsDigit)) {
      return start;
    }
  }
  return std::string_view::npos;
}

// Whether there are too few words before a date for its head to begin anywhere but at the start.
// This spares most lines the walk back, and counts eight bytes at a time.
bool HasNoRoomBeforeHead(std::string_view before_date) {
  constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;
  if (before_date.size() > kHeadBytesMax || !before_date.ends_with(' ')) return false;
  uint64_t blanks = 0;  // Or control characters, for each of the eight places.
  for (; before_date.size() >= sizeof(blanks); before_date.remove_prefix(sizeof(blanks))) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, before_date.data(), sizeof(bytes));
    blanks += ~((bytes & 0x7F * kEachByte) + 0x5F * kEachByte) >> 7 & kEachByte;
  }
  for (const char character : before_date) blanks += IsBlank(character) ? 1U : 0U;
  return blanks * kEachByte >> 56 <= kWordsBeforeDate;
}

void ParseBody(std::string_view body, AlLine& line) {
  Cursor cursor(body);
  const std::string_view component = cursor.Expect("[").Until("]");
  const std::string_view function = cursor.Blanks().Expect(":").Until("()");
  // Some records are only their text.
  line.text = body;
  if (!cursor.ok()) return;
  line.component = component;
  line.function = function;
  cursor.Skip("()");  // Of a lambda.
  cursor.Blanks().Skip(":");
  line.text = cursor.rest();
  if (line.text != "[" && line.text != "]") return;
  line.kind = line.text == "[" ? LogRecord::Kind::kEntry : LogRecord::Kind::kExit;
  line.text = {};
}

}  // namespace

std::optional<AlLine> AlLine::Parse(std::string_view piece, Second& last) {
  Cursor cursor(piece);
  cursor.Blanks().Decimal();
  if (cursor.digits() < kLineNumberDigits) return std::nullopt;
  const std::string_view program = cursor.Blanks().Word();
  cursor.Blanks().Decimal();
  AlLine line;
  line.thread.id = cursor.Blanks().Decimal();
  const auto cpu = static_cast<uint32_t>(cursor.Blanks().Decimal());
  if (line.thread.id == 0) line.thread.cpu = cpu;
  line.sequence = cursor.Blanks().Decimal();
  line.time = TakeTime(cursor.Blanks(), last);
  if (!cursor.ok()) return std::nullopt;
  std::string_view body = cursor.Blanks().rest();
  if (const size_t torn = FindTornHead(body, program); torn != std::string_view::npos) {
    line.torn_tail = body.substr(torn);
    for (body = body.substr(0, torn); !body.empty() && IsBlank(body.back());) body.remove_suffix(1);
  }
  ParseBody(body, line);
  return line;
}

// The date's backslashes are the rarest thing in a head, so it is found from those.
size_t AlLine::FindNext(std::string_view line) {
  for (size_t at = line.find('\\', 2); at != std::string_view::npos && at + 3 < line.size();
       at = line.find('\\', at + 1)) {
    if (line[at + 3] != '\\' || !IsDigit(line[at - 1]) || !IsDigit(line[at + 1])) continue;
    if (HasNoRoomBeforeHead(line.substr(0, at - 2))) {
      at += 3;
      continue;
    }
    const size_t floor = at - std::min(at, kHeadBytesMax);
    size_t start = at - 2;
    for (int word = 0; word < kWordsBeforeDate; ++word) {
      while (start > floor && IsBlank(line[start - 1])) --start;
      while (start > floor && !IsBlank(line[start - 1])) --start;
    }
    if (start > 0 && std::ranges::all_of(line.substr(start, kLineNumberDigits), IsDigit))
      return start;
    at += 3;
  }
  return std::string_view::npos;
}

bool AlLine::IsTorn(std::string_view piece) {
  Cursor cursor(piece);
  cursor.Blanks().Decimal();
  return cursor.digits() >= kLineNumberDigits &&
         (cursor.rest().empty() || IsBlank(cursor.rest()[0]));
}

}  // namespace madrigal::replay
