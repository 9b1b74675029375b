#include "madrigal/al/al.h"

#include <sys/wait.h>

#include "madrigal/al/testing/fake_provider.h"
#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::internal {
namespace {

using Names = std::vector<std::string>;

class Tree : public testing::Test {
 protected:
  FakeAdapter adapter;
  Al al = adapter.OpenAl();
  Ca ca = Must(al.OpenCa("fake0"));
  Pd pd = Must(ca.AllocatePd());
};

TEST(LidRange, HoldsItsOwnLidsAndNoneIfNoPortCouldHaveIt) {
  EXPECT_TRUE(InLidRange(Lid{255}, Lid{128}, 7));
  EXPECT_FALSE(InLidRange(Lid{256}, Lid{128}, 7));
  EXPECT_FALSE(InLidRange(Lid{127}, Lid{128}, 7));
  EXPECT_FALSE(InLidRange(Lid{0}, Lid{0}, 0));
  EXPECT_FALSE(InLidRange(Lid{256}, Lid{256}, 8));
  EXPECT_FALSE(InLidRange(Lid{256}, Lid{256}, 255));
}

TEST_F(Tree, DumpShowsEachObjectWithItsCounts) {
  const Av av = Must(pd.CreateAv({.lid = Lid{7}}));
  const Qp qp = Must(pd.OpenQp(1, QpType::kGsi));
  const std::vector<Qp> copy{qp};
  EXPECT_EQ(Must(al.DumpTree()),
            "Al#1 [refs 3, handles 1]\n"
            "  Ca#2 fake0 [refs 4, handles 1]\n"
            "    SpecialQp#5 port 1 QP1 [refs 2, handles 0]\n"
            "    Pd#3 [refs 4, handles 1]\n"
            "      Av#4 LID 7 [refs 2, handles 1]\n"
            "      Qp#6 on SpecialQp#5 [refs 3, handles 2]\n");
}

TEST_F(Tree, ChildrenGoNewestFirstAndBeforeTheirParent) {
  const Av older = Must(pd.CreateAv({}));
  const Av newer = Must(pd.CreateAv({}));
  Names order;
  ASSERT_OK(ca.DestroyAsync([&] { order.emplace_back("ca"); }));
  ASSERT_OK(pd.DestroyAsync([&] { order.emplace_back("pd"); }));
  ASSERT_OK(older.DestroyAsync([&] { order.emplace_back("older"); }));
  ASSERT_OK(newer.DestroyAsync([&] { order.emplace_back("newer"); }));
  EXPECT_TRUE(order.empty());
  EXPECT_FALSE(older.alive());
  adapter.Run();
  EXPECT_EQ(order, (Names{"newer", "older", "pd", "ca"}));
}

TEST_F(Tree, DestroyReleasesTheDeviceBeforeItReturns) {
  const Qp qp = Must(pd.OpenQp(1, QpType::kSmi));
  ASSERT_OK(ca.Destroy());
  EXPECT_EQ(adapter.open_channel_count(), 0U);
  EXPECT_FALSE(adapter.device_open());
}

TEST_F(Tree, HandlesToDestroyedObjectsGiveErrors) {
  const Av av = Must(pd.CreateAv({}));
  ASSERT_OK(al.Destroy());
  EXPECT_ERROR(av.Query(), kFailedPrecondition, "Av#4 was destroyed");
  EXPECT_ERROR(pd.CreateAv({}), kFailedPrecondition, "Pd#3");
  EXPECT_ERROR(ca.Destroy(), kFailedPrecondition, "Ca#2");
  EXPECT_ERROR(Av().Query(), kFailedPrecondition, "empty");
}

TEST_F(Tree, AChildKeepsItsParentsAndTheLastHandleTakesThemAlong) {
  Av av = Must(pd.CreateAv({}));
  pd = {};
  ca = {};
  EXPECT_TRUE(av.alive());
  av = {};
  adapter.Run();
  EXPECT_EQ(Must(al.DumpTree()), "Al#1 [refs 2, handles 1]\n");
}

TEST_F(Tree, TheLastHandleToTheAlClosesEverything) {
  al = {};
  EXPECT_FALSE(pd.alive());
  EXPECT_FALSE(adapter.device_open());
}

TEST_F(Tree, CloseNamesWhatIsStillHeld) {
  ca = {};
  EXPECT_ERROR(al.Close(), kFailedPrecondition, "still held: Pd#3 (1 handle)");
  EXPECT_FALSE(pd.alive());
}

TEST_F(Tree, CloseSucceedsWhenNothingIsHeld) {
  ca = {};
  pd = {};
  EXPECT_OK(al.Close());
}

TEST_F(Tree, ABlockingDestroyFromACallbackFailsInsteadOfHanging) {
  absl::Status status;
  ASSERT_OK(adapter.loop.Schedule(0s, [&] { status = pd.Destroy(); }));
  adapter.Run();
  EXPECT_ERROR(status, kFailedPrecondition, "from a callback");
  EXPECT_TRUE(pd.alive());
}

TEST_F(Tree, AnAlDroppedInACallbackFinishesClosingBeforeTheLoopStops) {
  bool dropped = false;
  ASSERT_OK(adapter.loop.Schedule(0s, [&] {
    al = {};
    dropped = true;
  }));
  ASSERT_OK(adapter.loop.RunUntil([&] { return dropped; }));
  EXPECT_FALSE(adapter.device_open());
}

TEST_F(Tree, QpsOfOnePortAndTypeShareAChannel) {
  const Qp first = Must(pd.OpenQp(1, QpType::kGsi));
  const Qp second = Must(Must(ca.AllocatePd()).OpenQp(1, QpType::kGsi));
  EXPECT_EQ(adapter.open_channel_count(), 1U);
  EXPECT_ERROR(pd.OpenQp(2, QpType::kGsi), kNotFound);
}

TEST_F(Tree, AFailedOpenLeavesNothingBehind) {
  EXPECT_ERROR(al.OpenCa("other"), kNotFound);
  adapter.Run();
  EXPECT_FALSE(Contains(Must(al.DumpTree()), "other"));
}

TEST_F(Tree, RemovalDestroysTheAdapterAndSaysWhy) {
  adapter.Raise(DeviceEvent::kRemoved);
  EXPECT_ERROR(pd.CreateAv({}), kUnavailable, "adapter fake0 was removed");
  EXPECT_FALSE(adapter.device_open());
  EXPECT_OK(al.OpenCa("fake0"));
}

TEST_F(Tree, AForkedChildGetsErrorsAndLeavesTheParentAlone) {
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = HasCode(ca.Query().status(), StatusCode::kFailedPrecondition, "fork") &&
                         !al.Destroy().ok() && !adapter.loop.Poll().ok();
    al = {};
    _exit(refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_OK(ca.Query());
}

}  // namespace
}  // namespace madrigal::internal
