// What a MAD or a work request may cost, in things that can be counted.

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/speed/rc_writes.h"
#include "madrigal/test/speed/round_trips.h"
#include "madrigal/test/support/daemon_process.h"

namespace {

std::atomic<size_t> allocation_count = 0;

}  // namespace

void* operator new(size_t size) {
  ++allocation_count;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace madrigal::testing_support {
namespace {

TEST(Costs, ARoundTripAllocatesNothingOnceThePoolsAreWarm) {
  for (const size_t in_flight : {1, 100, 10'000}) {
    const size_t at_start = allocation_count;
    RoundTrips trips("demo", in_flight);
    trips.Run(20'000);
    const size_t when_warm = allocation_count;
    trips.Run(20'000);
    EXPECT_EQ(allocation_count, when_warm) << in_flight;
    EXPECT_GT(when_warm, at_start);
  }
}

TEST(Costs, PostingAndPollingAllocateNothing) {
  const DaemonProcess daemon("--fabric demo");
  for (const std::string& fabric : {std::string("demo"), daemon.fabric()}) {
    const size_t at_start = allocation_count;
    const Port port = Must(Must(Fabric::Open(fabric)).OpenPort());
    const RcWrites writes(port);
    const auto run_loop = [&] { port.loop().Poll().IgnoreError(); };
    run_loop();
    const size_t when_made = allocation_count;
    writes.Run(20'000, [&] {
      if (fabric == "demo") run_loop();
    });
    EXPECT_EQ(allocation_count, when_made) << fabric;
    EXPECT_GT(when_made, at_start);
  }
}

}  // namespace
}  // namespace madrigal::testing_support
