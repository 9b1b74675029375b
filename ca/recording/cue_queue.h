// Plays the cues of the tries that have been sent, in the order in which they were recorded.
//
// What a program sends next can depend on which response comes first, so the order counts for more
// than the times. A cue waits for its own time, for all earlier cues, and for the tasks that those
// have caused.
#pragma once

#include <map>
#include <set>

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/ca/recording/recording.h"

namespace madrigal::recording {

class CuePlayer {
 public:
  // `tid_low` is that of the request which the cue now belongs to.
  virtual void Play(const Cue& cue, std::optional<internal::TidLow> tid_low) = 0;

 protected:
  ~CuePlayer() = default;
};

class CueQueue {
 public:
  struct Entry {
    CuePlayer* player = nullptr;
    const Cue* cue = nullptr;
    std::optional<internal::TidLow> tid_low;
    Instant due;
  };

  explicit CueQueue(internal::EventLoop& loop) : loop_(loop) {}

  internal::EventLoop& loop() const { return loop_; }

  // Cues that are not `in_order` come after all that are, by their times.
  void Add(const Entry& entry, bool in_order);
  void Remove(const CuePlayer& player, internal::TidLow tid_low);
  void RemoveAll(const CuePlayer& player);

 private:
  // The recorded order, the time, and the order of Add().
  using Place = std::tuple<uint64_t, Instant, uint64_t>;
  using Request = std::pair<const CuePlayer*, std::optional<internal::TidLow>>;

  void ScheduleFirst();
  void PlayFirst();

  internal::EventLoop& loop_;
  std::map<Place, Entry> entries_;
  std::set<std::pair<Request, Place>> by_request_;
  uint64_t added_count_ = 0;
  internal::Task play_first_{[this] { PlayFirst(); }};
};

}  // namespace madrigal::recording
