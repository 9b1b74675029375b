#include "madrigal/tools/program/stop_deadline.h"

#include <poll.h>

#include <thread>

#include "madrigal/al/trace/internal/failure.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/tools/program/run.h"
#include "madrigal/tools/program/standard_streams.h"

namespace madrigal::cli {
namespace {

constexpr std::chrono::milliseconds kLastWordsTime(250);

// It may wait for the very output that holds the program up.
[[noreturn]] void SayLastWordsAndExit(const std::string& who, std::chrono::seconds grace) {
  const absl::Status recorded = trace::StopRecording();
  WriteToStandardError(
      fmt::format("{}: warning: it could not end in good order within {} s of the signal; what it "
                  "has registered may be left at the SA\n",
                  who, grace.count()));
  const int status = recorded.ok() ? 0 : Fail(who, recorded, 1);
  DrainStandardError();
  _exit(status);
}

}  // namespace

void EnforceStop(const Invocation& invocation, Signals& signals, const std::vector<int>& stops,
                 std::chrono::seconds grace) {
  StartThreadWithoutSignals([who = invocation.who(), pending = signals.KeepPending(stops), grace] {
    pollfd watched{pending.get(), POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, -1)) != 1) return;
    std::this_thread::sleep_for(grace);
    const int status = trace::RecordingFailure().ok() ? 0 : 1;
    std::thread(SayLastWordsAndExit, who, grace).detach();
    std::this_thread::sleep_for(kLastWordsTime);
    _exit(status);
  });
}

}  // namespace madrigal::cli
