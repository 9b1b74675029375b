// Takes a line of text apart from the left. A scanner meets every byte of a log, so its steps are
// inlined: their marks become constants, and the state stays in registers.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "madrigal/al/base/text.h"

namespace madrigal::internal {

// Skip(), Number() and Enclosed() try: their result tells whether they found anything, and ok() is
// not affected. The other steps require what they look for. After such a step has failed, ok() is
// false and the results of later steps mean nothing.
//
// Word(), Number() and Enclosed() take a field, with the blanks around it. The other steps are
// exact.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return {at_, left()}; }

  [[gnu::always_inline]] bool Skip(std::string_view prefix) {
    const bool found = prefix.empty() || (left() >= prefix.size() &&
                                          std::memcmp(at_, prefix.data(), prefix.size()) == 0);
    if (found) at_ += prefix.size();
    return found;
  }
  [[gnu::always_inline]] Scanner& Expect(std::string_view prefix) {
    ok_ &= Skip(prefix);
    return *this;
  }
  [[gnu::always_inline]] Scanner& Blanks() {
    while (at_ != end_ && IsBlank(*at_)) ++at_;
    return *this;
  }
  // Moves past the first `mark`.
  [[gnu::always_inline]] Scanner& After(std::string_view mark) {
    Until(mark);
    return *this;
  }
  // Moves past the first `mark`, and returns the text before the mark.
  [[gnu::always_inline]] std::string_view Until(std::string_view mark) {
    const char* const start = at_;
    while (ok_ && !Skip(mark)) {
      const size_t next = rest().find(mark[0], 1);
      ok_ = next != std::string_view::npos;
      at_ = ok_ ? at_ + next : start;
    }
    return {start, ok_ ? static_cast<size_t>(at_ - start) - mark.size() : 0};
  }

  [[gnu::always_inline]] std::string_view Word() {
    const char* const start = Blanks().at_;
    while (at_ != end_ && !IsBlank(*at_)) ++at_;
    const std::string_view word(start, at_);
    ok_ &= !word.empty();
    Blanks();
    return word;
  }
  // Hexadecimal after "0x", and otherwise in `base`. In base 10, "12ab" is no number.
  std::optional<uint64_t> Number(int base = 10) {
    const std::string_view text = Blanks().rest();
    const std::string_view field =
        text.substr(0, text.find_first_not_of("0123456789abcdefABCDEFxX"));
    const std::optional<uint64_t> number = ParseNumber(field, base);
    if (number) Expect(field).Blanks();
    return number;
  }
  // The text between `open`, which must come next, and the first `close`.
  std::optional<std::string_view> Enclosed(char open, char close) {
    const std::string_view text = Blanks().rest();
    const size_t end = text.starts_with(open) ? text.find(close, 1) : std::string_view::npos;
    if (end == std::string_view::npos) return std::nullopt;
    at_ += end + 1;
    Blanks();
    return text.substr(1, end - 1);
  }

  // These steps stop at the first byte that is no digit, and fail on more digits than are sure to
  // fit.
  [[gnu::always_inline]] uint64_t Decimal() { return Digits(10, 18); }
  [[gnu::always_inline]] uint64_t Hex() {
    Skip("0x");
    return Digits(16, 16);
  }
  // The number of digits that the latest Decimal() or Hex() took.
  size_t digits() const { return digits_; }

 private:
  static constexpr std::array<uint8_t, 256> kHexValues = [] {
    std::array<uint8_t, 256> values{};
    values.fill(16);
    for (uint8_t value = 0; value < 10; ++value) values['0' + value] = value;
    for (uint8_t value = 10; value < 16; ++value)
      values['a' - 10 + value] = values['A' - 10 + value] = value;
    return values;
  }();

  static bool IsBlank(char character) { return character == ' ' || character == '\t'; }
  size_t left() const { return static_cast<size_t>(end_ - at_); }

  [[gnu::always_inline]] uint64_t Digits(unsigned base, size_t digits_max) {
    const char* const start = at_;
    uint64_t number = 0;
    for (; at_ != end_; ++at_) {
      const auto byte = static_cast<uint8_t>(*at_);
      const unsigned value = base == 10 ? byte - unsigned{'0'} : kHexValues[byte];
      if (value >= base) break;
      number = number * base + value;
    }
    digits_ = static_cast<size_t>(at_ - start);
    ok_ &= digits_ - 1 < digits_max;
    return number;
  }

  const char* at_;
  const char* end_;
  bool ok_ = true;
  size_t digits_ = 0;
};

inline bool Has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::optional<uint64_t> HexAfter(std::string_view text, std::string_view mark) {
  Scanner scanner(text);
  const uint64_t number = scanner.After(mark).Blanks().Hex();
  return scanner.ok() ? std::optional(number) : std::nullopt;
}

inline std::optional<uint64_t> DecimalAfter(std::string_view text, std::string_view mark) {
  Scanner scanner(text);
  const uint64_t number = scanner.After(mark).Blanks().Decimal();
  return scanner.ok() ? std::optional(number) : std::nullopt;
}

// Empty if `mark` is not there.
inline std::string_view WordAfter(std::string_view text, std::string_view mark) {
  Scanner scanner(text);
  const std::string_view word = scanner.After(mark).Word();
  return scanner.ok() ? word : std::string_view();
}

}  // namespace madrigal::internal
