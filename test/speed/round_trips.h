// Keeps a number of NodeInfo requests in flight, through the public API.
#pragma once

#include "madrigal/ca/fabric.h"

namespace madrigal::testing_support {

class RoundTrips {
 public:
  RoundTrips(const std::string& fabric, size_t in_flight)
      : fabric_(Fabric::Open(fabric, {.real_time = true}).value()),
        port_(fabric_.OpenPort().value()),
        smp_(port_
                 .OpenSmpClient({.send = {.timeout = std::chrono::seconds(10)},
                                 .in_flight_max = in_flight,
                                 .in_flight_per_target_max = 0})
                 .value()),
        in_flight_(in_flight) {}

  // Throws unless the neighbouring switch answers each.
  void Run(size_t count) {
    unsent_ = unanswered_ = count;
    for (size_t started = 0; started < in_flight_ && unsent_ > 0; ++started) Send();
    fabric_.loop().RunUntil([this] { return unanswered_ == 0 || failed_; }).IgnoreError();
    if (failed_) throw std::runtime_error("a request failed");
  }

 private:
  void Send() {
    --unsent_;
    const auto take = [this](const absl::StatusOr<NodeInfo>& info) {
      failed_ = failed_ || !info.ok() || info->Get(NodeInfo::kNodeType) != NodeType::kSwitch;
      --unanswered_;
      if (unsent_ > 0) Send();
    };
    if (!smp_.Get<NodeInfo>(route_, 0, take).ok()) failed_ = true;
  }

  size_t unsent_ = 0;
  size_t unanswered_ = 0;
  bool failed_ = false;
  const Route route_ = Route::Directed({1});
  const Fabric fabric_;
  const Port port_;
  const SmpClient smp_;
  const size_t in_flight_;
};

}  // namespace madrigal::testing_support
