// A datagram QP whose adapter fails it, or whose port gets another P_Key table.

#include <sys/mount.h>

#include <fstream>

#include <infiniband/verbs.h>

#include "madrigal/test/kernel/on_rxe.h"
#include "madrigal/test/support/daemon_process.h"

namespace {
ibv_qp* latest_verbs_qp = nullptr;
}  // namespace

extern "C" ibv_qp* __real_ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* attributes);
extern "C" ibv_qp* __wrap_ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* attributes) {
  return latest_verbs_qp = __real_ibv_create_qp(pd, attributes);
}

namespace madrigal::testing_support {
namespace {

// A QP that answers every request, and asks another that does.
struct EchoingQp {
  EchoingQp(const Port& port, uint64_t device)
      : qp(Must(DatagramQp::Create(port.pool_key(), 1, {.q_key = kGroupQKey}))),
        service(Must(MadService::Create(qp, port.pool_key(), VendorService({Method::kSet}, Echo)))),
        address(AddressOfRxe(device)) {
    address.qp = Must(qp.QueryNumber());
    address.q_key = kGroupQKey;
  }

  absl::Status Ask(const EchoingQp& other) const {
    return service.Request(Must(service.NewMad(Method::kSet)), other.address).status();
  }

  ibv_qp_attr Query() const {
    ibv_qp_attr now{};
    ibv_qp_init_attr unused{};
    EXPECT_EQ(ibv_query_qp(verbs, &now, IBV_QP_STATE | IBV_QP_PKEY_INDEX, &unused), 0);
    return now;
  }

  void Fail() const {
    ibv_qp_attr failed{.qp_state = IBV_QPS_ERR};
    EXPECT_EQ(ibv_modify_qp(verbs, &failed, IBV_QP_STATE), 0);
  }

  const DatagramQp qp;
  ibv_qp* const verbs = latest_verbs_qp;
  const MadService service;
  Address address;
};

class QpRecovery : public OnRxe {
 protected:
  bool AwaitBothWays() const {
    return WaitFor([&] { return far.Ask(near).ok(); }) && near.Ask(far).ok();
  }
  bool AwaitOutage() const {
    return WaitFor([&] { return absl::IsUnavailable(near.qp.QueryNumber().status()); });
  }

  const EchoingQp near{port, 0};
  const Port far_port = Must(fabric.OpenPort({.ca_name = "rxe1"}));
  const EchoingQp far{far_port, 1};
};

TEST_F(QpRecovery, AQpThatOnlyAnswersComesBackFromEachErrorWithItsNumber) {
  for (int round = 0; round < 3; ++round) {
    near.Fail();
    ASSERT_TRUE(AwaitBothWays());
  }
  EXPECT_EQ(Must(near.qp.QueryNumber()), near.address.qp);
}

TEST_F(QpRecovery, AFailedCompletionQueueIsReportedToTheOwner) {
  // The flushed receives then overrun it.
  ASSERT_EQ(ibv_resize_cq(near.verbs->recv_cq, 1), 0);
  near.Fail();
  ASSERT_TRUE(AwaitOutage());
  EXPECT_ERROR(near.Ask(far), kUnavailable, "completion queue has failed");
}

// Soft-RoCE has one P_Key and ignores the index. So a folder covers its table in the guest's sysfs,
// and the event is that of a port which has become Active.
class QpPartition : public QpRecovery {
 protected:
  static constexpr const char* kTable = "/sys/class/infiniband/rxe0/ports/1/pkeys";

  QpPartition() { EXPECT_EQ(mount(folder_.c_str(), kTable, nullptr, MS_BIND, nullptr), 0); }
  ~QpPartition() override { umount(kTable); }

  void SetTable(const char* first, const char* second) const {
    std::ofstream(folder_ + "/0") << first << '\n';
    std::ofstream(folder_ + "/1") << second << '\n';
    OutputOf(SplitWords("ip link set v0 down"));
    OutputOf(SplitWords("ip link set v0 up"));
  }

 private:
  const std::string folder_ = NewFolder();
};

TEST_F(QpPartition, AQpFollowsItsKeyAndIsOutOfServiceWhileThePortLacksIt) {
  ASSERT_EQ(near.Query().pkey_index, 0);
  SetTable("0x8001", "0xffff");
  EXPECT_TRUE(WaitFor([&] { return near.Query().pkey_index == 1; }));
  EXPECT_TRUE(AwaitBothWays());

  SetTable("0x8001", "0x8002");
  ASSERT_TRUE(AwaitOutage());
  EXPECT_ERROR(near.Ask(far), kUnavailable, "P_Key 0xffff is not in the local port's table");
  EXPECT_EQ(near.Query().qp_state, IBV_QPS_RESET);

  SetTable("0xffff", "0x8002");
  EXPECT_TRUE(AwaitBothWays());
  EXPECT_EQ(near.Query().pkey_index, 0);
}

}  // namespace
}  // namespace madrigal::testing_support
