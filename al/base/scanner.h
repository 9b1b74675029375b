// Takes a line of text apart from the left, skipping blanks.
#pragma once

#include "madrigal/al/base/text.h"

namespace madrigal::internal {

// A method that finds nothing of its kind consumes nothing.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(Trim(text)) {}

  std::string_view rest() const { return rest_; }

  bool Skip(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    Take(prefix.size());
    return true;
  }

  std::string_view Word() { return Take(rest_.find_first_of(" \t")); }

  std::optional<uint64_t> Number(int base = 10) {
    const size_t length = rest_.find_first_not_of("0123456789abcdefABCDEFxX");
    const std::optional<uint64_t> number = ParseNumber(rest_.substr(0, length), base);
    if (number) Take(length);
    return number;
  }

  // The text between `open`, which must come next, and the first `close`.
  std::optional<std::string_view> Enclosed(char open, char close) {
    if (!rest_.starts_with(open)) return std::nullopt;
    const size_t end = rest_.find(close, 1);
    if (end == std::string_view::npos) return std::nullopt;
    return Take(end + 1).substr(1, end - 1);
  }

 private:
  std::string_view Take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = Trim(rest_.substr(taken.size()));
    return taken;
  }

  std::string_view rest_;
};

}  // namespace madrigal::internal
