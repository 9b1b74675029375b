#include "madrigal/tools/cli/top/terminal.h"

#include <unistd.h>

#include <cstdlib>

#define NCURSES_NOMACROS  // They would take names such as move and erase.
#include <curses.h>

// From term.h, which would also define a macro for each of a terminal's capabilities.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct term;
int setupterm(const char* name, int descriptor, int* error);
term* set_curterm(term* entry);
int del_curterm(term* entry);
}
// NOLINTEND(readability-identifier-naming)

namespace madrigal::cli {
namespace {

constexpr int16_t kWarningPair = 1;
constexpr int16_t kFaultPair = 2;
// How long Esc may wait to be the start of another key's sequence.
constexpr int kEscapeDelayMs = 50;

int AttributesOf(const ScreenLine& line, bool has_colours) {
  using Style = ScreenLine::Style;
  attr_t attributes = line.is_selected || line.style == Style::kHeading ? A_REVERSE : A_NORMAL;
  if (line.style == Style::kTitle || line.style == Style::kFault || line.style == Style::kHeading)
    attributes |= A_BOLD;
  if (has_colours && (line.style == Style::kWarning || line.style == Style::kFault))
    attributes |=
        static_cast<attr_t>(COLOR_PAIR(line.style == Style::kFault ? kFaultPair : kWarningPair));
  return static_cast<int>(attributes);
}

}  // namespace

bool HasScreen() {
  int error = 0;
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0 ||
      setupterm(nullptr, STDOUT_FILENO, &error) != OK)
    return false;
  const bool can_place_cursor = tigetstr("cup") != nullptr;
  del_curterm(set_curterm(nullptr));  // initscr() reads the terminal's entry again.
  return can_place_cursor;
}

Terminal::Terminal() {
  initscr();
  cbreak();
  noecho();
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(kEscapeDelayMs);
  curs_set(0);
  const char* const no_colour = std::getenv("NO_COLOR");
  has_colours_ = has_colors() && (no_colour == nullptr || *no_colour == 0) && start_color() == OK &&
                 use_default_colors() == OK;
  if (!has_colours_) return;
  init_pair(kWarningPair, COLOR_YELLOW, -1);
  init_pair(kFaultPair, COLOR_RED, -1);
}

Terminal::~Terminal() {
  // A terminal with only one screen puts its prompt on the last line.
  move(getmaxy(stdscr) - 1, 0);
  clrtoeol();
  refresh();
  endwin();
}

ScreenSize Terminal::size() const {
  return {static_cast<size_t>(getmaxx(stdscr)), static_cast<size_t>(getmaxy(stdscr))};
}

void Terminal::Draw(const Screen& lines) const {
  erase();
  int row = 0;
  for (const ScreenLine& line : lines) {
    std::string text = line.text;
    text.resize(size().width, ' ');
    attrset(AttributesOf(line, has_colours_));
    mvaddstr(row++, 0, text.c_str());
  }
  refresh();
}

std::optional<Key> Terminal::ReadKey() const {
  const int code = getch();
  switch (code) {
    case ERR:
      return std::nullopt;
    case KEY_UP:
      return Key::kUp;
    case KEY_DOWN:
      return Key::kDown;
    case KEY_PPAGE:
      return Key::kPageUp;
    case KEY_NPAGE:
      return Key::kPageDown;
    case KEY_HOME:
      return Key::kHome;
    case KEY_END:
      return Key::kEnd;
    case KEY_ENTER:
      return Key::kEnter;
    case KEY_BACKSPACE:
    case '\b':
      return Key::kBackspace;
    case '\f':
      clearok(stdscr, true);
      return Key::kOther;
    default:
      return code <= 0x7F ? Key{code} : Key::kOther;
  }
}

}  // namespace madrigal::cli
