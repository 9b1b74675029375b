// What stands behind an ibv_context and an ibv_comp_channel.
#pragma once

#include "madrigal/ca/protocol/complain.h"
#include "madrigal/tools/dropin/verbs/event_queue.h"

namespace madrigal::verbs {

inline void Complain(const std::string& text) { remote::Complain("libibverbs", text); }

struct CompletionChannel : ibv_comp_channel {
  static CompletionChannel& Of(ibv_comp_channel* channel) {
    return *static_cast<CompletionChannel*>(channel);
  }

  EventQueue events;
};

class Context final : public internal::VerbsListener {
 public:
  static Context& Of(ibv_context* context) {
    return static_cast<Context&>(transport::Adapter::Of(context).listener());
  }

  // On failure null, with the cause in errno.
  static ibv_context* Open(ibv_device* device);

  transport::DaemonAdapter& connection() const { return *connection_; }
  EventQueue& async_events() { return async_events_; }

 private:
  void OnCompletionEvent(ibv_cq& cq) override;
  void OnAsyncEvent(const ibv_async_event& event) override { async_events_.Push(event); }

  EventQueue async_events_;
  std::unique_ptr<transport::DaemonAdapter> connection_;
};

template <typename Object>
transport::Adapter& AdapterOf(Object* object) {
  return transport::Adapter::Of(object->context);
}

// Returns `make()`. Queues can be large, and a C program cannot catch.
template <typename Make>
auto MakeOrRefuse(Make&& make) -> decltype(make()) {
  try {
    return make();
  } catch (const std::bad_alloc&) {
    return transport::Refuse(ENOMEM);
  }
}

// Programs look for the error number in either place.
inline int Fail(int error_number) {
  if (error_number != 0) errno = error_number;
  return error_number;
}

// The calls that libibverbs' inline functions make through a verbs_context.
void SetQueryOperations(verbs_context& operations);
void SetCqOperations(verbs_context& operations);
void SetQpOperations(verbs_context& operations);

}  // namespace madrigal::verbs
