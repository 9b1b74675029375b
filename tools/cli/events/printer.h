// Prints events as they come, one to a line.
#pragma once

#include <atomic>
#include <mutex>

#include "madrigal/ca/subnet_monitor.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

// The loop's callbacks and the main thread both use it, and the watcher's thread may run the loop.
class EventPrinter {
 public:
  EventPrinter(const Invocation& invocation, uint64_t count, std::optional<PortNumber> only_port,
               bool prints_every_trap)
      : invocation_(invocation),
        left_(count),
        only_port_(only_port),
        prints_every_trap_(prints_every_trap) {}

  bool finished() const { return left_ == 0; }
  // Otherwise only those about groups, of which the monitor makes no event.
  bool prints_every_trap() const { return prints_every_trap_; }

  void OnPnpEvent(const PnpEvent& event);
  void OnNotice(const Notice& notice);
  // Traps go unnamed if the SA does not give its nodes.
  void OnNodes(const absl::StatusOr<std::vector<NodeRecord>>& records);
  void OnFabricEvent(const FabricEvent& event);

 private:
  void Print(const std::string& time, const std::string& type, std::string_view text, Json details);

  const Invocation& invocation_;
  std::mutex output_mutex_;
  std::atomic<uint64_t> left_;
  const std::optional<PortNumber> only_port_;
  const bool prints_every_trap_;
  std::map<Lid, std::string> by_lid_;
  std::map<Guid, std::string> by_guid_;  // Of ports.
};

}  // namespace madrigal::cli
