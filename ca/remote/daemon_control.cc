#include "madrigal/ca/remote/daemon_control.h"

namespace madrigal::remote {

using internal::EventLoop;

absl::StatusOr<std::shared_ptr<DaemonControl>> DaemonControl::Connect(const Loop& loop,
                                                                      const std::string& socket) {
  auto control = std::make_shared<DaemonControl>(loop);
  if (control->event_loop().forked()) return EventLoop::ForkedError();
  const EventLoop::Guard guard(control->event_loop());
  ASSIGN_OR_RETURN(control->link_, DaemonLink::Connect(control->event_loop(), socket, ""));
  control->embedded_ = control->link_->welcome().embedded;
  control->made_up_ = control->link_->welcome().made_up;
  control->features_ = control->link_->welcome().features;
  return control;
}

DaemonControl::~DaemonControl() {
  if (event_loop().forked()) {
    std::ignore = link_.release();  // The parent's to close.
    return;
  }
  const EventLoop::Guard guard(event_loop());
  link_.reset();
}

absl::Status DaemonControl::Apply(const internal::FabricChange& change) {
  return Call(internal::ToMessage(change)).status();
}

absl::StatusOr<SimFaults> DaemonControl::QueryFaults() {
  ASSIGN_OR_RETURN(const v1::SimFaults faults, Call(remote::QueryFaults()));
  return internal::FromV1(faults);
}

}  // namespace madrigal::remote
