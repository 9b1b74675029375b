#include "madrigal/ca/transport/daemon/open_adapter.h"

#include <pthread.h>
#include <unistd.h>

namespace madrigal::transport {
namespace {

struct Registry {
  std::mutex mutex;
  internal::List<OpenAdapter> adapters;
};

// It is never destroyed, since a program's own static objects may close adapters.
Registry& TheRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

}  // namespace

OpenAdapter::OpenAdapter(Adapter& adapter, int socket) : adapter_(adapter), socket_(socket) {
  [[maybe_unused]] static const int hooked =
      pthread_atfork([] { TheRegistry().mutex.lock(); }, [] { TheRegistry().mutex.unlock(); },
                     OnForked) +
      std::atexit(OnExit);
  const std::scoped_lock lock(TheRegistry().mutex);
  TheRegistry().adapters.PushBack(*this);
}

OpenAdapter::~OpenAdapter() {
  const std::scoped_lock lock(TheRegistry().mutex);
  Unlink();
}

void OpenAdapter::OnForked() {
  while (!TheRegistry().adapters.empty()) close(TheRegistry().adapters.PopFront().socket_);
  TheRegistry().mutex.unlock();
}

void OpenAdapter::OnExit() {
  const std::scoped_lock lock(TheRegistry().mutex);
  for (const OpenAdapter& open : TheRegistry().adapters) open.adapter_.FinishBatch();
}

}  // namespace madrigal::transport
