#include "madrigal/tools/cli/top/live.h"

#include <poll.h>

#include "madrigal/al/base/status.h"
#include "madrigal/tools/cli/top/terminal.h"
#include "madrigal/tools/program/stop_deadline.h"
#include "madrigal/tools/program/utc.h"

namespace madrigal::cli {
namespace {

constexpr std::chrono::seconds kTopStopGrace(2);
constexpr int kRedrawIntervalMs = 100;

std::vector<int> StopSignals() { return {SIGINT, SIGTERM, SIGHUP, SIGQUIT}; }

// ncurses handles these, which is safe only on the thread that draws.
void MaskScreenSignals(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGWINCH);
  sigaddset(&signals, SIGTSTP);
  pthread_sigmask(how, &signals, nullptr);
}

// Returns false if a signal has come, or the terminal has gone.
bool AwaitInput(int stops) {
  std::array watched{pollfd{stops, POLLIN, 0}, pollfd{STDIN_FILENO, POLLIN, 0}};
  poll(watched.data(), watched.size(), kRedrawIntervalMs);
  return watched[0].revents == 0 && (watched[1].revents & ~POLLIN) == 0;
}

absl::Status RunOnTerminal(View& view, Feed& feed, int stops) {
  const Terminal terminal;
  bool has_shown_links = false;
  do {
    if (std::optional<absl::StatusOr<LinkReport>> readings = feed.Take()) {
      if (!has_shown_links) RETURN_IF_ERROR(readings->status());
      has_shown_links = has_shown_links || !(*readings)->links.empty();
      view.Show(*std::move(readings));
    }
    while (const std::optional<Key> key = terminal.ReadKey()) {
      if (!view.Press(*key)) return absl::OkStatus();
    }
    terminal.Draw(view.Draw(terminal.size(), std::chrono::system_clock::now()));
  } while (AwaitInput(stops));
  return absl::OkStatus();
}

}  // namespace

LiveScreen::LiveScreen(const Invocation& invocation)
    : signals_(StopSignals()), stops_(signals_.KeepPending(StopSignals())) {
  MaskScreenSignals(SIG_BLOCK);
  EnforceStop(invocation, signals_, StopSignals(), kTopStopGrace);
}

absl::Status LiveScreen::Run(View view, Feed& feed) const {
  MaskScreenSignals(SIG_UNBLOCK);
  RETURN_IF_ERROR(RunOnTerminal(view, feed, stops_.get()));
  // The feed may be waiting for a daemon that has stopped, so the deadline of a signal applies.
  kill(getpid(), SIGTERM);
  return absl::OkStatus();
}

}  // namespace madrigal::cli
