// A connection for asking about the daemon and steering it. Any thread may use it.
#pragma once

#include "madrigal/al/internal/access.h"
#include "madrigal/ca/remote/daemon_link.h"

namespace madrigal::remote {

class DaemonControl : public internal::SimulationTarget {
 public:
  static absl::StatusOr<std::shared_ptr<DaemonControl>> Connect(const Loop& loop,
                                                                const std::string& socket);
  explicit DaemonControl(const Loop& loop) : loop_(loop) {}
  ~DaemonControl() override;

  bool serves_embedded_fabric() const { return embedded_; }
  uint32_t made_up() const { return made_up_; }
  // At the first greeting.
  bool HasAgreedOn(Feature feature) const { return Includes(features_, feature); }

  template <typename Request>
  absl::StatusOr<typename Request::Answer> Call(const Request& request) {
    if (event_loop().forked()) return internal::EventLoop::ForkedError();
    const internal::EventLoop::Guard guard(event_loop());
    return link_->Call(request);
  }

  absl::Status Apply(const internal::FabricChange& change) override;
  absl::StatusOr<SimFaults> QueryFaults() override;

 private:
  internal::EventLoop& event_loop() const { return internal::HandleAccess::LoopOf(loop_); }

  const Loop loop_;
  std::unique_ptr<DaemonLink> link_;
  bool embedded_ = false;
  uint32_t made_up_ = 0;
  uint64_t features_ = 0;
};

}  // namespace madrigal::remote
