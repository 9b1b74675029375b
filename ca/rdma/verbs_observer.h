// Hears of an adapter's asynchronous events, and of the completion events of each CQ that has it as
// its user context.
#pragma once

#include <infiniband/verbs.h>

#include "madrigal/al/base/list.h"

namespace madrigal::internal {

class VerbsObserver : public ListNode<VerbsObserver> {
 public:
  // The event is not yet acknowledged, so destroying its QP or CQ here would wait for ever.
  virtual void OnVerbsEvent(const ibv_async_event& event) = 0;
  virtual void OnCompletionEvent() = 0;

 protected:
  ~VerbsObserver() = default;
};

}  // namespace madrigal::internal
