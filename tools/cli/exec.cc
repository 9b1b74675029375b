// madrigal exec: runs a libibumad, libibverbs or librdmacm program on any fabric.

#include <sys/prctl.h>
#include <sys/wait.h>

#include <filesystem>

#include "madrigal/al/base/text.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/tools/cli/commands.h"
#include "madrigal/tools/cli/replacements.h"
#include "madrigal/tools/program/invocation.h"
#include "madrigal/tools/program/signals.h"
#include "madrigal/tools/server/server.h"
#include "madrigal/tools/server/socket_file.h"

namespace madrigal::cli {
namespace {

using namespace internal;
namespace fs = std::filesystem;

// As in a shell.
constexpr int kCannotRunStatus = 126;
constexpr int kNotFoundStatus = 127;
constexpr int kKilledStatus = 128;

// A daemon in this process, on a socket that only this user can reach.
class PrivateDaemon {
 public:
  ~PrivateDaemon() {
    server_.reset();
    socket_.reset();
    if (!folder_.empty()) rmdir(folder_.c_str());
  }

  std::string path() const { return folder_ + "/socket"; }

  absl::Status Start(const Fabric& fabric, const Invocation& invocation) {
    ASSIGN_OR_RETURN(server_, daemon::Server::Create(
                                  fabric, {invocation.fabric_name(), invocation.From(fabric)}));
    const char* temporary = std::getenv("TMPDIR");
    std::string folder =
        fs::absolute(temporary != nullptr && *temporary != '\0' ? temporary : "/tmp") /
        "madrigal.XXXXXX";
    if (mkdtemp(folder.data()) == nullptr)
      return SystemError(errno, "cannot make the folder " + Escaped(folder));
    folder_ = folder;
    ASSIGN_OR_RETURN(socket_, daemon::SocketFile::Reserve(path()));
    ASSIGN_OR_RETURN(const int listener, socket_->Publish(0600, std::nullopt));
    return server_->Listen(listener);
  }

 private:
  std::string folder_;
  std::unique_ptr<daemon::SocketFile> socket_;
  std::unique_ptr<daemon::Server> server_;
};

void SetVariable(const char* name, const std::string& value) {
  if (value.empty()) {
    unsetenv(name);
  } else {
    setenv(name, value.c_str(), /*overwrite=*/1);
  }
}

void SetEnvironment(const std::string& socket, const std::string& from, const PortChoice& port) {
  // OpenSM and the diagnostics are there, and many users' paths lack it.
  if (const char* path = std::getenv("PATH"))
    SetVariable("PATH", std::string(path) + ":/usr/sbin:/sbin");
  SetVariable("MADRIGAL_FABRIC", "daemon:" + fs::absolute(socket).string());
  SetVariable("MADRIGAL_FROM", from);
  SetVariable("MADRIGAL_UMAD_CA", port.ca_name);
  SetVariable("MADRIGAL_UMAD_PORT", port.port ? std::to_string(*port.port) : "");
}

absl::StatusOr<pid_t> Spawn(std::vector<std::string> words, const Signals& signals) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  const pid_t child = fork();
  if (child < 0) return SystemError(errno, "cannot start a process");
  if (child > 0) return child;
  // Whoever kills this command means the program.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &signals.earlier_mask(), nullptr);
  execvp(argv[0], argv.data());
  const int cause = errno;
  std::fputs(fmt::format("madrigal exec: {}\n",
                         Message(SystemError(cause, "cannot run " + Quoted(words[0]))))
                 .c_str(),
             stderr);
  _exit(cause == ENOENT ? kNotFoundStatus : kCannotRunStatus);
}

absl::StatusOr<int> Supervise(pid_t child, const Loop& loop, const Signals& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    ASSIGN_OR_RETURN(const std::optional<Signal> signal, signals.RunUntilOne(loop));
    if (signal->number != SIGCHLD && signal->from_a_process) kill(child, signal->number);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kKilledStatus + WTERMSIG(status);
}

absl::Status RunExec(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments();
  if (arguments.operands().empty()) return UsageError("exec needs a program to run");
  if (invocation.wants_json())
    return UsageError("exec prints only what its program does, so it has no --json");
  ASSIGN_OR_RETURN(const PortChoice port, invocation.ChosenPort());
  ASSIGN_OR_RETURN(const Fabric fabric, invocation.OpenFabric(/*real_time=*/true));
  const std::string from = invocation.From(fabric);
  {
    // The program could only say that it finds no adapter.
    ASSIGN_OR_RETURN(const Al al, fabric.OpenAl(from));
    if (const auto names = al.ListCas();
        names.ok() && names->empty() && fabric.OpenSimulation().ok())
      return absl::NotFoundError(
          "this node's adapter has been removed; 'madrigal ctl adapter add' brings it back");
    RETURN_IF_ERROR(SelectCas(al, port.ca_name).status());
    if (port.port) RETURN_IF_ERROR(Port::Open(al, port).status());
  }
  const std::optional<std::string> socket = remote::SocketNamedBy(invocation.fabric_name());
  const std::optional<std::string> address =
      arguments.Has("no-verbs")
          ? std::nullopt
          : FabricAccess::FindHostAddress(fabric, from, port.port.value_or(0));
  ASSIGN_OR_RETURN(const Replacements replacements,
                   Replacements::Find(/*with_verbs=*/address.has_value()));
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the program's status would be lost.
  const Signals signals({SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2});
  PrivateDaemon private_daemon;
  if (!socket) RETURN_IF_ERROR(private_daemon.Start(fabric, invocation));
  if (socket && arguments.Has("trace"))
    invocation.Warn(
        "the program's MADs go straight to the daemon; to record them, give madrigald --trace");
  replacements.ApplyToChildren();
  SetVariable("MADRIGAL_ADDRESS", address.value_or(""));
  SetEnvironment(socket.value_or(private_daemon.path()),
                 socket ? remote::CompleteAttachmentName(from) : from, port);
  ASSIGN_OR_RETURN(const pid_t child, Spawn(arguments.operands(), signals));
  ASSIGN_OR_RETURN(const int status, Supervise(child, fabric.loop(), signals));
  invocation.set_exit_status(status);
  return absl::OkStatus();
}

}  // namespace

Command ExecCommand() {
  return {
      .name = "exec",
      .summary =
          "Run a program that uses rdma-core's libraries, such as OpenSM or rping, on the fabric",
      .operands = "[--] PROGRAM [ARGUMENT]...",
      .details =
          "Unless the fabric is a daemon's, a private daemon serves it while the program runs. The "
          "exit\n"
          "status is the program's, or 125 if it could not be given the fabric. Only an embedded "
          "fabric\n"
          "gives the program a software adapter in place of this machine's verbs devices.\n",
      .options = {kManagerOption,
                  Unabbreviated({"no-verbs", 0, nullptr,
                                 "leave the program this machine's own libibverbs and librdmacm"})},
      .examples = {"--fabric demo -- ibnetdiscover", "--fabric demo --from node00003 -- ibstat",
                   "--fabric demo --from node00003 -- ibv_devinfo"},
      .runs_a_program = true,
      .run = RunExec};
}

}  // namespace madrigal::cli
