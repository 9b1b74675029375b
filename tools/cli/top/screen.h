// What passes between top's view and the terminal.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace madrigal::cli {

struct ScreenSize {
  size_t width = 0;
  size_t height = 0;
};

struct ScreenLine {
  enum class Style : uint8_t { kPlain, kTitle, kHeading, kWarning, kFault };

  std::string text{};  // Printable ASCII. What does not fit is not shown.
  Style style = Style::kPlain;
  bool is_selected = false;
};

using Screen = std::vector<ScreenLine>;

// A printable character stands for itself.
enum class Key : int {
  kEnter = '\n',
  kEscape = 0x1B,
  kBackspace = 0x7F,
  kUp = 0x100,
  kDown,
  kPageUp,
  kPageDown,
  kHome,
  kEnd,
  kOther,
};

}  // namespace madrigal::cli
