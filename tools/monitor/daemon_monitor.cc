#include "madrigal/tools/monitor/daemon_monitor.h"

#include "madrigal/al/base/text.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/ca/remote/daemon_control.h"

namespace madrigal::cli {

using namespace internal;

namespace {

class DaemonMonitor : public remote::MonitorSource {
 public:
  explicit DaemonMonitor(std::shared_ptr<remote::DaemonControl> daemon)
      : daemon_(std::move(daemon)) {}

  absl::StatusOr<remote::QueryLinks::Answer> Ask(const remote::QueryLinks& query) override {
    return daemon_->Call(query);
  }
  absl::StatusOr<remote::QueryEvents::Answer> Ask(const remote::QueryEvents& query) override {
    return daemon_->Call(query);
  }

 private:
  const std::shared_ptr<remote::DaemonControl> daemon_;
};

// Another port may be in another subnet.
absl::Status CheckIsItsPort(const Invocation& invocation, const remote::MonitorState& state) {
  if (invocation.arguments().Has("from"))
    return absl::FailedPreconditionError("madrigald monitors from its own node, not from --from");
  ASSIGN_OR_RETURN(const PortChoice choice, invocation.ChosenPort());
  if ((choice.ca_name.empty() || choice.ca_name == state.ca_name) &&
      (choice.port.value_or(0) == 0 || choice.port == state.port))
    return absl::OkStatus();
  return Error(Code::kFailedPrecondition, "madrigald monitors from {} port {}",
               Quoted(state.ca_name), state.port);
}

}  // namespace

absl::StatusOr<std::unique_ptr<remote::MonitorSource>> ConnectToMonitor(
    const Invocation& invocation) {
  const std::optional<std::string> socket = remote::SocketNamedBy(invocation.fabric_name());
  if (!socket) return absl::FailedPreconditionError("--fabric names no daemon");
  ASSIGN_OR_RETURN(const Loop loop, LoopAccess::Create());
  ASSIGN_OR_RETURN(auto daemon, remote::DaemonControl::Connect(loop, *socket));
  if (!daemon->HasAgreedOn(remote::Feature::kMonitor))
    return absl::FailedPreconditionError("this madrigald is of an earlier release");
  ASSIGN_OR_RETURN(const auto page, daemon->Call(remote::QueryLinks{.count_max = 0}));
  RETURN_IF_ERROR(CheckIsItsPort(invocation, page.monitor));
  return std::make_unique<DaemonMonitor>(std::move(daemon));
}

}  // namespace madrigal::cli
