// An adapter opened through libibverbs.
#pragma once

#include <infiniband/verbs.h>

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/internal/provider.h"

namespace madrigal::internal {

class VerbsDevice {
 public:
  // Null if verbs cannot open it. MADs need only libibumad, so that is no error.
  static std::unique_ptr<VerbsDevice> Open(EventLoop& loop, const std::string& name,
                                           DeviceListener& listener);

  VerbsDevice(EventLoop& loop, ibv_context* context, DeviceListener& listener)
      : loop_(loop), context_(context), listener_(listener) {}
  ~VerbsDevice();

  // Adds what libibumad does not report: the subnet timeout and the whole GID table.
  void Complete(CaAttributes& attributes) const;

 private:
  void ReadEvents();

  EventLoop& loop_;
  ibv_context* const context_;
  DeviceListener& listener_;
  Task read_events_{[this] { ReadEvents(); }};
};

}  // namespace madrigal::internal
