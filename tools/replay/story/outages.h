// The times that each cable or node was out, from all the logs that saw it.
#pragma once

#include "madrigal/tools/replay/story/directory.h"

namespace madrigal::replay {

struct Outage {
  struct Span {
    const Incident* down;
    const Incident* up = nullptr;
  };

  bool is_back() const { return !spans.empty() && spans.back().up != nullptr; }

  End end;  // The cable's near end, or else the port or the node that a log names.
  std::optional<End> far;
  // Whether the link itself was seen to go down. A node can leave for other reasons.
  bool is_link = false;
  const Incident* departure = nullptr;  // The first that says that the node has left.
  const Incident* silence = nullptr;    // The first that says that it hangs, with its link up.
  uint64_t count = 0;                   // Of the log that saw the most.
  std::vector<Span> spans;
  std::vector<const Incident*> witnesses;
};

class Outages {
 public:
  // `incidents` are in the order of time.
  Outages(const Directory& directory, std::span<const Incident* const> incidents);

  // In the order in which they were first seen. One that only came up has no span.
  const std::deque<Outage>& all() const { return all_; }
  // Those of the end's cable, and of its node.
  std::vector<const Outage*> At(End end) const;
  // How many nodes a manager removed only since its own port had gone down.
  uint64_t LostWith(const Incident& port_down) const;

 private:
  bool IsLostWithManagersPort(const Incident& incident);
  void Take(const Incident& incident);
  void TakeAltered(const Incident& incident);
  Outage& OutageFor(const Incident& incident);
  void NoteReportedLink(Outage& outage, const Incident& departure) const;

  const Directory& directory_;
  std::deque<Outage> all_;
  absl::flat_hash_map<End, Outage*> by_end_;
  std::map<NodeId, const Incident*> latest_report_by_switch_;
  std::map<uint32_t, const Incident*> latest_port_down_by_source_;
  absl::flat_hash_map<const Incident*, uint64_t> lost_by_port_down_;
};

}  // namespace madrigal::replay
