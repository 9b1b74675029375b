#include "madrigal/tools/program/standard_streams.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "madrigal/al/trace/trace.h"
#include "madrigal/tools/program/log_queue.h"

namespace madrigal::cli {
namespace {

constexpr size_t kQueuedBytesMax = size_t{4} << 20;

// Never destroyed, since other threads and the trace may write during exit.
LogQueue* error_queue = nullptr;

}  // namespace

// Not /dev/null, which /dev/stdout would open again for writing, and so lose output in silence.
void ReserveStandardDescriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/", O_PATH | O_CLOEXEC);
  }
}

void WriteToStandardError(std::string_view lines) {
  if (error_queue != nullptr) return error_queue->Add(lines);
  std::fwrite(lines.data(), 1, lines.size(), stderr);
}

void QueueStandardError() {
  error_queue = new LogQueue(STDERR_FILENO, kQueuedBytesMax);
  trace::SetOutput(WriteToStandardError);
  std::atexit([] {
    trace::Flush();
    DrainStandardError();
  });
}

void DrainStandardError() {
  if (error_queue != nullptr) error_queue->Drain();
}

uint64_t StandardErrorLinesDropped() {
  return error_queue != nullptr ? error_queue->lines_dropped() : 0;
}

}  // namespace madrigal::cli
