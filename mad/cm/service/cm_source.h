#pragma once

#include "madrigal/al/internal/tree.h"
#include "madrigal/mad/cm/provider/cm.h"

namespace madrigal::internal {

// A Device is also one of these if its host has a connection manager.
class CmSource {
 public:
  // The provider may wait. The result must not outlive the device or the listener.
  virtual absl::StatusOr<std::unique_ptr<Cm>> OpenCm(CmListener& listener) = 0;

 protected:
  ~CmSource() = default;
};

inline absl::StatusOr<std::unique_ptr<Cm>> OpenCmOf(const CaObject& ca, CmListener& listener) {
  auto* const source = dynamic_cast<CmSource*>(&ca.device().innermost());
  if (source == nullptr) return absl::UnimplementedError("this fabric carries only MADs");
  return source->OpenCm(listener);
}

}  // namespace madrigal::internal
