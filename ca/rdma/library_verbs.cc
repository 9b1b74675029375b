#include "madrigal/ca/rdma/library_verbs.h"

#include <fcntl.h>

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {
namespace {

ibv_context* OpenContext(const std::string& name) {
  int count = 0;
  ibv_device** const list = ibv_get_device_list(&count);
  if (list == nullptr) return nullptr;
  ibv_context* context = nullptr;
  for (ibv_device* device : std::span(list, static_cast<size_t>(count))) {
    if (name == ibv_get_device_name(device)) context = ibv_open_device(device);
  }
  ibv_free_device_list(list);
  return context;
}

}  // namespace

std::shared_ptr<LibraryVerbs> LibraryVerbs::Open(const std::string& name) {
  ibv_context* const context = OpenContext(name);
  if (context == nullptr) return nullptr;
  auto verbs = std::make_shared<LibraryVerbs>(context);
  return verbs->channel_ != nullptr ? verbs : nullptr;
}

LibraryVerbs::~LibraryVerbs() {
  if (channel_ != nullptr) ibv_destroy_comp_channel(channel_);
  ibv_close_device(context_);
}

std::unique_ptr<VerbsEventReader> VerbsEventReader::Open(EventLoop& loop, const std::string& name,
                                                         VerbsListener& listener) {
  TRACE_CALL(kCa);
  const std::shared_ptr<LibraryVerbs> verbs = LibraryVerbs::Open(name);
  if (verbs == nullptr) return nullptr;
  auto reader = std::make_unique<VerbsEventReader>(loop, verbs, listener);
  const auto watch = [&](int descriptor, Task& task) {
    return fcntl(descriptor, F_SETFL, O_NONBLOCK) == 0 && loop.Watch(descriptor, task).ok();
  };
  const bool watches = watch(verbs->context()->async_fd, reader->read_async_events_) &&
                       watch(verbs->channel()->fd, reader->read_completion_events_);
  return watches ? std::move(reader) : nullptr;
}

VerbsEventReader::~VerbsEventReader() {
  loop_.Unwatch(verbs_->context()->async_fd);
  loop_.Unwatch(verbs_->channel()->fd);
}

// A descriptor that has failed stays readable for ever, so it is no longer watched.
void VerbsEventReader::ReadAsyncEvents() {
  TRACE_CALL(kCa);
  ibv_async_event event{};
  while (ibv_get_async_event(verbs_->context(), &event) == 0) {
    listener_.OnAsyncEvent(event);
    ibv_ack_async_event(&event);
  }
  if (errno == EAGAIN || errno == EINTR) return;
  loop_.Unwatch(verbs_->context()->async_fd);
  listener_.OnAsyncEvent({.event_type = IBV_EVENT_DEVICE_FATAL});
}

void VerbsEventReader::ReadCompletionEvents() {
  ibv_cq* cq = nullptr;
  void* unused = nullptr;
  while (ibv_get_cq_event(verbs_->channel(), &cq, &unused) == 0) {
    ibv_ack_cq_events(cq, 1);
    listener_.OnCompletionEvent(*cq);
  }
  if (errno != EAGAIN && errno != EINTR) loop_.Unwatch(verbs_->channel()->fd);
}

}  // namespace madrigal::internal
