// Takes a record apart from the left. It is quick, since it meets every byte of a log: all of it is
// inlined, so that its marks are constants and its state stays in registers.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace madrigal::replay {

// After any step has failed, ok() is false and what later steps give means nothing.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return {at_, left()}; }

  [[gnu::always_inline]] bool Skip(std::string_view prefix) {
    const bool found = prefix.empty() || (left() >= prefix.size() &&
                                          std::memcmp(at_, prefix.data(), prefix.size()) == 0);
    if (found) at_ += prefix.size();
    return found;
  }
  [[gnu::always_inline]] Cursor& Expect(std::string_view prefix) {
    ok_ &= Skip(prefix);
    return *this;
  }
  [[gnu::always_inline]] Cursor& Blanks() {
    while (at_ != end_ && IsBlank(*at_)) ++at_;
    return *this;
  }
  // Moves past the first `mark`.
  [[gnu::always_inline]] Cursor& After(std::string_view mark) {
    Until(mark);
    return *this;
  }
  // What comes before the first `mark`, which is passed too.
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
    const char* const start = at_;
    while (at_ != end_ && !IsBlank(*at_)) ++at_;
    ok_ &= at_ != start;
    return {start, static_cast<size_t>(at_ - start)};
  }

  // Digits past those that fit are an error.
  [[gnu::always_inline]] uint64_t Decimal() { return Digits(10, 18); }
  [[gnu::always_inline]] uint64_t Hex() {
    Skip("0x");
    return Digits(16, 16);
  }
  // The number of digits that the last number had.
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
  Cursor cursor(text);
  const uint64_t number = cursor.After(mark).Blanks().Hex();
  return cursor.ok() ? std::optional(number) : std::nullopt;
}

inline std::optional<uint64_t> DecimalAfter(std::string_view text, std::string_view mark) {
  Cursor cursor(text);
  const uint64_t number = cursor.After(mark).Blanks().Decimal();
  return cursor.ok() ? std::optional(number) : std::nullopt;
}

// Empty if `mark` is not there.
inline std::string_view WordAfter(std::string_view text, std::string_view mark) {
  Cursor cursor(text);
  const std::string_view word = cursor.After(mark).Blanks().Word();
  return cursor.ok() ? word : std::string_view();
}

}  // namespace madrigal::replay
