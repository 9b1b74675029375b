// An adapter opened through libibverbs.
#pragma once

#include <infiniband/verbs.h>

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/rdma/verbs_domain.h"

namespace madrigal::internal {

class VerbsDevice {
 public:
  // Null if verbs cannot open it. MADs need only libibumad, so that is no error.
  static std::unique_ptr<VerbsDevice> Open(EventLoop& loop, const std::string& name,
                                           DeviceListener& listener);

  VerbsDevice(EventLoop& loop, std::shared_ptr<ibv_context> context, DeviceListener& listener)
      : loop_(loop), context_(std::move(context)), listener_(listener) {}
  ~VerbsDevice();

  absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain(PKeysOfPort p_keys);
  // Adds what libibumad does not report: the subnet timeout, the whole GID table and the need for a
  // GRH.
  void Complete(CaAttributes& attributes) const;

 private:
  void ReadEvents();
  void CheckPresence();

  EventLoop& loop_;
  const std::shared_ptr<ibv_context> context_;
  DeviceListener& listener_;
  List<VerbsObserver> observers_;
  Task read_events_{[this] { ReadEvents(); }};
  Task check_presence_{[this] { CheckPresence(); }, Task::Kind::kBackground};
};

}  // namespace madrigal::internal
