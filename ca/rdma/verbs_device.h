// An adapter opened through libibverbs.
#pragma once

#include <infiniband/verbs.h>

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/rdma/library_verbs.h"
#include "madrigal/ca/rdma/verbs_domain.h"

namespace madrigal::internal {

class VerbsDevice final : private VerbsListener {
 public:
  // Null if verbs cannot open it. MADs need only libibumad, so that is no error.
  static std::unique_ptr<VerbsDevice> Open(EventLoop& loop, const std::string& name,
                                           DeviceListener& listener);

  VerbsDevice(EventLoop& loop, DeviceListener& listener) : loop_(loop), listener_(listener) {}

  absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain(PKeysOfPort p_keys);
  // Adds what libibumad does not report: the subnet timeout, the whole GID table and the need for a
  // GRH.
  void Complete(CaAttributes& attributes) const;

 private:
  ibv_context* context() const { return reader_->verbs()->context(); }
  void OnCompletionEvent(ibv_cq& cq) override;
  void OnAsyncEvent(const ibv_async_event& raw) override;
  void CheckPresence();

  EventLoop& loop_;
  DeviceListener& listener_;
  List<VerbsObserver> observers_;
  std::unique_ptr<VerbsEventReader> reader_;
  Task check_presence_{[this] { CheckPresence(); }, Task::Kind::kBackground};
};

}  // namespace madrigal::internal
