#pragma once

#include "madrigal/mad/sa/internal/shared_registration.h"

namespace madrigal::internal {

// A Device is also one of these if it keeps the adapter's registrations at the SA, counted together
// with those of other processes.
class Registrar {
 public:
  virtual absl::Status Add(PortNumber port, RegistrationUser& user, const SaOptions& options) = 0;
  virtual void Remove(RegistrationUser& user) = 0;

 protected:
  ~Registrar() = default;
};

}  // namespace madrigal::internal
