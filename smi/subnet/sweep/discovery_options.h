// How Port::Discover() goes about it.
#pragma once

#include <functional>

#include "madrigal/mad/mad_service.h"
#include "madrigal/smi/m_keys.h"

namespace madrigal {

struct DiscoveryOptions {
  MKeys m_keys;
  SendOptions send;
  // The most SMPs in flight, not counting overdue ones. Fewer are used while some get lost.
  size_t in_flight_max = 32;
  // Runs on the loop, ten times a second. Both numbers count requests, and grow as nodes are found.
  std::function<void(uint64_t answered, uint64_t asked)> on_progress;
};

}  // namespace madrigal
