// The benchmark's work inside one process. Each mode prints the seconds that one unit took.

#include <ctime>
#include <deque>

#include <fmt/format.h>

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/test/speed/rc_writes.h"
#include "madrigal/test/speed/round_trips.h"

namespace madrigal::testing_support {
namespace {

constexpr size_t kMessageBytes = 16'000'000;

double SecondsOf(absl::FunctionRef<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Keeps the compiler from dropping or merging the work around it.
void Barrier(const void* used = nullptr) { asm volatile("" : : "r"(used) : "memory"); }

double TimeRoundTrips(const std::string& fabric, size_t in_flight, size_t count) {
  RoundTrips trips(fabric, in_flight);
  trips.Run(std::max(count / 10, 2 * in_flight));
  return SecondsOf([&] { trips.Run(count); }) / static_cast<double>(count);
}

// The second of two, as with memcpy, so that neither pays for its first touch of the memory.
double TimeRmpp() {
  const Fabric fabric = Fabric::Open("demo").value();
  const Port far = fabric.OpenPort({}, "node00001").value();
  const Port near = fabric.OpenPort().value();
  constexpr ManagementClass kClass{0x32};
  size_t received = 0;
  const MadService receiver =
      far.OpenService({.management_class = kClass,
                       .oui = 1,
                       .methods = {Method::kSend},
                       .on_request = [&](const MadService&,
                                         const Mad& mad) { received = mad.data().size(); }})
          .value();
  const MadService sender = near.OpenService({.management_class = kClass, .oui = 1}).value();
  double seconds = 0;
  for (int round = 0; round < 2; ++round) {
    Mad message = sender.NewMad(Method::kSend).value();
    message.ResizeData(kMessageBytes);
    received = 0;
    seconds = SecondsOf([&] {
      sender.Send(std::move(message), Address{.lid = far.Query().value().lid}).value();
      fabric.loop().RunUntil([&] { return received != 0; }, std::chrono::minutes(1)).IgnoreError();
    });
  }
  if (received != kMessageBytes) throw std::runtime_error("the message did not arrive whole");
  return seconds;
}

double TimeMemcpy() {
  constexpr size_t kPiece = 200;
  const std::vector<char> source(kMessageBytes, 1);
  std::vector<char> target(kMessageBytes, 2);
  return SecondsOf([&] {
    for (size_t at = 0; at < kMessageBytes; at += kPiece) {
      std::memcpy(&target[at], &source[at], kPiece);
      Barrier(target.data());
    }
  });
}

// With `flushes` the time includes writing the file. Without, the ring is emptied off the clock.
double TimeTracePoint(bool on, bool flushes) {
  constexpr uint64_t kBurst = 4000;
  const uint64_t bursts = on ? 300 : 20'000;
  if (on && !trace::StartRecording("bench.trace").ok()) throw std::runtime_error("cannot record");
  double seconds = 0;
  for (uint64_t burst = 0; burst < bursts; ++burst) {
    seconds += SecondsOf([&] {
      for (uint64_t index = 0; index < kBurst; ++index)
        TRACE_EVENT(kMad, "retry tid={:#x} attempt={}", index, burst);
      if (flushes) trace::Flush();
    });
    trace::Flush();
  }
  return seconds / static_cast<double>(kBurst * bursts);
}

double TimeClock() {
  constexpr int kCount = 3'000'000;
  return SecondsOf([] {
           timespec now{};
           for (int index = 0; index < kCount; ++index) clock_gettime(CLOCK_REALTIME, &now);
         }) /
         kCount;
}

double TimeWrites(size_t count) {
  const Port port = Fabric::Open("rdma").value().OpenPort().value();
  const RcWrites writes(port);
  return SecondsOf([&] { writes.Run(count, [] {}); }) / static_cast<double>(count);
}

// Keeps QPs that have been used until standard input ends.
double KeepIdleQps(const std::string& fabric, size_t count) {
  const Port port = Fabric::Open(fabric).value().OpenPort().value();
  std::deque<RcWrites> pairs;
  while (2 * pairs.size() < count) pairs.emplace_back(port).Run(1, [] {});
  fmt::print(stderr, "idle\n");
  return SecondsOf([] { std::getchar(); });
}

double Measure(const std::vector<std::string>& words) {
  const std::string& mode = words.at(0);
  if (mode == "pipelined")
    return TimeRoundTrips(words.at(1), std::stoul(words.at(2)), std::stoul(words.at(3)));
  if (mode == "writes") return TimeWrites(std::stoul(words.at(1)));
  if (mode == "idle") return KeepIdleQps(words.at(1), std::stoul(words.at(2)));
  if (mode == "rmpp") return TimeRmpp();
  if (mode == "memcpy") return TimeMemcpy();
  if (mode == "clock") return TimeClock();
  if (mode == "trace") return TimeTracePoint(words.at(1) != "off", words.at(1) == "written");
  throw std::invalid_argument(mode);
}

}  // namespace
}  // namespace madrigal::testing_support

int main(int argc, char** argv) {
  fmt::print("{}\n", madrigal::testing_support::Measure({argv + 1, argv + argc}));
}
