#include "madrigal/test/cm/manager_contract.h"

#include "madrigal/mad/cm/engine/messages.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;
using Kind = CmEvent::Kind;

constexpr uint16_t kServicePort = 7471;

// Linux takes the first two bytes of a REQ's data for those of a CmIpHeader, also with AF_IB.
std::vector<uint8_t> DataOf(uint8_t mark, size_t size = 3) {
  std::vector<uint8_t> data(size);
  data[2] = mark;
  return data;
}

// Runs a test with each of the two as the end that connects.
void InBothRoles(CmDriver& one, CmDriver& other,
                 const std::function<void(CmDriver& active, CmDriver& passive)>& test) {
  for (const auto& [active, passive] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    SCOPED_TRACE(active == &one ? "the subject connects" : "the subject listens");
    passive->Listen(kServicePort);
    test(*active, *passive);
  }
}

struct Handshake {
  CmEvent request;
  CmEvent response;
};

// Up to the RTU.
Handshake Shake(CmDriver& active, CmDriver& passive, uint32_t qp) {
  active.Connect(passive.AddressOf(kServicePort),
                 {.qp = qp, .retries = 5, .rnr_retries = 6, .private_data = DataOf(1)});
  const CmEvent request = passive.Next(Kind::kConnectRequest);
  passive.Do(request.id,
             cm_step::Accept{{.qp = qp + 1, .rnr_retries = 4, .private_data = DataOf(2)}});
  const CmEvent response = active.Next(Kind::kConnectResponse);
  active.Do(response.id, cm_step::Establish());
  return {request, response};
}

// A host that has no CM but the test.
class HandPeer {
 public:
  explicit HandPeer(const ManagerStage& stage)
      : port_(Must(stage.fabric.OpenPort({}, "node00005"))),
        own_(Must(port_.Query())),
        subject_(Must(stage.subject.Query())),
        service_(Must(port_.OpenService({.management_class = ManagementClass::kCommunication,
                                         .methods = {Method::kSend},
                                         .on_request = std::bind_front(&HandPeer::Keep, this)}))) {}

  CmAddress address() const { return {CmAddress::Family::kGid, own_.gid(), kService}; }

  // Its timers are short: a REP is tried 3 times, 64 ms apart.
  CmReq Req(uint32_t id, uint32_t qp) const {
    const PathRecord path = PathRecord()
                                .Set(PathRecord::kSourceGid, own_.gid())
                                .Set(PathRecord::kDestinationGid, subject_.gid())
                                .Set(PathRecord::kSourceLid, own_.lid)
                                .Set(PathRecord::kDestinationLid, subject_.lid)
                                .Set(PathRecord::kPKey, kDefaultPKey)
                                .Set(PathRecord::kMtu, Mtu::k1024);
    return MakeReq(path, kService, {.qp = qp}, 0)
        .Set(CmReq::kLocalId, id)
        .Set(CmReq::kCaGuid, own_.guid)
        .Set(CmReq::kLocalResponseTimeout, 14)
        .Set(CmReq::kCmRetries, 2);
  }

  template <typename Message>
  void Send(const Message& message) {
    Mad mad = Must(service_.NewMad(Method::kSend));
    std::ranges::copy(CmPacket(message, kTid).bytes, mad.bytes().begin());
    EXPECT_OK(service_.Send(std::move(mad), Address{.lid = subject_.lid}));
  }

  // Throws if another comes.
  template <typename Message>
  Message Next() {
    if (!port_.loop().RunUntil([this] { return count_ > taken_; }, 60s).ok())
      throw std::runtime_error(fmt::format("no message {:#x} has come", Raw(Message::kId)));
    const Packet& packet = packets_.at(taken_++);
    if (packet.Get(Header::kAttribute) != Message::kId) {
      throw std::runtime_error(fmt::format("message {:#x} has come, not {:#x}",
                                           Raw(packet.Get(Header::kAttribute)), Raw(Message::kId)));
    }
    return CmMessageIn<Message>(packet);
  }
  bool latest_repeats_tid() const { return TidLowOf(packets_.at(taken_ - 1).bytes) == kTid; }

