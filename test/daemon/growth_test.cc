// Messages gain members and features, and either end may be the later one.

#include "madrigal/test/daemon/raw_client.h"
#include "madrigal/test/daemon/relay.h"
#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {
namespace {

// OpenAgent as a later release might have it, with a member added to it and to its answer.
struct LaterOpenAgent : remote::OpenAgent {
  uint32_t receive_depth = 512;
  MADRIGAL_TAIL(m.receive_depth)
  struct Answer : remote::OpenAgent::Answer {
    uint32_t receive_depth = 512;
    MADRIGAL_TAIL(m.receive_depth)
  };
};

std::vector<uint8_t> BytesOfMessage(const auto& message) {
  std::vector<uint8_t> bytes;
  internal::Encoder(bytes).Put(message);
  return bytes;
}

TEST(Growth, ALaterClientOpensAnAgentInThisDaemon) {
  const ServedFabric served;
  RawClient client(served.socket());
  EXPECT_EQ(Must(client.Call(remote::Hello{.features = UINT64_MAX})).features,
            remote::kKnownFeatures);
  Must(client.Call(remote::OpenCa{1, "sim0"}));
  const LaterOpenAgent::Answer answer =
      Must(client.Call(LaterOpenAgent{{2, 1, 1, QpType::kGsi}, /*receive_depth=*/64}));
  EXPECT_EQ(answer.qp, kGsiQp);
  EXPECT_EQ(answer.receive_depth, 512U);
}

TEST(Growth, ThisClientOpensAnAgentInALaterDaemon) {
  using LaterReply = remote::Reply<LaterOpenAgent::Answer>;
  const ServedFabric served;
  std::atomic<uint32_t> call = 0;
  std::atomic<uint32_t> depth_asked = 0;
  const auto read_request = [&](RelayedFrame frame) {
    if (frame.type == remote::Type::kOpenAgent) {
      depth_asked = remote::Decode<LaterOpenAgent>(frame.message).value().receive_depth;
      call = frame.call;
    }
    return std::vector{std::move(frame)};
  };
  const auto write_reply = [&](RelayedFrame frame) {
    if (frame.type == remote::Type::kReply && frame.call == call) {
      LaterReply reply = remote::Decode<LaterReply>(frame.message).value();
      reply.answer.value().receive_depth = 64;
      frame.message = BytesOfMessage(reply);
    }
    return std::vector{std::move(frame)};
  };
  const Relay later_daemon(served.socket(), read_request, write_reply);
  const Port port = Must(Must(Fabric::Open(later_daemon.fabric())).OpenPort());
  EXPECT_OK(Must(port.OpenSmpClient()).Get<NodeInfo>(Lid{2}));
  EXPECT_EQ(depth_asked, 512U);
}

TEST(Growth, EveryMessageMayBeLongerAndUnknownNewsMayComeBetween) {
  const ServedFabric served;
  const auto lengthen = [](RelayedFrame frame) {
    frame.message.insert(frame.message.end(), 11, 0xA5);
    return std::vector{std::move(frame)};
  };
  const auto lengthen_and_add_news = [&](RelayedFrame frame) {
    std::vector<RelayedFrame> frames = lengthen(std::move(frame));
    if (frames[0].type == remote::Type::kReceived)
      frames.push_back({remote::Type{0x1FF}, 0, frames[0].message});
    return frames;
  };
  const Relay relay(served.socket(), lengthen, lengthen_and_add_news);
  const Fabric fabric = Must(Fabric::Open(relay.fabric()));
  const Port port = Must(fabric.OpenPort({}, Host(5)));
  const Port direct = Must(served.fabric().OpenPort({}, Host(5)));
  EXPECT_EQ(Must(port.Query()), Must(direct.Query()));
  const SaClient sa = Must(port.OpenSaClient());
  EXPECT_EQ(Must(sa.GetTable<LinkRecord>()),
            Must(Must(direct.OpenSaClient()).GetTable<LinkRecord>()));
  EXPECT_OK(Must(sa.Join(GroupQuery(1))).Wait());
  EXPECT_OK(Must(fabric.OpenSimulation()).SetSilent("leaf0001", true));
  EXPECT_EQ(Must(sa.QueryCounters()).unmatched_responses, 0U);
}

TEST(Growth, AFeatureThatTheGreetingLeftOutIsRefused) {
  const ServedFabric served;
  RawClient client(served.socket());
  client.OpenAgents();
  EXPECT_ERROR(client.Call(remote::Cancel{RawClient::kSmi, 1}), kUnimplemented, "Cancel");
}

}  // namespace
}  // namespace madrigal::testing_support
