// The traps that say more than a sweep can find.
#pragma once

#include "madrigal/mad/wire/notice.h"
#include "madrigal/smi/subnet/events/error_bursts.h"

namespace madrigal::internal {

// Whether the trap says that the subnet's map is out of date.
bool CallsForDiscovery(const Notice& notice);

class TrapEvents {
 public:
  TrapEvents(Episodes& episodes, ErrorBursts& bursts) : episodes_(episodes), bursts_(bursts) {}

  bool empty() const { return waiting_.empty(); }
  void Note(const Notice& notice, Instant now);
  // `swept` is when the last discovery began. A later change of a link waits for the next call.
  void Add(const Changes& changes, Instant swept, Instant now, std::vector<SubnetEvent>& events);

 private:
  struct Source {
    Trap trap{};
    bool is_generic = true;
    Lid issuer{};
    PortNumber port = 0;

    auto operator<=>(const Source&) const = default;
  };
  struct Tally {
    TimeSpan time;
    uint64_t count = 0;
  };

  void AddOne(const Source& source, const Tally& tally, const PortStatus* issuer,
              const Changes& changes, Instant now, std::vector<SubnetEvent>& events);

  Episodes& episodes_;
  ErrorBursts& bursts_;
  std::map<Source, Tally> waiting_;
  std::map<Guid, Instant> changed_;  // The nodes at which a link was lately seen to change.
};

}  // namespace madrigal::internal
