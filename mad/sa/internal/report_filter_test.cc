#include "madrigal/mad/sa/internal/report_filter.h"

#include "madrigal/mad/sa/internal/request.h"
#include "madrigal/mad/testing/service_fixture.h"

namespace madrigal::internal {
namespace {

class Reports : public ServiceFixture {
 protected:
  bool IsNew(Duration time, uint16_t manager, uint64_t tid, Trap trap, size_t subscriptions = 1) {
    Deliver(SaPacket(Method::kReport, Notice::kId, 0, 0, Notice().Set(Notice::kTrap, trap).bytes)
                .Set(Header::kTid, tid),
            {.lid = Lid{manager}});
    return filter_.IsNew(Instant() + time, requests.back(), subscriptions);
  }

  static constexpr Trap kUp = Trap::kPortInService;
  static constexpr Trap kDown = Trap::kPortOutOfService;

 private:
  const MadService service_ = OpenResponder(
      {Method::kReport}, {.management_class = ManagementClass::kSubnetAdministration});
  ReportFilter filter_;
};

TEST_F(Reports, ARepeatHasTheSameSenderTidAndNoticeWithinHalfAMinute) {
  EXPECT_TRUE(IsNew(0s, 9, 1, kUp));
  EXPECT_FALSE(IsNew(1s, 9, 1, kUp));
  EXPECT_TRUE(IsNew(1s, 9, 2, kUp));
  EXPECT_TRUE(IsNew(1s, 8, 1, kUp));
  EXPECT_TRUE(IsNew(1s, 9, 1, kDown));
  EXPECT_FALSE(IsNew(30s, 9, 1, kUp));
  EXPECT_TRUE(IsNew(31s, 9, 1, kUp));
}

TEST_F(Reports, OfTheCopiesForTwoSubscriptionsOnlyTheFirstIsNew) {
  for (const uint64_t first : {1U, 3U}) {
    EXPECT_TRUE(IsNew(0s, 9, first, kUp, 2));
    EXPECT_FALSE(IsNew(0s, 9, first, kUp, 2));
    EXPECT_FALSE(IsNew(0s, 9, first + 1, kUp, 2));
  }
}

TEST_F(Reports, AStormPushesTheOldestOut) {
  for (uint64_t tid = 1; tid <= 512; ++tid) ASSERT_TRUE(IsNew(0s, 9, tid, kUp));
  EXPECT_FALSE(IsNew(0s, 9, 2, kUp));
  EXPECT_TRUE(IsNew(0s, 9, 1, kUp));
}

}  // namespace
}  // namespace madrigal::internal
