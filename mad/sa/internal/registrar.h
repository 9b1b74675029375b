#pragma once

#include "madrigal/mad/sa/internal/standing.h"

namespace madrigal::internal {

// A Device that is also this keeps its ports' registrations at the SA on the AL's behalf, counted
// together with those of other processes.
class Registrar {
 public:
  virtual absl::Status Add(PortNumber port, StandingUser& user, const SaOptions& options) = 0;
  virtual void Remove(StandingUser& user) = 0;

 protected:
  ~Registrar() = default;
};

}  // namespace madrigal::internal