  // The answer to a DREQ for no connection must be the next message.
  void ExpectSilence() {
    Send(CmDreq().Set(CmDreq::kLocalId, 0xDEAD).Set(CmDreq::kRemoteId, 0xBEEF));
    const auto drep = Next<CmDrep>();
    EXPECT_EQ(drep.Get(CmDrep::kLocalId), 0xBEEF);
    EXPECT_EQ(drep.Get(CmDrep::kRemoteId), 0xDEAD);
  }

  static constexpr uint64_t kService = ServiceIdOf(PortSpace::kTcp, kServicePort);

 private:
  static constexpr uint64_t kTid = 0x7777;

  void Keep(const MadService& /*service*/, const Mad& mad) {
    packets_.at(count_) = Packet::FromBytes(mad.bytes());
    ++count_;
  }

  const Port port_;
  const PortAttributes own_;
  const PortAttributes subject_;
  std::array<Packet, 64> packets_;
  std::atomic<size_t> count_ = 0;
  size_t taken_ = 0;
  const MadService service_;
};

TEST_P(ManagerContract, ConnectsWithOursAndBothQpsGetMatchingSettings) {
  InBothRoles(subject, ours, [](CmDriver& active, CmDriver& passive) {
    const auto [request, response] = Shake(active, passive, 0x500);
    passive.Next(Kind::kEstablished);
    EXPECT_EQ(request.private_data, DataOf(1, 92));
    EXPECT_EQ(response.private_data, DataOf(2, 196));
    const CmQpSettings& near = response.qp;
    const CmQpSettings& far = request.qp;
    EXPECT_EQ(std::tie(near.peer.qp, near.retries, near.rnr_retries), std::tuple(0x501, 5, 4));
    EXPECT_EQ(std::tie(far.peer.qp, far.retries, far.rnr_retries), std::tuple(0x500, 5, 6));
    EXPECT_EQ(std::tie(near.send_psn, near.receive_psn, near.mtu, near.ack_timeout),
              std::tie(far.receive_psn, far.send_psn, far.mtu, far.ack_timeout));
    EXPECT_EQ(near.ack_timeout, 19);
    EXPECT_NE(near.peer.lid, far.peer.lid);
  });
}

TEST_P(ManagerContract, EitherEndDisconnectsFromOurs) {
  InBothRoles(subject, ours, [](CmDriver& active, CmDriver& passive) {
    for (const bool active_begins : {true, false}) {
      const auto [request, response] = Shake(active, passive, active_begins ? 0x500 : 0x600);
      passive.Next(Kind::kEstablished);
      std::array ends{std::pair(&active, response.id), std::pair(&passive, request.id)};
      if (!active_begins) std::ranges::reverse(ends);
      ends[0].first->Do(ends[0].second, cm_step::Disconnect());
      EXPECT_EQ(ends[1].first->Next(Kind::kDisconnected).id, ends[1].second);
      ends[1].first->Do(ends[1].second, cm_step::Disconnect());
      EXPECT_EQ(ends[0].first->Next(Kind::kDisconnected).id, ends[0].second);
    }
  });
}

TEST_P(ManagerContract, RejectsAndIsRejectedByOursForTheSameReasons) {
  InBothRoles(subject, ours, [](CmDriver& active, CmDriver& passive) {
    active.Connect(passive.AddressOf(9), {.qp = 0x500});
    active.Next(Kind::kRejected, 8);

    active.Connect(passive.AddressOf(kServicePort), {.qp = 0x500});
    passive.Do(passive.Next(Kind::kConnectRequest).id, cm_step::Reject{.private_data = DataOf(3)});
    EXPECT_EQ(active.Next(Kind::kRejected, 28).private_data, DataOf(3, 148));

    const CmId hasty = active.Connect(passive.AddressOf(kServicePort), {.qp = 0x500});
    passive.Do(passive.Next(Kind::kConnectRequest).id, cm_step::Accept{{.qp = 0x501}});
    active.Next(Kind::kConnectResponse);
    active.Do(hasty, cm_step::Destroy());
    passive.Next(Kind::kRejected, 28);
  });
}

