// The whole of a terminal, through ncurses.
#pragma once

#include <optional>

#include "madrigal/tools/cli/top/screen.h"

namespace madrigal::cli {

// Whether standard input and output are a terminal that can place its cursor.
bool HasScreen();

// A process has one at most, and only if it has a screen.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  // Leaves the terminal as it was.
  ~Terminal();

  ScreenSize size() const;
  void Draw(const Screen& lines) const;
  // Does not wait.
  std::optional<Key> ReadKey() const;

 private:
  bool has_colours_ = false;
};

}  // namespace madrigal::cli
