// Cables that count errors quickly.
#pragma once

#include "madrigal/smi/subnet/events/changes.h"
#include "madrigal/smi/subnet/events/episodes.h"

namespace madrigal::internal {

class ErrorBursts {
 public:
  explicit ErrorBursts(Episodes& episodes) : episodes_(episodes) {}

  // Returns whether there is now a burst to tell of.
  bool NoteErrors(PortKey near_end, const LinkErrors& errors, Instant now);
  // The port's own threshold was passed, which makes a burst of however few errors.
  void NoteTrap(PortKey near_end, const TimeSpan& time);

  void Add(const Changes& changes, Instant now, std::vector<SubnetEvent>& events);

 private:
  struct Burst {
    bool is_due() const;

    TimeSpan time;
    LinkErrors errors{};
    bool has_trap = false;
  };

  Episodes& episodes_;
  std::map<PortKey, Burst> bursts_;
};

}  // namespace madrigal::internal
