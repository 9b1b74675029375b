// What the engine does beyond that which test/cm compares with the kernel's CM.

#include "madrigal/mad/cm/engine/engine.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/wire/internal/describe.h"

namespace madrigal::internal {
namespace {

using CmNewsKinds = std::vector<CmNews::Kind>;

struct EngineHost {
  explicit EngineHost(uint16_t number, size_t connections_max = 100)
      : port{.guid = Guid{number}, .lid = Lid{number}, .gids = {{0, Guid{number}}}},
        engine({Guid{number}, 100U * number, connections_max}) {}

  // Takes the engine's actions, and returns the packets among them.
  std::vector<Packet> Drain() {
    std::vector<Packet> packets;
    while (const std::optional<CmAction> action = engine.NextAction()) {
      if (const auto* send = std::get_if<CmSend>(&*action)) packets.push_back(send->packet);
      if (const auto* told = std::get_if<CmNews>(&*action))
        news.push_back(told->kind), id = told->id;
    }
    return packets;
  }

  void Take(const Packet& packet) {
    engine.OnPacket(packet, {{}, port, Mtu::k2048, [](uint64_t, bool) { return true; }});
  }

  // Returns the messages' names, with the reasons of REJs.
  std::string SendTo(EngineHost* peer) {
    std::string names;
    for (const Packet& packet : Drain()) {
      names +=
          (names.empty() ? "" : " ") + std::string(AttributeName(AttributeOfMad(packet.bytes)));
      if (packet.Get(Header::kAttribute) == CmRej::kId)
        names += std::to_string(Raw(CmMessageIn<CmRej>(packet).Get(CmRej::kReason)));
      if (peer != nullptr) peer->Take(packet);
    }
    return names;
  }

  // Returns how long that took.
  Duration AwaitDeadline() {
    const Instant earlier = std::exchange(now, engine.deadline().value());
    engine.AdvanceTo(now);
    return now - earlier;
  }

  PortAttributes port;
  CmEngine engine;
  Instant now;
  CmNewsKinds news;
  CommunicationId id = 0;
};

class TwoEngines : public testing::Test {
 protected:
  static CmReq Req(uint32_t qp = 10) {
    return MakeReq(PathRecord()
                       .Set(PathRecord::kDestinationGid, {0, Guid{2}})
                       .Set(PathRecord::kDestinationLid, Lid{2})
                       .Set(PathRecord::kMtu, Mtu::k2048)
                       .Set(PathRecord::kPacketLifetime, 18),
                   1, {.qp = qp}, 0);
  }
  std::string Ask(const CmReq& req = Req()) {
    active.id = active.engine.SendReq(req, {}).value();
    active.SendTo(&passive);
    return passive.SendTo(&active);
  }
  void Reply(uint32_t qp = 20) {
    EXPECT_TRUE(passive.engine.SendRep(passive.id, MakeRep({.qp = qp}, 0)));
    passive.SendTo(&active);
  }
  void Connect() {
    Ask();
    Reply();
    EXPECT_TRUE(active.engine.SendRtu(active.id));
    active.SendTo(&passive);
    passive.Drain();
    active.news = passive.news = {};
  }

