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

LogQueue* error_queue = nullptr;

bool IsClosed(int descriptor) { return fcntl(descriptor, F_GETFD) < 0; }

}  // namespace

// Each is opened the wrong way round. /dev/stdout can open it again, and /dev/null would then lose
// the output in silence.
void ReserveStandardDescriptors() {
  if (IsClosed(STDIN_FILENO)) open("/dev/null", O_WRONLY);
  if (IsClosed(STDOUT_FILENO)) open("/dev/full", O_RDONLY);
  if (IsClosed(STDERR_FILENO)) open("/dev/full", O_RDONLY);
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
