// top's screen, and what its keys do. It does no I/O.
#pragma once

#include "madrigal/tools/cli/top/link_table.h"
#include "madrigal/tools/cli/top/screen.h"

namespace madrigal::cli {

class View {
 public:
  // `origin` says where the readings come from, if that is worth knowing.
  View(LinkTable table, SortKey sorted, std::string origin)
      : table_(std::move(table)), sorted_(sorted), origin_(std::move(origin)) {}

  void Show(absl::StatusOr<LinkReport> readings);
  // Returns false if the key ends the program.
  bool Press(Key key);
  Screen Draw(ScreenSize size, WallTime wall_time);

 private:
  void Type(Key key);
  void Move(Key key);
  void Reselect();
  size_t SelectedPlace() const;
  ScreenLine Title(WallTime wall_time) const;
  std::optional<ScreenLine> Notice(WallTime wall_time) const;
  void AddList(size_t width, size_t height, Screen& screen);
  std::string KeyHelp(size_t width) const;

  LinkTable table_;
  SortKey sorted_;
  const std::string origin_;
  absl::Status failure_;
  std::vector<const LinkRow*> rows_;

  std::string filter_;
  bool is_typing_ = false;
  bool is_paused_ = false;
  std::optional<LinkReport> held_;  // During a pause.
  // Until the user moves, the selection is whichever link is first.
  std::optional<LinkKey> selected_;
  std::optional<LinkKey> opened_;
  size_t first_shown_ = 0;
  size_t page_size_ = 1;
};

}  // namespace madrigal::cli