  EngineHost active{1};
  EngineHost passive{2, 2};
};

TEST_F(TwoEngines, EachFaultOfARequestHasItsReason) {
  const auto with_path = [](const auto& field, auto value) {
    return Req().Set(CmReq::kPrimaryPath, Req().Get(CmReq::kPrimaryPath).Set(field, value));
  };
  EXPECT_EQ(Ask(with_path(CmPath::kRemoteGid, Gid())), "REJ12");
  EXPECT_EQ(Ask(with_path(CmPath::kRemoteLid, Lid{3})), "REJ13");
  EXPECT_EQ(Ask(Req().Set(CmReq::kMtu, Mtu::k4096)), "REJ26");
  EXPECT_EQ(Ask(Req().Set(CmReq::kTransport, 2)), "REJ9");
  EXPECT_EQ(Ask(with_path(CmPath::kRemoteLid, kPermissiveLid)), "");
  EXPECT_EQ(Ask(Req(11)), "");
  EXPECT_EQ(Ask(Req(12)), "REJ3");
  EXPECT_EQ(active.engine.size(), 2);
}

TEST_F(TwoEngines, AnUnansweredReqIsTriedSixteenTimesAndThenWithdrawn) {
  Ask();
  for (int retry = 0; retry < 15; ++retry) {
    EXPECT_EQ(active.AwaitDeadline(), 6144ms);
    EXPECT_EQ(active.SendTo(nullptr), "REQ");
  }
  active.AwaitDeadline();
  EXPECT_EQ(active.SendTo(&passive), "REJ4");
  passive.Drain();
  EXPECT_EQ(active.news, CmNewsKinds{CmNews::Kind::kReqError});
  EXPECT_EQ(passive.news.back(), CmNews::Kind::kRejReceived);
  EXPECT_EQ(active.engine.size() + passive.engine.size(), 0);
}

TEST_F(TwoEngines, AnMraStretchesTheWaitOfAReqAndOfARep) {
  Ask();
  active.AwaitDeadline();
  active.SendTo(&passive);
  EXPECT_EQ(passive.SendTo(&active), "MRA");
  EXPECT_EQ(active.AwaitDeadline(), 65'536ms + 2048ms);
  active.Drain();
  Reply();
  EXPECT_EQ(passive.AwaitDeadline(), 4096ms);
  passive.SendTo(&active);
  EXPECT_EQ(active.SendTo(&passive), "MRA");
  EXPECT_EQ(passive.AwaitDeadline(), 65'536ms + 2048ms);
}

TEST_F(TwoEngines, DreqsThatCrossAreEachAnsweredAndTimewaitLastsOneAck) {
  Connect();
  EXPECT_TRUE(active.engine.SendDreq(active.id));
  EXPECT_TRUE(passive.engine.SendDreq(passive.id));
  EXPECT_EQ(active.SendTo(&passive), "DREQ");
  EXPECT_EQ(passive.SendTo(&active), "DREQ DREP");
  EXPECT_EQ(active.SendTo(&passive), "DREP");
  for (EngineHost* host : {&active, &passive}) {
    EXPECT_EQ(host->AwaitDeadline(), 2048ms);
    EXPECT_EQ(host->SendTo(nullptr), "");
    EXPECT_EQ(host->news, (CmNewsKinds{CmNews::Kind::kDreqReceived, CmNews::Kind::kTimewaitExit}));
    EXPECT_EQ(host->engine.size(), 0);
  }
}

TEST_F(TwoEngines, AnUnansweredDreqStillEndsInTimewait) {
  Connect();
  active.engine.SendDreq(active.id);
  while (active.engine.deadline()) active.AwaitDeadline();
  EXPECT_EQ(active.Drain().size(), 16);
  EXPECT_EQ(active.news, (CmNewsKinds{CmNews::Kind::kDreqError, CmNews::Kind::kTimewaitExit}));
}

TEST_F(TwoEngines, AReqThatComesAgainInTimewaitIsStale) {
  const Packet req = CmPacket(Req().Set(CmReq::kLocalId, 100).Set(CmReq::kCaGuid, Guid{1}), 0);
  Connect();
  passive.engine.SendDreq(passive.id);
  passive.SendTo(&active);
  active.engine.SendDrep(active.id);
  active.SendTo(&passive);
  passive.Take(req);
  EXPECT_EQ(passive.SendTo(nullptr), "REJ10");
}

TEST_F(TwoEngines, ARepThatOffersAConnectedQpEndsBothConnections) {
  Connect();
  Ask(Req(11));
  Reply(20);
  EXPECT_EQ(active.SendTo(&passive), "REJ10 DREQ");
  active.AwaitDeadline();
  active.SendTo(&passive);
  EXPECT_EQ(passive.SendTo(&active), "REJ10");
  active.Drain();
  EXPECT_EQ(active.news, CmNewsKinds{CmNews::Kind::kRejReceived});
}

TEST_F(TwoEngines, AnAbandonedIdTellsItsPeerAndHasNoMoreNews) {
  Ask();
  passive.engine.Abandon(passive.id);
  EXPECT_EQ(passive.SendTo(&active), "REJ28");
  active.Drain();
  Connect();
  active.engine.Abandon(active.id);
  EXPECT_EQ(active.SendTo(&passive), "DREQ");
  passive.engine.Abandon(passive.id);
  EXPECT_EQ(passive.SendTo(&active), "DREP");
  active.AwaitDeadline();
  active.Drain();
  EXPECT_TRUE(active.news.empty());
  EXPECT_EQ(active.engine.size(), 0);
}

TEST_F(TwoEngines, ARepForAnIdThatHasGoneIsRejected) {
  Ask();
  active.engine.Abandon(active.id);
  active.Drain();
  Reply();
  EXPECT_EQ(active.SendTo(&passive), "REJ6");
  EXPECT_EQ(passive.engine.size(), 0);
}

TEST_F(TwoEngines, ARepeatedSidrRequestIsToldOnce) {
  active.engine.SendSidrReq({}, {});
  active.AwaitDeadline();
  EXPECT_EQ(active.SendTo(&passive), "SIDR_REQ SIDR_REQ");
  passive.Drain();
  EXPECT_EQ(passive.news.size(), 1);
  EXPECT_TRUE(passive.engine.SendSidrRep(passive.id, {}));
  passive.SendTo(&active);
  active.Drain();
  EXPECT_EQ(active.news, CmNewsKinds{CmNews::Kind::kSidrRepReceived});
  EXPECT_EQ(active.engine.size() + passive.engine.size(), 0);
}

}  // namespace
}  // namespace madrigal::internal
