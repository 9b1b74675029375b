// Runs programs for tests: ours, and the peers that tools/setup unpacks.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace madrigal::testing_support {

// A program's path and arguments. NAME=VALUE words may come first, as with env(1).
using CommandLine = std::vector<std::string>;

CommandLine operator+(CommandLine left, const CommandLine& right);
CommandLine SplitWords(std::string_view text);

struct Finished {
  int status = -1;  // The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
  double seconds = 0;
  double peak_bytes = 0;
};

// Runs in the test's own folder, and is killed when this is destroyed or the test dies.
class Process {
 public:
  explicit Process(const CommandLine& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void Type(std::string_view text) const;
  pid_t pid() const { return pid_; }
  std::string OutputSoFar() const;
  std::string ErrorsSoFar() const;
  void Signal(int signal) const;
  Finished Wait();
  Finished Stop(int signal);

 private:
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  pid_t pid_ = 0;
  int input_ = -1;
  std::string out_path_;
  std::string err_path_;
};

Finished RunToEnd(const CommandLine& command);

// For peers, which run in real time.
bool WaitFor(const std::function<bool()>& condition,
             std::chrono::seconds timeout = std::chrono::minutes(1));

std::string ReadWholeFile(const std::string& path);
std::string TestFolder();
// The absolute path of a file in the test's data, such as "tools/madrigal".
std::string DataPath(const std::string& name);
// A file in the unpacked peers, such as "usr/sbin/opensm". Throws if they are not there.
std::string PeerPath(const std::string& name);
// A program of the peers, with what it needs to find its libraries.
CommandLine Peer(const std::string& name);
// A file in the shared corpus, if MADRIGAL_CORPUS names one.
std::optional<std::string> CorpusPath(const std::string& name);

}  // namespace madrigal::testing_support
