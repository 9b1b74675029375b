// UC and UD on the libibverbs replacement.

#include "madrigal/mad/datagram_qp.h"
#include "madrigal/test/verbs/bare_end.h"

namespace madrigal::testing_support {
namespace {

constexpr uint32_t kGrhSize = sizeof(ibv_grh);

class Datagrams : public testing::Test {
 protected:
  Datagrams() { ConnectBoth(sender, receiver); }

  ibv_wc_status SendTo(ibv_ah_attr address, uint32_t qp, uint32_t size,
                       uint32_t q_key = BareEnd::kQKey) const {
    ibv_send_wr request{.opcode = IBV_WR_SEND};
    request.wr.ud = {ibv_create_ah(sender.pd, &address), qp, q_key};
    EXPECT_EQ(sender.Send(sender.SgeAt(0, size), request) | ibv_destroy_ah(request.wr.ud.ah), 0);
    return sender.Next().status;
  }
  ibv_wc_status Send(uint32_t size, uint32_t q_key = BareEnd::kQKey) const {
    return SendTo(sender.settings.ah_attr, receiver.qp->qp_num, size, q_key);
  }

  const ServedFabric served;
  BareEnd sender{served, 0, IBV_QPT_UD};
  BareEnd receiver{served, 7, IBV_QPT_UD};
};

TEST_F(Datagrams, OneWithTheWrongQKeyOrNoReceiveIsDropped) {
  ibv_qp* const without_receives = std::exchange(receiver.qp, receiver.NewQp(IBV_QPT_UD));
  receiver.ConnectTo(sender);
  ASSERT_EQ(receiver.Receive(receiver.SgeAt(0, 100)), 0);
  EXPECT_EQ(SendTo(sender.settings.ah_attr, without_receives->qp_num, 1), IBV_WC_SUCCESS);
  EXPECT_EQ(Send(2, BareEnd::kQKey + 1), IBV_WC_SUCCESS);
  EXPECT_EQ(Send(3, 0x8000'0000), IBV_WC_SUCCESS);  // That stands for the sender's own.
  const ibv_wc completion = receiver.Next();
  EXPECT_EQ(
      std::tuple(completion.byte_len, completion.src_qp, completion.slid, completion.wc_flags),
      std::tuple(kGrhSize + 3, sender.qp->qp_num, sender.Port().lid, 0U));
  // The dropped one has not waited for a receive.
  receiver.qp = without_receives;
  ASSERT_EQ(receiver.Receive(receiver.SgeAt(0, 100)), 0);
  EXPECT_EQ(Send(4), IBV_WC_SUCCESS);
  EXPECT_EQ(receiver.Next().byte_len, kGrhSize + 4);
}

TEST_F(Datagrams, NoneIsLostOnlyBecauseTheReceivingProgramIsBehind) {
  constexpr uint32_t kCount = 4;
  ASSERT_EQ(receiver.Receive(receiver.SgeAt(0, 100)), 0);
  for (uint32_t size = 0; size < kCount; ++size) EXPECT_EQ(Send(size), IBV_WC_SUCCESS);
  // Each completion stays in the CQ until the next receive has been posted.
  for (uint32_t size = 0; size < kCount && !HasFailure(); ++size) {
    ASSERT_EQ(receiver.Receive(receiver.SgeAt(0, 100)), 0);
    EXPECT_EQ(receiver.Next().byte_len, kGrhSize + size);
  }
}

TEST_F(Datagrams, OneThatIsTooLongStopsTheSendQueueOrFailsTheReceive) {
  EXPECT_EQ(Send(4097), IBV_WC_LOC_LEN_ERR);
  EXPECT_EQ(sender.State(), IBV_QPS_SQE);
  EXPECT_EQ(Send(1), IBV_WC_WR_FLUSH_ERR);
  ASSERT_EQ(sender.MoveTo(IBV_QPS_RTS) | receiver.Receive(receiver.SgeAt(0, kGrhSize + 4095)), 0);
  EXPECT_EQ(Send(4096), IBV_WC_SUCCESS);
  EXPECT_EQ(receiver.Next().status, IBV_WC_LOC_LEN_ERR);
}

TEST_F(Datagrams, AGroupsPacketsReachTheQpsThatAreAttachedAtPortsThatHaveJoined) {
  const Fabric fabric = served.Connect();
  const Port port = Must(fabric.OpenPort({}, Host(7)));
  const Port senders_port = Must(fabric.OpenPort({}, Host(0)));
  const Membership senders = Must(Must(senders_port.OpenSaClient()).Join(GroupQuery(1)));
  const Membership receivers = Must(Must(port.OpenSaClient()).Join(GroupQuery(1)));
  ASSERT_OK(senders.Wait());
  ASSERT_OK(receivers.Wait());
  const uint16_t lid = Raw(Must(receivers.Query()).Get(McMemberRecord::kMlid));
  const auto group = std::bit_cast<ibv_gid>(ToBytes(GroupGid(1)));
  BareEnd stranger(served, 5, IBV_QPT_UD);
  stranger.ConnectTo(sender);
  for (const BareEnd* end : {&receiver, &stranger})
    ASSERT_EQ(ibv_attach_mcast(end->qp, &group, lid) | end->Receive(end->SgeAt(0, 100)), 0);
  EXPECT_EQ(ibv_attach_mcast(receiver.qp, &group, 5), EINVAL);
  EXPECT_EQ(
      SendTo({.grh = {.dgid = group}, .dlid = lid, .is_global = 1, .port_num = 1}, 0xFF'FFFF, 5),
      IBV_WC_SUCCESS);
  const ibv_wc completion = receiver.Next();
  EXPECT_EQ(std::pair(completion.byte_len, completion.wc_flags),
            std::pair(kGrhSize + 5, unsigned{IBV_WC_GRH}));
  const auto& grh = *reinterpret_cast<ibv_grh*>(receiver.memory.data());
  EXPECT_EQ(GidFromBytes(grh.sgid.raw), Must(senders_port.Query()).gid());
  EXPECT_EQ(GidFromBytes(grh.dgid.raw), GroupGid(1));
  EXPECT_EQ(SendTo({.dlid = stranger.Port().lid, .port_num = 1}, stranger.qp->qp_num, 6),
            IBV_WC_SUCCESS);
  EXPECT_EQ(stranger.Next().byte_len, kGrhSize + 6);
  EXPECT_EQ(ibv_destroy_qp(receiver.qp), EBUSY);
  EXPECT_EQ(ibv_detach_mcast(receiver.qp, &group, lid), 0);
  EXPECT_EQ(ibv_detach_mcast(receiver.qp, &group, lid), EINVAL);
  EXPECT_EQ(ibv_destroy_qp(receiver.qp), 0);
}

TEST_F(Datagrams, AMadReachesTheLibrarysDatagramQpButNeverQp0) {
  const Port port = Must(served.Connect({.own_thread = true}).OpenPort({}, Host(7)));
  const DatagramQp qp = Must(DatagramQp::Create(port.pool_key(), 1, {.q_key = BareEnd::kQKey}));
  const MadService echo =
      Must(MadService::Create(qp, port.pool_key(),
                              {.management_class = ManagementClass{0x09},
                               .methods = {Method::kGet},
                               .on_request = [](const MadService& service, Mad request) {
                                 EXPECT_OK(service.Reply(std::move(request)));
                               }}));
  const auto ask = [&](ManagementClass management_class, uint32_t number) {
    Packet request;
    request.Set(Header::kBaseVersion, 1)
        .Set(Header::kClass, management_class)
        .Set(Header::kClassVersion, 1)
        .Set(Header::kMethod, Method::kGet)
        .Set(Header::kAttribute, NodeInfo::kId)
        .Set(Header::kTid, number);
    std::ranges::copy(request.bytes, sender.memory.begin());
    ibv_send_wr send{.opcode = IBV_WR_SEND};
    send.wr.ud = {ibv_create_ah(sender.pd, &sender.settings.ah_attr), number, BareEnd::kQKey};
    EXPECT_EQ(sender.Send(sender.SgeAt(0, kMadSize), send), 0);
    EXPECT_EQ(sender.Next().opcode, IBV_WC_SEND);
  };
  ASSERT_EQ(sender.Receive(sender.SgeAt(1000, kGrhSize + kMadSize)), 0);
  ask(ManagementClass::kSubnetLidRouted, kSmiQp);
  ask(ManagementClass{0x09}, Must(qp.QueryNumber()));
  EXPECT_EQ(sender.Next().src_qp, Must(qp.QueryNumber()));
  EXPECT_EQ(Packet::FromBytes(ByteView(sender.memory).subspan(1000 + kGrhSize, kMadSize))
                .Get(Header::kMethod),
            Method::kGetResponse);
}

TEST(UnreliableConnection, LosesWholeMessagesAndCorruptsNone) {
  constexpr uint32_t kSize = 8 * 1024;
  const ServedFabric served;
  const Simulation simulation = Must(served.fabric().OpenSimulation());
  BareEnd sender(served, 0, IBV_QPT_UC);
  BareEnd receiver(served, 7, IBV_QPT_UC);
  ConnectBoth(sender, receiver);
  EXPECT_EQ(sender.Send({}, {.opcode = IBV_WR_RDMA_READ}), EINVAL);
  ASSERT_OK(simulation.SetLinkLoss(Host(7), 1, 8));
  for (uint8_t number = 1; number <= 16; ++number) {
    if (number == 16) {
      EXPECT_EQ(ibv_detach_mcast(sender.qp, &sender.settings.ah_attr.grh.dgid, 0),
                EINVAL);  // A call empties the ring.
      ASSERT_OK(simulation.SetLinkLoss(Host(7), 1, 0));
    }
    std::fill_n(sender.memory.begin(), kSize, number);
    ASSERT_EQ(receiver.Receive(receiver.SgeAt(size_t{number} * kSize, kSize), number), 0);
    ASSERT_EQ(
        sender.Send(sender.SgeAt(0, kSize), {.opcode = IBV_WR_SEND_WITH_IMM, .imm_data = number}),
        0);
    EXPECT_EQ(sender.Next().status, IBV_WC_SUCCESS);
  }
  int count = 0;
  for (ibv_wc completion{}; completion.imm_data != 16; ++count) {
    completion = receiver.Next();
    ASSERT_EQ(completion.status, IBV_WC_SUCCESS);
    const uint8_t* const bytes = &receiver.memory[completion.wr_id * kSize];
    EXPECT_EQ(std::count(bytes, bytes + kSize, completion.imm_data), kSize);
  }
  EXPECT_TRUE(count > 1 && count < 16) << count;
}

}  // namespace
}  // namespace madrigal::testing_support
