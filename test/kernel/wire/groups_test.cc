// The daemon's multicast groups on a port that it shares with the kernel's IPoIB. OpenSM keeps no
// count of joins, so one leave takes the port out for everyone.

#include <csignal>
#include <fstream>

#include "madrigal/mad/sa/internal/request.h"
#include "madrigal/test/kernel/wire/cold_rig.h"

namespace madrigal::testing_support {
namespace {

constexpr const char* kBroadcast = "ff12:401b:ffff::ffff:ffff";
constexpr const char* kAllHosts = "ff12:401b:ffff::1";
constexpr const char* kNotOfIpoib = "ff12:0:ffff::1";

class Groups : public testing::Test {
 protected:
  // Or the kernel would wait long for the answers to its leaves when the device goes.
  ~Groups() override { RunToEnd(SplitWords("ip link set ib0 down")); }

  // Returns once it is in all of them.
  static std::unique_ptr<DaemonProcess> StartDaemonIn(const std::vector<std::string>& groups) {
    const std::string config = NewFolder() + "/config";
    for (const std::string& group : groups)
      std::ofstream(config, std::ios::app)
          << "[[join]]\nq_key = 0x0b1b\nmgid = \"" << group << "\"\n";
    auto daemon = std::make_unique<DaemonProcess>("--fabric rdma -C wire0 --config " + config);
    EXPECT_TRUE(daemon->AwaitLog(": registered", groups.size())) << daemon->process().ErrorsSoFar();
    return daemon;
  }

  static void Stop(DaemonProcess& daemon) { EXPECT_EQ(daemon.process().Stop(SIGTERM).status, 0); }

  // Returns once the kernel has sent its own joins.
  void StartIpoib() const {
    const auto joins = [&] { return Count(Method::kSet, kAllHosts); };
    const size_t before = joins();
    OutputOf(SplitWords("ip link set ib0 up"));
    ASSERT_TRUE(WaitFor([&] { return joins() > before && IsMember(kAllHosts); }));
  }

  // The question goes by the same port, and so behind any leave.
  bool IsMember(const std::string& group) const {
    return CountOf(OutputOf(Stock("saquery -C wire0 --smkey 1 MCMR --mgid " + group)),
                   ToString(rig.PortOf(ColdRig::kHost).gid()) + "\n") > 0;
  }

  // How many such requests for the group the port has sent.
  size_t Count(Method method, const std::string& group) const {
    return std::ranges::count_if(rig.Sent("wire0", ManagementClass::kSubnetAdministration),
                                 [&](const auto& sent) {
                                   return sent.mad.Get(Header::kMethod) == method &&
                                          sent.mad.Get(Header::kAttribute) == McMemberRecord::kId &&
                                          ToString(internal::QueryIn<McMemberRecord>(sent.mad.bytes)
                                                       .record.Get(McMemberRecord::kMgid)) == group;
                                 });
  }

  void ExpectNeverLeft(const std::string& group) const {
    EXPECT_TRUE(IsMember(group)) << group;
    EXPECT_EQ(Count(Method::kDelete, group), 0U) << group;
  }

  const ColdRig rig;
  const KernelOpenSm manager{rig.OpenSmOnWire1()};
};

TEST_F(Groups, IpoibIsStillInItsGroupsAfterTheDaemonHasComeAndGone) {
  StartIpoib();
  Stop(*StartDaemonIn({kBroadcast, kAllHosts}));
  ExpectNeverLeft(kBroadcast);
  ExpectNeverLeft(kAllHosts);
}

TEST_F(Groups, IpoibKeepsTheGroupsThatItJoinedAfterTheDaemon) {
  ASSERT_FALSE(IsMember(kBroadcast));
  const auto daemon = StartDaemonIn({kBroadcast, kAllHosts});
  StartIpoib();
  Stop(*daemon);
  ExpectNeverLeft(kBroadcast);
  ExpectNeverLeft(kAllHosts);
}

TEST_F(Groups, AGroupIsLeftOnceAndOnlyByTheDaemonThatBroughtThePortIn) {
  const auto first = StartDaemonIn({kNotOfIpoib});
  Stop(*StartDaemonIn({kNotOfIpoib}));
  ExpectNeverLeft(kNotOfIpoib);

  Stop(*first);
  EXPECT_FALSE(IsMember(kNotOfIpoib));
  EXPECT_EQ(Count(Method::kDelete, kNotOfIpoib), 1U);
  EXPECT_FALSE(Contains(manager.Log(), "ERR 1B25"));
}

}  // namespace
}  // namespace madrigal::testing_support