TEST_P(ManagerContract, AQpThatIsOfferedAgainEndsItsStaleConnectionWithOurs) {
  InBothRoles(subject, ours, [](CmDriver& active, CmDriver& passive) {
    const auto [request, response] = Shake(active, passive, 0x500);
    passive.Next(Kind::kEstablished);
    active.Connect(passive.AddressOf(kServicePort), {.qp = 0x500});
    active.Next(Kind::kRejected, 10);
    EXPECT_EQ(active.Next(Kind::kDisconnected).id, response.id);
    active.Do(response.id, cm_step::Disconnect());
    EXPECT_EQ(passive.Next(Kind::kDisconnected).id, request.id);
  });
}

// The REP comes again after 4 s.
TEST_P(ManagerContract, ALostRtuIsMadeUpForWithOurs) {
  const Simulation simulation = Must(stage.fabric.OpenSimulation());
  const auto lose = [&](double percent) {
    for (const char* node : {kSubjectNode, "node00006"})
      EXPECT_OK(
          simulation.SetAttributeLoss(node, ManagementClass::kCommunication, CmRtu::kId, percent));
  };
  InBothRoles(subject, ours, [&](CmDriver& active, CmDriver& passive) {
    lose(100);
    const Instant start = stage.fabric.loop().now();
    Shake(active, passive, 0x500);
    // This follows the RTU on its way.
    active.Connect(passive.AddressOf(9), {.qp = 0x600});
    active.Next(Kind::kRejected, 8);
    lose(0);
    passive.Next(Kind::kEstablished);
    EXPECT_GT(stage.fabric.loop().now() - start, 4s);
  });
}

TEST_P(ManagerContract, ARepeatedReqGetsAnMraThenSilenceAndAfterARejectionIsNew) {
  HandPeer peer(stage);
  subject.Listen(kServicePort);
  const CmReq req = peer.Req(1, 0x500).Set(CmReq::kLocalResponseTimeout, 24);
  peer.Send(req);
  const CmId first = subject.Next(Kind::kConnectRequest).id;
  peer.Send(req);
  const auto mra = peer.Next<CmMra>();
  EXPECT_EQ(mra.Get(CmMra::kRemoteId), 1);
  EXPECT_EQ(mra.Get(CmMra::kAnswered), CmAnswered::kReq);
  EXPECT_EQ(mra.Get(CmMra::kServiceTimeout), 24);

  subject.Do(first, cm_step::Reject());
  const auto rej = peer.Next<CmRej>();
  EXPECT_EQ(rej.Get(CmRej::kReason), RejectReason::kConsumer);
  EXPECT_EQ(rej.Get(CmRej::kLocalId), mra.Get(CmMra::kLocalId));

  peer.Send(req);
  subject.Do(subject.Next(Kind::kConnectRequest).id, cm_step::Accept{{.qp = 0x501}});
  EXPECT_EQ(peer.Next<CmRep>().Get(CmRep::kQp), 0x501);
  EXPECT_TRUE(peer.latest_repeats_tid());
  peer.Send(req);
  peer.ExpectSilence();
}

TEST_P(ManagerContract, WithNoRtuTheRepIsTriedAsOftenAsTheReqAllows) {
  HandPeer peer(stage);
  subject.Listen(kServicePort);
  peer.Send(peer.Req(1, 0x500));
  subject.Do(subject.Next(Kind::kConnectRequest).id, cm_step::Accept{{.qp = 0x501}});
  const auto rep = peer.Next<CmRep>();
  EXPECT_EQ(peer.Next<CmRep>(), rep);
  EXPECT_EQ(peer.Next<CmRep>(), rep);
  subject.Next(Kind::kUnreachable, -ETIMEDOUT);
}

