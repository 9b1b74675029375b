// What a MAD may cost, in things that can be counted.

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/speed/round_trips.h"

namespace {

size_t allocation_count = 0;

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

}  // namespace
}  // namespace madrigal::testing_support
