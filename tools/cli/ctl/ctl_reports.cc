#include "madrigal/tools/cli/ctl/ctl_reports.h"

#include "madrigal/al/base/text.h"
#include "madrigal/ca/protocol/verbs.h"

namespace madrigal::cli {
namespace {

using namespace internal;

Json TrafficJson(const remote::Traffic& traffic) {
  return Json::Object()
      .Set("sent", traffic.sent)
      .Set("received", traffic.received)
      .Set("timeouts", traffic.timeouts)
      .Set("refused", traffic.refused)
      .Set("dropped", traffic.dropped);
}

Json ShowPorts(const Invocation& invocation, const std::vector<v1::CaAttributes>& adapters) {
  Json ports = Json::Array();
  for (const v1::CaAttributes& adapter : adapters) {
    for (const v1::PortAttributes& port : adapter.ports) {
      invocation.Print("Port:     {} port {}, {}, GUID {}, LID {}, manager at LID {}\n",
                       Escaped(adapter.name), port.number, ToString(port.state),
                       ToString(port.guid), Raw(port.lid), Raw(port.sm_lid));
      ports.Append(Json::Object()
                       .Set("adapter", adapter.name)
                       .Set("port", port.number)
                       .Set("state", ToString(port.state))
                       .Set("port_guid", ToString(port.guid))
                       .Set("lid", Raw(port.lid))
                       .Set("sm_lid", Raw(port.sm_lid)));
    }
  }
  return ports;
}

Json ShowRegistrations(const Invocation& invocation,
                       const std::vector<remote::QueryStatus::Registration>& registrations) {
  Json list = Json::Array();
  for (const auto& [what, problem] : registrations) {
    invocation.Print("Keeping:  {}: {}\n", what, problem.empty() ? "registered" : problem);
    list.Append(Json::Object()
                    .Set("what", what)
                    .Set("problem", problem.empty() ? Json::Null() : Json(problem)));
  }
  return list;
}

absl::StatusOr<Json> ShowFaults(const Invocation& invocation, remote::DaemonControl& daemon) {
  if (!daemon.serves_embedded_fabric()) return Json::Null();
  ASSIGN_OR_RETURN(const SimFaults faults, daemon.QueryFaults());
  const double delay_us = std::chrono::duration<double, std::micro>(faults.delay_per_hop).count();
  invocation.Print("Faults:   {:g}% loss, {:g} us a hop\n", faults.loss_percent, delay_us);
  return Json::Object().Set("loss_percent", faults.loss_percent).Set("delay_per_hop_us", delay_us);
}

void ShowLostOutput(const Invocation& invocation, const remote::QueryStatus::Answer& status,
                    Json& result) {
  const std::string& failure = status.trace_failure;
  if (!failure.empty()) invocation.Print("Trace:    stopped: {}\n", Escaped(failure));
  if (status.log_lines_dropped > 0)
    invocation.Print("Log:      {} dropped\n", Counted(status.log_lines_dropped, "line", "lines"));
  result.Set("trace_problem", failure.empty() ? Json::Null() : Json(failure))
      .Set("log_lines_dropped", status.log_lines_dropped);
}

}  // namespace

absl::Status ShowStatus(const Invocation& invocation, remote::DaemonControl& daemon) {
  ASSIGN_OR_RETURN(const auto status, daemon.Call(remote::QueryStatus()));
  const remote::Traffic& traffic = status.traffic;
  invocation.Print("Daemon:   madrigald {}, pid {}, up for {} s\nFabric:   {}\n", status.version,
                   status.pid, status.uptime_seconds, Escaped(status.fabric));
  invocation.Print(
      "Clients:  {} now; in all {} MADs sent, {} received, {} timeouts, {} refused, {} dropped\n",
      status.clients, traffic.sent, traffic.received, traffic.timeouts, traffic.refused,
      traffic.dropped);
  Json result = Json::Object()
                    .Set("version", status.version)
                    .Set("pid", status.pid)
                    .Set("uptime_seconds", status.uptime_seconds)
                    .Set("fabric", status.fabric)
                    .Set("clients", status.clients)
                    .Set("traffic", TrafficJson(traffic));
  ASSIGN_OR_RETURN(Json faults, ShowFaults(invocation, daemon));
  result.Set("faults", std::move(faults));
  result.Set("ports", ShowPorts(invocation, status.adapters));
  result.Set("registrations", ShowRegistrations(invocation, status.registrations));
  ShowLostOutput(invocation, status, result);
  invocation.PrintJson(result);
  return absl::OkStatus();
}

absl::Status ShowClients(const Invocation& invocation, remote::DaemonControl& daemon) {
  ASSIGN_OR_RETURN(const auto clients, daemon.Call(remote::ListClients()));
  static constexpr std::string_view kRow =
      "{:>6} {:>8} {:>6} {:<6} {:<18} {:>7} {:>7} {:>8} {:>9} {:>9}  {}\n";
  invocation.Print(kRow, "CLIENT", "PID", "UID", "ACCESS", "NODE", "OBJECTS", "PENDING", "QUEUED",
                   "SENT", "RECEIVED", "PROGRAM");
  Json list = Json::Array();
  for (const remote::ListClients::Client& client : clients) {
    const char* const access = client.read_only ? "read" : "full";
    const bool has_node = client.node != Guid{0};
    invocation.Print(kRow, client.number, client.pid, client.uid, access,
                     has_node ? ToString(client.node) : "-", client.objects, client.pending,
                     client.queued_bytes, client.traffic.sent, client.traffic.received,
                     Escaped(client.program));
    list.Append(Json::Object()
                    .Set("number", client.number)
                    .Set("pid", client.pid)
                    .Set("uid", client.uid)
                    .Set("program", client.program)
                    .Set("access", access)
                    .Set("node_guid", has_node ? Json(ToString(client.node)) : Json::Null())
                    .Set("objects", client.objects)
                    .Set("pending", client.pending)
                    .Set("queued_bytes", client.queued_bytes)
                    .Set("traffic", TrafficJson(client.traffic)));
  }
  invocation.PrintJson(Json::Object().Set("clients", std::move(list)));
  return absl::OkStatus();
}

absl::Status ShowAddress(const std::string& node, PortNumber port, const Invocation& invocation,
                         remote::DaemonControl& daemon) {
  auto answer = daemon.Call(remote::QueryAddress{node, port});
  if (absl::IsNotFound(answer.status()) && invocation.MappedNode(node) != node)
    answer = daemon.Call(remote::QueryAddress{invocation.MappedNode(node), port});
  RETURN_IF_ERROR(answer.status());
  invocation.Print("{}\n", Escaped(answer->address));
  invocation.PrintJson(Json::Object().Set("address", answer->address));
  return absl::OkStatus();
}

absl::Status ShowTree(const Invocation& invocation, remote::DaemonControl& daemon) {
  ASSIGN_OR_RETURN(const std::string tree, daemon.Call(remote::DumpTree()));
  invocation.Print("{}", tree);
  invocation.PrintJson(Json::Object().Set("tree", tree));
  return absl::OkStatus();
}

}  // namespace madrigal::cli
