#include "madrigal/ca/port/choose_port.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/provider/port_rank.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/port/diagnosis.h"

namespace madrigal::internal {
namespace {

class Chooser {
 public:
  explicit Chooser(const PortChoice& choice) : choice_(choice) {}

  bool satisfied() const { return best_rank_ == kBestRank; }

  absl::Status Consider(const Al& al, const std::string& name) {
    ASSIGN_OR_RETURN(const Ca ca, al.OpenCa(name));
    ASSIGN_OR_RETURN(const CaAttributes attributes, ca.Query());
    for (const PortAttributes& port : attributes.ports) {
      // As in libibumad, port 0 of an adapter means any.
      if (choice_.port.value_or(0) != 0 && port.number != choice_.port) continue;
      if (port.link_layer != LinkLayer::kInfiniBand && choice_.ca_name.empty()) {
        TRACE_EVENT(kCa, "skip ca={} port={} reason=Ethernet", name, port.number);
        ethernet_ports_.push_back(fmt::format("{} port {}", name, port.number));
      } else if (RankOf(port) > best_rank_) {
        best_rank_ = RankOf(port);
        best_ = {ca, name, port.number};
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<ChosenPort> Result(const absl::Status& first_failure) const {
    if (best_rank_ >= 0) return best_;
    if (!first_failure.ok()) return first_failure;
    if (!ethernet_ports_.empty()) {
      return DiagnosedError(Cause::kEthernet,
                            fmt::format("no InfiniBand port: the link layer of {} is Ethernet "
                                        "(RoCE), which has no subnet management",
                                        Join(ethernet_ports_, ", ")));
    }
    return Error(Code::kNotFound, "{} port {}; 'madrigal ibstat' lists the ports",
                 choice_.ca_name.empty() ? "no adapter has a" : choice_.ca_name + " has no",
                 choice_.port.value_or(1));
  }

 private:
  const PortChoice& choice_;
  ChosenPort best_;
  int best_rank_ = -1;
  std::vector<std::string> ethernet_ports_;
};

}  // namespace

absl::StatusOr<ChosenPort> ChoosePort(const Al& al, const PortChoice& choice) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, SelectCas(al, choice.ca_name));
  Chooser chooser(choice);
  absl::Status first_failure;
  for (const std::string& name : names) {
    const absl::Status status = chooser.Consider(al, name);
    if (!status.ok()) TRACE_ERROR(kCa, "skip ca={} reason={}", name, Message(status));
    first_failure.Update(status);
    if (chooser.satisfied()) break;
  }
  return chooser.Result(first_failure);
}

absl::StatusOr<std::vector<std::string>> SelectCas(const Al& al, const std::string& name) {
  ASSIGN_OR_RETURN(std::vector<std::string> names, al.ListCas());
  if (names.empty()) {
    return DiagnosedError(Cause::kNoAdapter,
                          "no InfiniBand adapter: the kernel lists none in /sys/class/infiniband");
  }
  if (name.empty()) return names;
  if (std::ranges::find(names, name) != names.end()) return std::vector{name};
  return Error(Code::kNotFound, "no adapter is called {}; there is {}", Quoted(name),
               Join(names, ", "));
}

absl::Status CheckPortHealth(const std::string& ca_name, const PortAttributes& port) {
  const std::string subject = fmt::format("{} port {}", ca_name, port.number);
  if (port.link_layer != LinkLayer::kInfiniBand) {
    return DiagnosedError(
        Cause::kEthernet,
        "the link layer of " + subject + " is Ethernet (RoCE), which has no subnet management");
  }
  if (port.state <= PortState::kDown) {
    const bool disabled = port.physical_state == PhysicalState::kDisabled;
    return DiagnosedError(Cause::kPortDown, subject + (disabled ? " is down: it is disabled"
                                                                : " is down: it has no link"));
  }
  if (port.state != PortState::kActive) {
    return DiagnosedError(
        Cause::kNoSubnetManager,
        fmt::format("{} has a link but is {}: no subnet manager has brought it up", subject,
                    ToString(port.state)));
  }
  return absl::OkStatus();
}

}  // namespace madrigal::internal
