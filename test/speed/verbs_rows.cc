#include "madrigal/test/speed/verbs_rows.h"

#include <filesystem>
#include <thread>

#include <fmt/format.h>

#include "madrigal/test/support/verbs_hosts.h"

namespace madrigal::testing_support {
namespace {

// Of all its threads, to the nanosecond.
double CpuSecondsOf(const Process& process) {
  double seconds = 0;
  for (const auto& task :
       std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process.pid())))
    seconds += std::stod(ReadWholeFile(task.path() / "schedstat")) / 1e9;
  return seconds;
}

void AddQperfRows(Table& table, const VerbsHosts& hosts) {
  std::string words = "qperf";
  const std::unique_ptr<Process> server = hosts.Serve(1, words, "-lp");
  // With -uu it prints nanoseconds, or bytes a second.
  const auto figure = [&](const std::string& test) {
    const std::string output =
        OutputOf(hosts.On(6, fmt::format("{} {} -uu -t 1 {}", words, hosts.AddressOf(1), test)));
    return std::stod(output.substr(output.find('=') + 1));
  };
  table.Add({"qperf's `rc_lat` between leaves", [&] { return figure("rc_lat") / 1e9; },
             "Its `tcp_lat` on loopback", [&] { return figure("tcp_lat") / 1e9; }, 1.5});
  table.Add({"Its `rc_rdma_write_bw` at 64 KiB",
             [&] { return 1 / figure("-m 64K rc_rdma_write_bw"); }, "Its `tcp_bw` at 64 KiB",
             [&] { return 1 / figure("-m 64K tcp_bw"); }, 1.5, Comparison::Unit::kByteRate});
}

}  // namespace

void AddVerbsRows(Table& table) {
  VerbsHosts hosts;
  AddQperfRows(table, hosts);
  const auto printed_by = [&](const std::string& program, const std::string& arguments) {
    return FigurePrintedBy(
        hosts.On(1, VerbsHosts::Share("test/speed/" + program) + " " + arguments));
  };
  table.Add({"8-byte writes through our handles, on our libibverbs",
             printed_by("our_loops", "writes 500000"), "A bare verbs loop on the same",
             printed_by("bare_writes", "500000"), 0.9, Comparison::Unit::kRate, 15});

  const Process idle({DataPath("test/speed/our_loops"), "idle", hosts.daemon().fabric(), "1000"});
  if (!WaitFor([&] { return idle.ErrorsSoFar() == "idle\n"; }))
    throw std::runtime_error(idle.ErrorsSoFar());
  const Probe cpu_in_a_second = [&] {
    const double before = CpuSecondsOf(idle) + CpuSecondsOf(hosts.daemon().process());
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return CpuSecondsOf(idle) + CpuSecondsOf(hosts.daemon().process()) - before;
  };
  table.Add({"The CPU that 1,000 idle QPs and their daemon take in a second", cpu_in_a_second,
             "The most allowed", Known(1e-4), 1});
}

void AddConnectionRows(Table& table) {
  const std::string program = DataPath("test/speed/connections");
  // Each run has a new daemon, so that none pays for the end of the run before.
  const auto each_of = [&program](const char* count) -> Probe {
    return [=] {
      const DaemonProcess daemon("--fabric demo");
      return FigurePrintedBy({program, daemon.fabric(), count})();
    };
  };
  table.Add({"One of 1,000 connections through the daemon, with both its QPs", each_of("1000"),
             "One of 1,000 TCP connections on loopback", FigurePrintedBy({program, "tcp", "1000"}),
             0.1});
  table.Add(
      {"One of 10,000 such connections", each_of("10000"), "One of 1,000", each_of("1000"), 0.8});
}

}  // namespace madrigal::testing_support
