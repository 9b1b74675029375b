// Puts records that were stored by CPU buffer back in the order of their sequence numbers.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "madrigal/tools/replay/model/record.h"

namespace madrigal::replay {

class Sequencer {
 public:
  using Take = std::function<void(std::string_view piece, const Position& position)>;

  // A record that is still missing when this many wait for it is given up on.
  static constexpr size_t kWaitingMax = 200'000;
  static constexpr size_t kWaitingBytesMax = size_t{48} << 20;

  explicit Sequencer(Take take) : take_(std::move(take)) {}

  // Returns true if the record is due now, and so is the caller's to take. Otherwise it is kept.
  // Either way, call TakeWhatIsDue() next.
  bool Offer(uint64_t sequence, std::string_view piece, const Position& position);
  void TakeWhatIsDue();
  void TakeAll();

 private:
  struct Waiting {
    std::string piece;
    Position position;
  };

  bool WasGivenUpOn(uint64_t sequence) const;
  void TakeFirst();

  const Take take_;
  uint64_t next_ = 1;
  std::map<uint64_t, Waiting> waiting_;
  size_t waiting_bytes_ = 0;
  std::deque<std::pair<uint64_t, uint64_t>>
      gaps_;  // The latest, each from its first to past its last.
};

}  // namespace madrigal::replay
