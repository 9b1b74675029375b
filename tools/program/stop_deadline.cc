#include "madrigal/tools/program/stop_deadline.h"

#include <poll.h>

#include <functional>
#include <future>
#include <thread>

#include "madrigal/al/trace/trace.h"
#include "madrigal/tools/program/run.h"
#include "madrigal/tools/program/standard_streams.h"

namespace madrigal::cli {
namespace {

constexpr std::chrono::seconds kLastStepTime(1);

// A last step may wait for the very output that holds the program up. Returns whether it has ended.
bool TryLastStep(std::function<void()> step) {
  std::packaged_task<void()> task(std::move(step));
  const std::future<void> ended = task.get_future();
  std::thread(std::move(task)).detach();
  return ended.wait_for(kLastStepTime) == std::future_status::ready;
}

[[noreturn]] void ExitNow(const std::string& who, std::chrono::seconds grace) {
  const absl::Status recorded =
      TryLastStep([] { StopTraceOnce().IgnoreError(); })
          ? StopTraceOnce()
          : absl::DeadlineExceededError("the trace is incomplete, since its end was not taken");
  TryLastStep([&] {
    WriteToStandardError(fmt::format(
        "{}: warning: it could not end in good order within {} s of the signal; what it "
        "has registered may be left at the SA\n",
        who, grace.count()));
    if (!recorded.ok()) Fail(who, recorded, 1);
    DrainStandardError();
  });
  _exit(recorded.ok() ? 0 : 1);
}

}  // namespace

absl::Status StopTraceOnce() {
  static const absl::Status* const recorded = new absl::Status(trace::StopRecording());
  return *recorded;
}

void EnforceStop(const Invocation& invocation, Signals& signals, const std::vector<int>& stops,
                 std::chrono::seconds grace) {
  StartThreadWithoutSignals([who = invocation.who(), pending = signals.KeepPending(stops), grace] {
    pollfd watched{pending.get(), POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, -1)) != 1) return;
    std::this_thread::sleep_for(grace);
    ExitNow(who, grace);
  });
}

}  // namespace madrigal::cli
