#include "madrigal/test/interop/ibsim.h"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <random>

#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

size_t CountPrompts(const std::string& output) { return CountOf(output, "sim> "); }

}  // namespace

Ibsim::Ibsim(const std::string& topology)
    : socket_name_("madrigal" + std::to_string(std::random_device()())),
      folder_(TestFolder() + "/" + socket_name_) {
  std::filesystem::create_directory(folder_);
  simulator_ = std::make_unique<Process>(
      CommandLine{"IBSIM_SOCKNAME=" + socket_name_} + Peer("usr/bin/ibsim") +
      CommandLine{"-N50000", "-S4000", "-P320000", "-s", topology});
  if (!WaitFor([&] { return CountPrompts(simulator_->OutputSoFar()) > 0; },
               std::chrono::minutes(10)))
    throw std::runtime_error("ibsim did not start");
}

void Ibsim::StartOpenSm(const CommandLine& options) {
  const std::string log = folder_ + "/opensm.log";
  opensm_ = std::make_unique<Process>(Attached(
      CommandLine{"OSM_CACHE_DIR=" + folder_, "OSM_TMP_DIR=" + folder_} + Peer("usr/sbin/opensm") +
      CommandLine{"-F", "/dev/null", "-e", "-d2", "-f", log} + options));
  if (!WaitFor([&] { return ReadWholeFile(log).find("SUBNET UP") != std::string::npos; })) {
    throw std::runtime_error("OpenSM did not bring the subnet up:\n" + ReadWholeFile(log));
  }
}

void Ibsim::StopOpenSm() { std::exchange(opensm_, nullptr)->Stop(SIGTERM); }

void Ibsim::Console(const std::string& line) {
  const size_t before = CountPrompts(simulator_->OutputSoFar());
  simulator_->Type(line + "\n");
  if (!WaitFor([&] { return CountPrompts(simulator_->OutputSoFar()) > before; }))
    throw std::runtime_error("ibsim is stuck");
}

CommandLine Ibsim::Attached(const CommandLine& command) const {
  return CommandLine{"IBSIM_SOCKNAME=" + socket_name_,
                     "LD_PRELOAD=" + PeerPath("libraries/umad2sim/libumad2sim.so"),
                     "LD_LIBRARY_PATH=" + PeerPath("libraries"),
                     "ASAN_OPTIONS=verify_asan_link_order=0:suppressions=" +
                         DataPath("test/interop/asan.supp")} +
         command;
}

Finished Ibsim::Ours(const std::string& tool, const std::string& arguments) const {
  return RunToEnd(Attached(CommandLine{DataPath("tools/madrigal"), tool} + SplitWords(arguments)));
}

Finished Ibsim::Stock(const std::string& tool, const std::string& arguments) const {
  return RunToEnd(Attached(Peer("usr/sbin/" + tool) + SplitWords(arguments)));
}

testing::AssertionResult SameOutcome(const Finished& ours, const Finished& stock) {
  std::string expected = stock.out;
  if (const size_t error = expected.find(": iberror: "); error != std::string::npos) {
    expected.erase(expected.rfind('\n', error) + 1);
  }
  if (ours.status == stock.status && ours.out == expected &&
      (ours.status == 0 || !ours.err.empty())) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "ours ended with " << ours.status << ":\n"
         << ours.out << ours.err << "the stock tool with " << stock.status << ":\n"
         << stock.out << stock.err;
}

std::string WithoutActivityCount(std::string text) {
  const size_t start = text.find("ActCount");
  return start == std::string::npos ? text : text.erase(start, text.find('\n', start) - start);
}

std::string FirstDifference(const std::string& ours, const std::string& stock) {
  const auto same = static_cast<size_t>(std::ranges::mismatch(ours, stock).in1 - ours.begin());
  const size_t start = same - std::min<size_t>(same, 100);
  return "ours has\n" + ours.substr(start, 200) + "\nwhere stock has\n" + stock.substr(start, 200);
}

}  // namespace madrigal::testing_support
