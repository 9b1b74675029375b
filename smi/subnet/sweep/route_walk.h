// Follows a route through the fabric a hop at a time, by directed route, which works whatever the
// forwarding tables say.
#pragma once

#include <fmt/format.h>

#include "madrigal/smi/smp_client.h"
#include "madrigal/smi/subnet/routes.h"

namespace madrigal::internal {

// The calls block. An error says in words where and why the route ends.
class RouteWalk {
 public:
  explicit RouteWalk(SmpClient smp) : smp_(std::move(smp)) {}

  // From the local port.
  absl::Status Follow(const Route& route);
  // Onward from the last stop, as a packet from there would go.
  absl::Status FollowLid(Lid lid);

  // All so far, even after an error.
  const std::vector<RouteStop>& stops() const { return stops_; }
  // Of the last stop.
  const std::vector<PortNumber>& path() const { return path_; }
  std::string name() const;
  // Names the first link so far that is up but not Active, and so passes only SMPs.
  const std::optional<std::string>& inactive_link() const { return inactive_link_; }

  // Whether the last error names a fault that was seen, and not silence or a failure on this side.
  bool saw_fault() const { return saw_fault_; }

 private:
  template <typename... Values>
  absl::Status RouteFault(fmt::format_string<Values...> format, Values&&... values);
  Route here() const { return Route::Directed(path_); }
  absl::Status Arrive(PortNumber left_by);
  absl::Status Leave(PortNumber port);
  absl::Status LeaveAdapter();
  absl::StatusOr<PortNumber> OutputPortFor(Lid lid);

  const SmpClient smp_;
  std::vector<PortNumber> path_;
  std::vector<RouteStop> stops_;
  std::optional<std::string> inactive_link_;
  bool saw_fault_ = false;
};

}  // namespace madrigal::internal
