// The libibverbs replacement, in what neither the handles' contract nor pyverbs reach.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <future>

#include "madrigal/test/verbs/bare_end.h"

namespace madrigal::testing_support {
namespace {

class Replacement : public testing::Test {
 protected:
  static ibv_send_wr Remote(ibv_wr_opcode opcode, const ibv_mr* region) {
    ibv_send_wr request{.opcode = opcode};
    const auto address = reinterpret_cast<uintptr_t>(region->addr);
    request.wr.rdma = {address, region->rkey};
    if (opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) request.wr.atomic = {address, 1, 0, region->rkey};
    return request;
  }

  ServedFabric served;
  const Simulation simulation = Must(served.fabric().OpenSimulation());
  BareEnd near{served, 0};
  BareEnd far{served, 7};
};

TEST_F(Replacement, EachChangeOfStateTakesExactlyItsAttributes) {
  for (const ibv_qp_type type : {IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD}) {
    near.qp = near.NewQp(type);
    EXPECT_EQ(near.MoveTo(IBV_QPS_ERR), EINVAL);
    EXPECT_EQ(near.MoveTo(IBV_QPS_RTR, near.MaskFor(IBV_QPS_RTR)), EINVAL);
    EXPECT_EQ(near.Receive({}), EINVAL);
    for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
      const int mask = near.MaskFor(state);
      EXPECT_EQ(near.Send({}), EINVAL);
      for (int left = mask; left != 0; left &= left - 1)
        EXPECT_EQ(near.MoveTo(state, mask & ~(left & -left)), EINVAL) << type << " " << state;
      EXPECT_EQ(near.MoveTo(state, mask | IBV_QP_CAP), EINVAL);
      EXPECT_EQ(near.MoveTo(state, mask | (type == IBV_QPT_UD ? IBV_QP_AV : IBV_QP_QKEY)), EINVAL);
      EXPECT_EQ(near.MoveTo(state, mask), 0);
      EXPECT_EQ(near.State(), state);
    }
    EXPECT_EQ(near.MoveTo(IBV_QPS_ERR), 0);
    EXPECT_EQ(near.MoveTo(IBV_QPS_RTS), EINVAL);
    EXPECT_EQ(near.MoveTo(IBV_QPS_RESET), 0);
  }
}

TEST_F(Replacement, WhatIsInUseOrFullSaysSo) {
  ConnectBoth(near, far);
  EXPECT_EQ(ibv_destroy_cq(near.cq), EBUSY);
  EXPECT_EQ(ibv_dealloc_pd(near.pd), EBUSY);
  EXPECT_EQ(ibv_destroy_comp_channel(near.channel), EBUSY);
  for (int count = 0; count < 16; ++count) EXPECT_EQ(near.Receive({}) | near.Send({}), 0);
  EXPECT_EQ(near.Receive({}), ENOMEM);
  EXPECT_EQ(near.Send({}), ENOMEM);
  ASSERT_EQ(near.MoveTo(IBV_QPS_ERR), 0);
  EXPECT_EQ(ibv_resize_cq(near.cq, 31), EINVAL);
  EXPECT_EQ(ibv_resize_cq(near.cq, 32), 0);
  EXPECT_EQ(near.Next().status, IBV_WC_WR_FLUSH_ERR);
  EXPECT_EQ(ibv_destroy_qp(near.qp) | ibv_destroy_cq(near.cq) | ibv_dereg_mr(near.mr) |
                ibv_dealloc_pd(near.pd),
            0);
}

TEST_F(Replacement, WhatIsLeftOutIsRefusedAsUnsupported) {
  const auto refusal = [](const void* made) { return made == nullptr ? errno : 0; };
  EXPECT_EQ(refusal(near.NewQp(IBV_QPT_RAW_PACKET)), EOPNOTSUPP);
  EXPECT_EQ(refusal(near.NewQp(IBV_QPT_XRC_SEND)), EOPNOTSUPP);
  EXPECT_EQ(refusal(ibv_alloc_mw(near.pd, IBV_MW_TYPE_1)), EOPNOTSUPP);
  EXPECT_EQ(refusal(ibv_reg_mr(near.pd, near.memory.data(), 8, IBV_ACCESS_ON_DEMAND)), EOPNOTSUPP);
  ibv_alloc_dm_attr device_memory{.length = 8};
  EXPECT_EQ(refusal(ibv_alloc_dm(near.context, &device_memory)), EOPNOTSUPP);
  ibv_cq_init_attr_ex timed{.cqe = 1, .wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP};
  EXPECT_EQ(refusal(ibv_create_cq_ex(near.context, &timed)), EOPNOTSUPP);
  ConnectBoth(near, far);
  EXPECT_EQ(near.MoveTo(IBV_QPS_RTS, IBV_QP_ALT_PATH), EOPNOTSUPP);
  EXPECT_EQ(near.Send({}, {.opcode = IBV_WR_LOCAL_INV}), EOPNOTSUPP);
}

TEST_F(Replacement, MemoryThatHasGoneGivesAnErrorCompletion) {
  void* const page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT_EQ(ibv_reg_mr(far.pd, page, 4096, BareEnd::kAccess), nullptr);
  EXPECT_EQ(errno, EFAULT);
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
  const ibv_mr* const theirs = ibv_reg_mr(far.pd, page, 4096, BareEnd::kAccess);
  const ibv_sge ours{reinterpret_cast<uintptr_t>(page), 8,
                     ibv_reg_mr(near.pd, page, 4096, BareEnd::kAccess)->lkey};
  mprotect(page, 4096, PROT_NONE);  // As munmap(), but nothing else can take its place.
  const auto status_of = [&](ibv_sge sge, const ibv_send_wr& request) {
    EXPECT_EQ(near.MoveTo(IBV_QPS_RESET) | far.MoveTo(IBV_QPS_RESET), 0);
    ConnectBoth(near, far);
    EXPECT_EQ(far.Receive({ours.addr, 8, theirs->lkey}) | near.Send(sge, request), 0);
    return near.Next().status;
  };
  for (const ibv_wr_opcode opcode :
       {IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD}) {
    EXPECT_EQ(status_of(near.SgeAt(0, 8), Remote(opcode, theirs)), IBV_WC_REM_ACCESS_ERR) << opcode;
    EXPECT_EQ(status_of(ours, Remote(opcode, far.mr)), IBV_WC_LOC_PROT_ERR) << opcode;
  }
  EXPECT_EQ(status_of(near.SgeAt(0, 8), {.opcode = IBV_WR_SEND}), IBV_WC_REM_OP_ERR);
  EXPECT_EQ(ibv_reg_mr(far.pd, page, 4096, IBV_ACCESS_REMOTE_READ), nullptr);
  munmap(page, 4096);
}

TEST_F(Replacement, AChannelTellsOfWhatItsCqWasArmedFor) {
  ConnectBoth(near, far);
  ASSERT_EQ(fcntl(far.channel->fd, F_SETFL, O_NONBLOCK), 0);
  ibv_cq* cq = nullptr;
  void* context = nullptr;
  ASSERT_EQ(ibv_req_notify_cq(far.cq, /*solicited_only=*/1), 0);
  EXPECT_EQ(far.Receive({}) | far.Receive({}) | near.Send({}), 0);
  EXPECT_EQ(far.Next().status, IBV_WC_SUCCESS);
  EXPECT_EQ(ibv_get_cq_event(far.channel, &cq, &context), -1);
  EXPECT_EQ(errno, EAGAIN);
  EXPECT_EQ(near.Send({}, {.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SOLICITED}), 0);
  ASSERT_TRUE(IsReadable(far.channel->fd, 60'000));
  EXPECT_EQ(ibv_get_cq_event(far.channel, &cq, &context), 0);
  EXPECT_EQ(std::pair(cq, context), std::pair(far.cq, static_cast<void*>(&far)));
  EXPECT_FALSE(IsReadable(far.channel->fd));

  // Destroying waits for the event that was taken, and drops the one that was not.
  EXPECT_EQ(ibv_req_notify_cq(far.cq, 0) | far.MoveTo(IBV_QPS_ERR) | far.Receive({}), 0);
  EXPECT_TRUE(IsReadable(far.channel->fd));
  ASSERT_EQ(ibv_destroy_qp(far.qp), 0);
  std::future<int> destroyed = std::async(std::launch::async, ibv_destroy_cq, far.cq);
  EXPECT_TRUE(WaitFor([&] { return !IsReadable(far.channel->fd); }));
  EXPECT_EQ(destroyed.wait_for(0s), std::future_status::timeout);
  ibv_ack_cq_events(far.cq, 1);
  EXPECT_EQ(destroyed.get(), 0);
}

TEST_F(Replacement, ADrainedQpKeepsNewSendsUntilItIsReadyAgain) {
  ConnectBoth(near, far);
  near.settings.en_sqd_async_notify = 1;
  ASSERT_EQ(near.MoveTo(IBV_QPS_SQD, IBV_QP_EN_SQD_ASYNC_NOTIFY), 0);
  EXPECT_TRUE(near.Hears(IBV_EVENT_SQ_DRAINED));
  near.memory[0] = 1;
  ASSERT_EQ(near.Send(near.SgeAt(0, 1), Remote(IBV_WR_RDMA_WRITE, far.mr)), 0);
  ASSERT_EQ(far.Send(far.SgeAt(8, 1), Remote(IBV_WR_RDMA_READ, near.mr)), 0);
  EXPECT_EQ(far.Next().status, IBV_WC_SUCCESS);
  EXPECT_EQ(far.memory[0], 0);
  ASSERT_EQ(near.MoveTo(IBV_QPS_RTS), 0);
  EXPECT_EQ(near.Next().status, IBV_WC_SUCCESS);
  EXPECT_EQ(far.memory[0], 1);
}

TEST_F(Replacement, ABatchOfAnExtendedQpIsPostedWholeOrNotAtAll) {
  ibv_qp_init_attr_ex attributes{.send_cq = near.cq,
                                 .recv_cq = near.cq,
                                 .cap = {2, 1, 1, 1},
                                 .qp_type = IBV_QPT_RC,
                                 .sq_sig_all = 1,
                                 .comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
                                 .pd = near.pd,
                                 .send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE};
  EXPECT_EQ(ibv_qp_to_qp_ex(near.qp), nullptr);
  near.qp = ibv_create_qp_ex(near.context, &attributes);
  ibv_qp_ex* const qp = ibv_qp_to_qp_ex(near.qp);
  ConnectBoth(near, far);
  const auto stage = [&](uint8_t first, uint8_t count) {
    ibv_wr_start(qp);
    for (uint8_t id = first; id < first + count; ++id) {
      qp->wr_id = id;
      ibv_wr_rdma_write(qp, far.mr->rkey, far.SgeAt(id, 1).addr);
      ibv_wr_set_inline_data(qp, &id, 1);
    }
  };
  stage(1, 3);
  EXPECT_EQ(ibv_wr_complete(qp), ENOMEM);
  stage(4, 1);
  ibv_wr_abort(qp);
  stage(5, 2);
  EXPECT_EQ(ibv_wr_complete(qp), 0);
  for (const uint64_t id : {5, 6}) EXPECT_EQ(near.Next().wr_id, id);
  EXPECT_EQ(std::vector(far.memory.begin(), far.memory.begin() + 7),
            (std::vector<uint8_t>{0, 0, 0, 0, 0, 5, 6}));
}

TEST_F(Replacement, APortsChangesAreEvents) {
  ASSERT_OK(simulation.SetLinkUp(Host(7), 1, false));
  EXPECT_TRUE(far.Hears(IBV_EVENT_PORT_ERR));
  EXPECT_EQ(far.Port().state, IBV_PORT_DOWN);
  ASSERT_OK(simulation.SetLinkUp(Host(7), 1, true));
  EXPECT_TRUE(far.Hears(IBV_EVENT_PORT_ACTIVE));
  ASSERT_OK(simulation.MoveManager(Host(3)));
  EXPECT_TRUE(far.Hears(IBV_EVENT_SM_CHANGE));
  EXPECT_TRUE(far.Hears(IBV_EVENT_CLIENT_REREGISTER));
  ASSERT_OK(simulation.SetLid(Host(7), Lid{99}));
  EXPECT_TRUE(far.Hears(IBV_EVENT_LID_CHANGE));
}

TEST_F(Replacement, ARemovedAdapterOrAStoppedDaemonIsFatal) {
  ConnectBoth(near, far);
  EXPECT_EQ(near.Receive({}) | far.Receive({}), 0);
  ASSERT_OK(simulation.SetAdapterPresent(Host(7), false));
  EXPECT_TRUE(far.Hears(IBV_EVENT_DEVICE_FATAL));
  EXPECT_EQ(OpenContextOn(served, 7), nullptr);
  served.Stop();
  EXPECT_TRUE(near.Hears(IBV_EVENT_DEVICE_FATAL));
  for (const BareEnd* end : {&near, &far}) {
    EXPECT_EQ(end->Next().status, IBV_WC_WR_FLUSH_ERR);
    EXPECT_EQ(ibv_alloc_pd(end->context), nullptr);
    EXPECT_EQ(errno, EIO);
    EXPECT_EQ(ibv_destroy_qp(end->qp), 0);
  }
}

TEST_F(Replacement, AReaderSeesTheDeviceAndCannotOpenIt) {
  served.MeetStrangers(true);
  EXPECT_EQ(OpenContextOn(served, 1), nullptr);
  EXPECT_EQ(errno, EACCES);
}

TEST_F(Replacement, AForkedChildCannotDisturbItsParentsQps) {
  ConnectBoth(near, far);
  const pid_t child = fork();
  if (child == 0) {
    ibv_wc completion{};
    _exit(near.Send({}) == EIO && ibv_poll_cq(near.cq, 1, &completion) < 0 &&
                  ibv_destroy_qp(near.qp) == EIO && ibv_close_device(near.context) == 0
              ? 0
              : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  ASSERT_EQ(near.Send(near.SgeAt(0, 1), Remote(IBV_WR_RDMA_WRITE, far.mr)), 0);
  EXPECT_EQ(near.Next().status, IBV_WC_SUCCESS);
}

TEST_F(Replacement, AForkedChildDoesNotKeepItsParentsQpsInTheDaemon) {
  std::optional<BareEnd> closed(std::in_place, served, 3);
  ConnectBoth(near, *closed);
  const pid_t child = fork();
  if (child == 0) pause();
  closed.reset();
  EXPECT_EQ(near.Send({}), 0);
  EXPECT_EQ(near.Next().status, IBV_WC_RETRY_EXC_ERR);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace
}  // namespace madrigal::testing_support
