#include "madrigal/tools/program/stop_deadline.h"

#include <poll.h>

#include <atomic>
#include <future>
#include <thread>

#include "madrigal/al/trace/trace.h"
#include "madrigal/tools/program/run.h"
#include "madrigal/tools/program/standard_streams.h"

namespace madrigal::cli {
namespace {

constexpr std::chrono::seconds kLastWordsTime(1);

// Closing the trace and warning may wait for the very output that holds the program up, so they get
// a thread and a time of their own.
[[noreturn]] void ExitNow(const std::string& who, bool has_trace, std::chrono::seconds grace) {
  std::atomic<bool> trace_is_whole = !has_trace;
  std::promise<void> said;
  const std::future<void> all_said = said.get_future();
  std::thread([&] {
    const absl::Status recorded = StopTraceOnce();
    trace_is_whole = recorded.ok();
    WriteToStandardError(fmt::format(
        "{}: warning: it could not end in good order within {} s of the signal; what it "
        "has registered may be left at the SA\n",
        who, grace.count()));
    if (!recorded.ok()) Fail(who, recorded, 1);
    DrainStandardError();
    said.set_value();
  }).detach();
  all_said.wait_for(kLastWordsTime);
  _exit(trace_is_whole ? 0 : 1);
}

}  // namespace

absl::Status StopTraceOnce() {
  static const absl::Status* const recorded = new absl::Status(trace::StopRecording());
  return *recorded;
}

void EnforceStop(const Invocation& invocation, Signals& signals, const std::vector<int>& stops,
                 std::chrono::seconds grace) {
  StartThreadWithoutSignals([who = invocation.who(), has_trace = invocation.arguments().Has("trace"), pending = signals.KeepPending(stops), grace] {
    pollfd watched{pending.get(), POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, -1)) != 1) return;
    std::this_thread::sleep_for(grace);
    ExitNow(who, has_trace, grace);
  });
}

}  // namespace madrigal::cli
