// Puts records that were stored by CPU buffer back in the order of their sequence numbers.
#pragma once

#include <deque>
#include <functional>
#include <queue>

#include <absl/container/flat_hash_map.h>

#include "madrigal/tools/replay/readers/al_line.h"

namespace madrigal::replay {

class Sequencer {
 public:
  using Take = std::function<void(const AlLine& line, const Position& position)>;

  // A record that is still missing when this many wait for it is given up on.
  static constexpr size_t kWaitingMax = 200'000;
  static constexpr size_t kWaitingBytesMax = size_t{48} << 20;

  explicit Sequencer(Take take) : take_(std::move(take)) {}

  // Passes on this record, if it is due, and all that were waiting for it.
  void Offer(const AlLine& line, const Position& position);
  void TakeAll();

 private:
  // Most records of such a trace wait, so their places are used again.
  struct Waiting {
    AlLine line;
    Position position;
    std::string texts;  // What the line's views point into.
  };

  bool WasGivenUpOn(uint64_t sequence) const;
  bool Keep(const AlLine& line, const Position& position);
  bool TakeNext();
  void SkipToFirst();
  void SortArrivals();

  const Take take_;
  uint64_t next_ = 1;
  std::deque<Waiting> places_;
  size_t places_used_ = 0;
  std::vector<Waiting*> free_places_;  // Among those.
  absl::flat_hash_map<uint64_t, Waiting*> waiting_;
  size_t waiting_bytes_ = 0;
  // Only a gap needs the numbers in order. Both may still hold some that have been taken.
  std::vector<uint64_t> arrivals_;
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> sorted_arrivals_;
  // The latest, each from its first to past its last.
  std::deque<std::pair<uint64_t, uint64_t>> gaps_;
};

}  // namespace madrigal::replay
