#include "madrigal/mad/testing/service_fixture.h"
#include "madrigal/mad/wire/smp.h"

namespace madrigal::internal {
namespace {

class PerTarget : public ServiceFixture {
 protected:
  Outcome& AskLid(const MadService& service, uint16_t lid, const SendOptions& options = {}) {
    const auto place = static_cast<uint32_t>(outcomes.size());
    return Ask(service, Must(service.NewMad(Method::kGet, {}, place)), Address{.lid = Lid{lid}},
               options);
  }

  // The places in `outcomes` of the requests that have gone.
  std::vector<uint32_t> Gone() const {
    adapter.Run();
    std::vector<uint32_t> places;
    places.reserve(adapter.sent.size());
    for (size_t index = 0; index < adapter.sent.size(); ++index)
      places.push_back(Sent(index).Get(Header::kModifier));
    return places;
  }

  using Places = std::vector<uint32_t>;
};

TEST_F(PerTarget, RequestsWaitInOrderAndHoldUpNoOtherTarget) {
  const MadService service = Open({.in_flight_max = 3, .in_flight_per_target_max = 2});
  for (const int lid : {5, 5, 5, 5, 5, 6}) AskLid(service, static_cast<uint16_t>(lid));
  EXPECT_EQ(Gone(), (Places{0, 1, 5}));
  Deliver(ResponseTo(0));
  EXPECT_EQ(Gone(), (Places{0, 1, 5, 2}));
  // One that waits has no slot to give back.
  ASSERT_OK(service.Cancel(outcomes[3].id));
  EXPECT_EQ(Gone().size(), 4U);
  ASSERT_OK(service.Cancel(outcomes[1].id));
  EXPECT_EQ(Gone(), (Places{0, 1, 5, 2, 4}));
}

TEST_F(PerTarget, OnlyClassesThatFirmwareAnswersHaveALimitByDefault) {
  const auto count_sent = [this](MadServiceOptions options) {
    const MadService service = Open(std::move(options));
    adapter.sent.clear();
    for (int count = 0; count < 9; ++count) Ask(service);
    return Gone().size();
  };
  using enum ManagementClass;
  EXPECT_EQ(count_sent({.management_class = kSubnetLidRouted}), 2U);
  EXPECT_EQ(count_sent({.management_class = kPerformance}), 2U);
  EXPECT_EQ(count_sent({.management_class = kPerformance, .in_flight_per_target_max = 0}), 9U);
  EXPECT_EQ(count_sent({.management_class = kSubnetAdministration}), 9U);
  EXPECT_EQ(count_sent({}), 9U);
}

TEST_F(PerTarget, ARecordingFromBeforeTheLimitIsPlayedWithoutIt) {
  adapter.capabilities.predates_target_windows = true;
  const MadService service = Open({.management_class = ManagementClass::kPerformance});
  for (int count = 0; count < 9; ++count) Ask(service);
  EXPECT_EQ(Gone().size(), 9U);
}

TEST_F(PerTarget, EachDirectedRouteIsATarget) {
  const MadService service =
      Open({.management_class = ManagementClass::kSubnetDirected, .in_flight_per_target_max = 1});
  for (const std::vector<uint8_t>& path : {std::vector<uint8_t>{1}, {1, 2}, {2, 1}, {1, 2}, {}}) {
    Mad smp = Must(service.NewMad(Method::kGet, {}, static_cast<uint32_t>(outcomes.size())));
    smp.Set(DirectedHeader::kHopCount, static_cast<uint8_t>(path.size()));
    std::ranges::copy(path, &smp.bytes()[DirectedHeader::kInitialPathOffset + 1]);
    Ask(service, std::move(smp), Address{.lid = kPermissiveLid, .qp = kSmiQp});
  }
  EXPECT_EQ(Gone(), (Places{0, 1, 2, 4}));
}

TEST_F(PerTarget, ASilentTargetCostsEachRequestOneTryOfWaitingAndNotAll) {
  const MadService service = Open({.in_flight_per_target_max = 1});
  const Instant start = adapter.loop.now();
  for (int count = 0; count < 3; ++count) AskLid(service, 5);
  ASSERT_OK(service.WaitForSends());
  EXPECT_EQ(adapter.loop.now() - start, 2 * 500ms + 5500ms);
}

TEST_F(PerTarget, DestroyingTheServiceEndsALongQueue) {
  const MadService service = Open({.in_flight_per_target_max = 1});
  for (int count = 0; count < 20'000; ++count)
    AskLid(service, static_cast<uint16_t>(1 + count % 7));
  ASSERT_OK(service.Destroy());
  EXPECT_EQ(adapter.sent.size(), 7U);
  EXPECT_TRUE(std::ranges::all_of(outcomes, [](const Outcome& each) { return each.calls == 1; }));
}

}  // namespace
}  // namespace madrigal::internal
