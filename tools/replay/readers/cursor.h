// Takes a record apart from the left. It is quick, since it meets every byte of a log.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace madrigal::replay {

// After any step has failed, ok() is false and what later steps give means nothing.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

  bool Skip(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }
  Cursor& Expect(std::string_view prefix) {
    ok_ &= Skip(prefix);
    return *this;
  }
  Cursor& Blanks() {
    while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t')) rest_.remove_prefix(1);
    return *this;
  }
  // Moves past the first `mark`.
  Cursor& After(std::string_view mark) {
    Until(mark);
    return *this;
  }
  // What comes before the first `mark`, which is passed too.
  std::string_view Until(std::string_view mark) {
    const size_t at = rest_.find(mark);
    ok_ &= at != std::string_view::npos;
    return Take(ok_ ? at : 0, ok_ ? mark.size() : 0);
  }
  std::string_view Word() {
    size_t size = 0;
    while (size < rest_.size() && rest_[size] != ' ' && rest_[size] != '\t') ++size;
    ok_ &= size > 0;
    return Take(size, 0);
  }

  // Digits past those that fit are an error.
  uint64_t Decimal() { return Digits(10, 18); }
  uint64_t Hex() {
    Skip("0x");
    return Digits(16, 16);
  }
  // The number of digits that the last number had.
  size_t digits() const { return digits_; }

 private:
  static unsigned ValueOf(char digit) {
    const auto lower = static_cast<unsigned>(digit | 0x20);
    return digit >= '0' && digit <= '9'   ? static_cast<unsigned>(digit - '0')
           : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10
                                          : 16;
  }

  uint64_t Digits(unsigned base, size_t digits_max) {
    uint64_t number = 0;
    size_t size = 0;
    for (; size < rest_.size() && ValueOf(rest_[size]) < base; ++size)
      number = number * base + ValueOf(rest_[size]);
    ok_ &= size > 0 && size <= digits_max;
    digits_ = Take(size, 0).size();
    return number;
  }

  std::string_view Take(size_t size, size_t passed) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size + passed);
    return taken;
  }

  std::string_view rest_;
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
