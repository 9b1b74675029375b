#include "madrigal/test/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "madrigal/al/base/text.h"

namespace madrigal::testing_support {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr)
    throw std::runtime_error(std::string(name) + " is not set; run the tests with test/run");
  return value;
}

void Redirect(int target, const std::string& path) {
  dup2(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644), target);
}

}  // namespace

CommandLine operator+(CommandLine left, const CommandLine& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

CommandLine SplitWords(std::string_view text) {
  const std::vector<std::string_view> words = internal::Words(text);
  return {words.begin(), words.end()};
}

Process::Process(const CommandLine& command) {
  static int count = 0;
  const std::string folder = TestFolder();
  out_path_ = folder + "/out." + std::to_string(++count);
  err_path_ = folder + "/err." + std::to_string(count);
  CommandLine words = CommandLine{"env"} + command;
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  std::array<int, 2> input{};
  pid_ = pipe2(input.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid_ < 0) throw std::runtime_error("cannot start a process");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(input[0], STDIN_FILENO);
    Redirect(STDOUT_FILENO, out_path_);
    Redirect(STDERR_FILENO, err_path_);
    if (chdir(folder.c_str()) == 0) execv("/usr/bin/env", argv.data());
    _exit(127);
  }
  close(input[0]);
  input_ = input[1];
}

Process::~Process() {
  if (pid_ > 0) Stop(SIGKILL);
}

void Process::Type(std::string_view text) const {
  if (write(input_, text.data(), text.size()) < 0)
    throw std::runtime_error("the process takes no input");
}

std::string Process::OutputSoFar() const { return ReadWholeFile(out_path_); }

std::string Process::ErrorsSoFar() const { return ReadWholeFile(err_path_); }

void Process::Signal(int signal) const {
  // To kill(2), 0 means the test's whole process group.
  if (pid_ == 0) throw std::runtime_error("the process has ended");
  kill(pid_, signal);
}

Finished Process::Wait() {
  close(input_);
  int status = 0;
  rusage usage{};
  wait4(std::exchange(pid_, 0), &status, 0, &usage);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), OutputSoFar(),
          ErrorsSoFar(), elapsed.count(), 1024 * static_cast<double>(usage.ru_maxrss)};
}

Finished Process::Stop(int signal) {
  Signal(signal);
  return Wait();
}

Finished RunToEnd(const CommandLine& command) { return Process(command).Wait(); }

bool WaitFor(const std::function<bool()>& condition, std::chrono::seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

std::string ReadWholeFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string TestFolder() { return Variable("TEST_TMPDIR"); }

std::string DataPath(const std::string& name) { return std::filesystem::absolute(name); }

std::string PeerPath(const std::string& name) {
  std::string path = Variable("MADRIGAL_PEERS") + "/" + name;
  if (!std::filesystem::exists(path))
    throw std::runtime_error(path + " is missing; run tools/setup test");
  return path;
}

CommandLine Peer(const std::string& name) {
  return {"LD_LIBRARY_PATH=" + PeerPath("libraries"), PeerPath(name)};
}

std::optional<std::string> CorpusPath(const std::string& name) {
  const char* folder = std::getenv("MADRIGAL_CORPUS");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return std::string(folder) + "/" + name;
}

}  // namespace madrigal::testing_support