TEST_P(ManagerContract, ARepeatedRepGetsTheRtuAgainAndADreqMustNameTheQp) {
  HandPeer peer(stage);
  const CmId id = subject.Connect(peer.address(), {.qp = 0x500});
  const uint32_t theirs = peer.Next<CmReq>().Get(CmReq::kLocalId);
  const CmRep rep = MakeRep({.qp = 0x501}, 0).Set(CmRep::kLocalId, 1).Set(CmRep::kRemoteId, theirs);
  peer.Send(rep);
  subject.Next(Kind::kConnectResponse);
  subject.Do(id, cm_step::Establish());
  const auto rtu = peer.Next<CmRtu>();
  peer.Send(rep);
  EXPECT_EQ(peer.Next<CmRtu>(), rtu);

  CmDreq dreq = CmDreq().Set(CmDreq::kLocalId, 1).Set(CmDreq::kRemoteId, theirs);
  peer.Send(dreq.Set(CmDreq::kRemoteQp, 0x999));
  peer.ExpectSilence();
  peer.Send(dreq.Set(CmDreq::kRemoteQp, 0x500));
  subject.Next(Kind::kDisconnected);
  peer.ExpectSilence();
  subject.Do(id, cm_step::Disconnect());
  EXPECT_EQ(peer.Next<CmDrep>().Get(CmDrep::kLocalId), theirs);
  peer.Send(dreq);
  EXPECT_EQ(peer.Next<CmDrep>().Get(CmDrep::kLocalId), theirs);
}

TEST_P(ManagerContract, AnIdThatIsDestroyedAfterItsReqSaysThatItGaveUp) {
  HandPeer peer(stage);
  subject.Do(subject.Connect(peer.address(), {.qp = 0x500}), cm_step::Destroy());
  const auto req = peer.Next<CmReq>();
  const auto rej = peer.Next<CmRej>();
  EXPECT_EQ(rej.Get(CmRej::kReason), RejectReason::kTimeout);
  EXPECT_EQ(rej.Get(CmRej::kLocalId), req.Get(CmReq::kLocalId));
  EXPECT_EQ(rej.Get(CmRej::kInfoLength), 8);
  EXPECT_EQ(ReadBits(rej.bytes, CmRej::kInfo.bit, 64), Raw(req.Get(CmReq::kCaGuid)));
}

TEST_P(ManagerContract, ARequestThatCannotBeMetGetsItsReason) {
  HandPeer peer(stage);
  subject.Listen(kServicePort);
  peer.Send(peer.Req(1, 0x500).Set(CmReq::kServiceId, HandPeer::kService + 1));
  EXPECT_EQ(peer.Next<CmRej>().Get(CmRej::kReason), RejectReason::kInvalidServiceId);

  CmReq astray = peer.Req(2, 0x501);
  astray.Set(
      CmReq::kPrimaryPath,
      astray.Get(CmReq::kPrimaryPath).Set(CmPath::kRemoteGid, {kDefaultSubnetPrefix, Guid{7}}));
  peer.Send(astray);
  const auto rej = peer.Next<CmRej>();
  EXPECT_EQ(rej.Get(CmRej::kReason), RejectReason::kInvalidGid);
  EXPECT_EQ(rej.Get(CmRej::kRemoteId), 2);

  peer.Send(CmSidrReq().Set(CmSidrReq::kRequestId, 3).Set(CmSidrReq::kServiceId, 0x0111'0009));
  const auto sidr_rep = peer.Next<CmSidrRep>();
  EXPECT_EQ(sidr_rep.Get(CmSidrRep::kStatus), SidrStatus::kUnsupportedService);
  EXPECT_EQ(sidr_rep.Get(CmSidrRep::kRequestId), 3);
}

}  // namespace
}  // namespace madrigal::testing_support
