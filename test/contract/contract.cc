#include "madrigal/test/contract/contract.h"

#include <deque>
#include <numeric>
#include <set>

#include <gmock/gmock.h>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/datagram_qp.h"

namespace madrigal::testing_support {
namespace {

using testing::ElementsAre;

constexpr uint32_t kContractQKey = 0x1234;
constexpr SendOptions kWaitForGood{.timeout = 10min, .retries = 0};
// How long real time may take over what must happen. Nothing waits so long unless the test fails.
constexpr Duration kWaitMax = 30s;

// Every way in which one send has ended. The contract is that there is exactly one.
struct Endings {
  SendId id{};
  std::vector<StatusCode> codes;
  Mad response;
};

MadServiceOptions ContractOptions(uint32_t oui = 0x001405) {
  return {.management_class = ManagementClass{0x30}, .oui = oui};
}

// A sender on the near port, and on the far one a responder that answers only when told to.
class Conversation {
 public:
  Conversation(const PortPair& pair, bool on_datagram_qps) : ports(pair), to_(pair.to_far) {
    if (on_datagram_qps) {
      near_qp = DatagramQpOn(pair.near);
      const DatagramQp far_qp = DatagramQpOn(pair.far);
      far_qp_ = far_qp;
      to_.qp = Must(far_qp.QueryNumber());
      to_.q_key = kContractQKey;
    } else {
      near_qp = Must(pair.near.pd().OpenQp(pair.near.number(), QpType::kGsi));
      far_qp_ = Must(pair.far.pd().OpenQp(pair.far.number(), QpType::kGsi));
    }
    responder = Must(OpenResponder());
    MadServiceOptions echo = ContractOptions(kEchoOui);
    echo.methods = {Method::kGet};
    echo.on_request = [](const MadService& self, Mad mad) {
      EXPECT_OK(self.Reply(std::move(mad)));
    };
    echo_ = Must(MadService::Create(far_qp_, pair.far.pool_key(), std::move(echo)));
  }

  MadService OpenSender(MadServiceOptions options = ContractOptions()) const {
    return Must(MadService::Create(near_qp, ports.near.pool_key(), std::move(options)));
  }
  MadService OpenSender(size_t window) const {
    MadServiceOptions options = ContractOptions();
    options.in_flight_max = window;
    return OpenSender(std::move(options));
  }
  absl::StatusOr<MadService> OpenResponder() {
    MadServiceOptions options = ContractOptions();
    options.methods = {Method::kSet, Method::kSend};
    options.on_request = [this](const MadService&, Mad mad) { arrived.push_back(std::move(mad)); };
    return MadService::Create(far_qp_, ports.far.pool_key(), std::move(options));
  }

  // Each MAD carries its place in `sends` as its attribute modifier.
  Mad NewMad(const MadService& service, Method method = Method::kSet) const {
    return Must(service.NewMad(method, AttributeId{0x10}, static_cast<uint32_t>(sends.size())));
  }
  Endings& Request(const MadService& service, Mad mad, const SendOptions& options = kWaitForGood) {
    Endings& endings = sends.emplace_back();
    endings.id = Must(
        service.Request(std::move(mad), to_, options, [&endings](absl::StatusOr<Mad> response) {
          endings.codes.push_back(response.status().code());
          if (response.ok()) endings.response = *std::move(response);
        }));
    return endings;
  }
  void RequestMany(const MadService& service, size_t count) {
    for (size_t made = 0; made < count; ++made) Request(service, NewMad(service));
  }
  Endings& Send(const MadService& service, uint64_t tid) {
    Mad mad = NewMad(service, Method::kSend);
    mad.Set(Header::kTid, tid);
    Endings& endings = sends.emplace_back();
    endings.id = Must(service.Send(std::move(mad), to_, [&endings](const absl::Status& status) {
      endings.codes.push_back(status.code());
    }));
    return endings;
  }
  void Answer(size_t index) { EXPECT_OK(responder.Reply(std::move(arrived.at(index)))); }

  void Await(absl::FunctionRef<bool()> done) const {
    EXPECT_OK(ports.near.loop().RunUntil(done, kWaitMax));
  }
  // One round trip behind all that is on its way, so that whatever is going to happen has.
  void Settle() const {
    const MadService sender = OpenSender(ContractOptions(kEchoOui));
    EXPECT_OK(sender.Request(Must(sender.NewMad(Method::kGet)), to_,
                             {.timeout = kWaitMax, .retries = 0}));
  }
  void ExpectArrivals(size_t count) const {
    Await([&] { return arrived.size() >= count; });
    Settle();
    EXPECT_EQ(arrived.size(), count);
  }
  void ExpectEnded(const Endings& endings, StatusCode code) const {
    Await([&] { return !endings.codes.empty(); });
    Settle();
    EXPECT_THAT(endings.codes, ElementsAre(code));
  }
  void ExpectAllEnded(StatusCode code) const {
    for (const Endings& endings : sends) ASSERT_THAT(endings.codes, ElementsAre(code));
  }

  const PortPair& ports;
  std::deque<Endings> sends;
  std::vector<Mad> arrived;
  Qp near_qp;
  MadService responder;

 private:
  static constexpr uint32_t kEchoOui = 0x001406;

  static DatagramQp DatagramQpOn(const Port& port) {
    return Must(DatagramQp::Create(port.pool_key(), port.number(), {.q_key = kContractQKey}));
  }

  Qp far_qp_;
  Address to_;
  MadService echo_;
};

void Converse(const ContractSetting& setting, absl::FunctionRef<void(Conversation&)> test) {
  int runs = 0;
  setting.run([&](const PortPair& ports) {
    SCOPED_TRACE(testing::Message() << "run " << ++runs);
    Conversation conversation(ports, setting.on_datagram_qps);
    test(conversation);
  });
  EXPECT_GT(runs, 0);
}

TEST_P(ProviderContract, ASendEndsOnceAndKeepsTheLowerHalfOfItsTid) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService sender = c.OpenSender();
    c.ExpectEnded(c.Send(sender, 0x1122'3344'5566'7788), StatusCode::kOk);
    c.ExpectArrivals(1);
    const uint64_t tid = c.arrived.at(0).Get(Header::kTid);
    EXPECT_EQ(tid & UINT32_MAX, 0x5566'7788U);
    // Only on a special QP is there a provider's agent to name in the upper half.
    EXPECT_EQ(tid >> 32 == 0x1122'3344, GetParam().on_datagram_qps);
  });
}

TEST_P(ProviderContract, SendsWithNoTidEachGetTheirOwn) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService sender = c.OpenSender();
    for (int count = 0; count < 3; ++count) c.Send(sender, 0);
    c.ExpectArrivals(3);
    std::set<uint64_t> tids{0};
    for (const Mad& mad : c.arrived) tids.insert(mad.Get(Header::kTid) & UINT32_MAX);
    EXPECT_EQ(tids.size(), 4U);
    c.ExpectAllEnded(StatusCode::kOk);
  });
}

TEST_P(ProviderContract, ResponsesInAnyOrderReachTheirOwnRequestsWithTheWholeTid) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService sender = c.OpenSender();
    c.RequestMany(sender, 3);
    c.ExpectArrivals(3);
    for (const uint32_t index : {2U, 0U, 1U}) {
      const uint64_t tid = c.arrived.at(index).Get(Header::kTid);
      c.Answer(index);
      ASSERT_NO_FATAL_FAILURE(c.ExpectEnded(c.sends[index], StatusCode::kOk));
      ASSERT_TRUE(c.sends[index].response);
      EXPECT_EQ(c.sends[index].response.Get(Header::kModifier), index);
      EXPECT_EQ(c.sends[index].response.Get(Header::kTid), tid);
    }
  });
}

TEST_P(ProviderContract, ALongRequestAndItsLongResponseArriveWhole) {
  Converse(GetParam(), [](Conversation& c) {
    std::vector<uint8_t> data(5000);
    std::iota(data.begin(), data.end(), uint8_t{0});
    const MadService sender = c.OpenSender();
    Mad request = c.NewMad(sender);
    request.ResizeData(data.size());
    std::ranges::copy(data, request.data().begin());
    const Endings& endings = c.Request(sender, std::move(request));
    c.ExpectArrivals(1);
    c.Answer(0);
    c.ExpectEnded(endings, StatusCode::kOk);
    ASSERT_TRUE(endings.response);
    EXPECT_TRUE(std::ranges::equal(endings.response.data(), data));
  });
}

TEST_P(ProviderContract, ASilentPeerGetsEveryTryAndALateAnswerChangesNothing) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService sender = c.OpenSender();
    const Endings& endings = c.Request(sender, c.NewMad(sender), {.timeout = 20ms, .retries = 2});
    c.ExpectEnded(endings, StatusCode::kDeadlineExceeded);
    c.ExpectArrivals(3);
    c.Answer(2);
    c.ExpectEnded(endings, StatusCode::kDeadlineExceeded);
  });
}

TEST_P(ProviderContract, ACancelledRequestEndsOnceAndItsAnswerReachesNoOther) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService sender = c.OpenSender();
    const Endings& cancelled = c.Request(sender, c.NewMad(sender));
    c.ExpectArrivals(1);
    EXPECT_OK(sender.Cancel(cancelled.id));
    EXPECT_ERROR(sender.Cancel(cancelled.id), kNotFound);
    c.ExpectEnded(cancelled, StatusCode::kCancelled);

    const Endings& next = c.Request(sender, c.NewMad(sender));
    c.ExpectArrivals(2);
    c.Answer(0);
    c.Settle();
    c.Answer(1);
    c.ExpectEnded(next, StatusCode::kOk);
    ASSERT_TRUE(next.response);
    EXPECT_EQ(next.response.Get(Header::kModifier), 1U);
    EXPECT_THAT(cancelled.codes, ElementsAre(StatusCode::kCancelled));
  });
}

TEST_P(ProviderContract, TheWindowLetsOneRequestOutForEachThatEnds) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService sender = c.OpenSender(/*window=*/4);
    c.RequestMany(sender, 8);
    c.ExpectArrivals(4);
    c.Answer(0);
    c.ExpectArrivals(5);
    // This one is still queued, so it frees no slot and is never sent.
    EXPECT_OK(sender.Cancel(c.sends[5].id));
    c.ExpectArrivals(5);
    EXPECT_OK(sender.Cancel(c.sends[1].id));
    c.ExpectArrivals(6);
    EXPECT_EQ(c.arrived.back().Get(Header::kModifier), 6U);
  });
}

TEST_P(ProviderContract, ASendWithNoResponseDoesNotWaitForTheWindow) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService sender = c.OpenSender(/*window=*/1);
    c.RequestMany(sender, 2);
    c.ExpectEnded(c.Send(sender, 0), StatusCode::kOk);
    c.ExpectArrivals(2);
  });
}

TEST_P(ProviderContract, RequestsOfADestroyedServiceHoldUpNoOtherService) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService bystander = c.OpenSender();
    // In batches, since a burst that fills every window would overrun a receive queue.
    for (size_t batch = 1; batch <= 9; ++batch) {
      const MadService sender = c.OpenSender();
      c.RequestMany(sender, 128);
      c.Await([&] { return c.arrived.size() == batch * 128; });
      ASSERT_OK(sender.Destroy());
      ASSERT_FALSE(testing::Test::HasFailure()) << "batch " << batch;
    }
    c.ExpectAllEnded(StatusCode::kCancelled);
    c.RequestMany(bystander, 1);
    c.ExpectArrivals(9 * 128 + 1);
  });
}

TEST_P(ProviderContract, DestroyingAnyAncestorEndsEverySendBeforeItReturns) {
  for (size_t generation = 0; generation < 5; ++generation) {
    Converse(GetParam(), [&](Conversation& c) {
      const MadService sender = c.OpenSender(/*window=*/2);
      const Port& port = c.ports.near;
      const Handle ancestors[] = {sender, c.near_qp, port.pd(), port.ca(), port.al()};
      c.RequestMany(sender, 4);
      c.ExpectArrivals(2);
      ASSERT_OK(ancestors[generation].Destroy());
      c.ExpectAllEnded(StatusCode::kCancelled);
      EXPECT_ERROR(sender.NewMad(Method::kGet), kFailedPrecondition);
      c.Answer(0);
    });
  }
}

TEST_P(ProviderContract, ACallbackCanDestroyAServiceOnlyWithoutBlocking) {
  Converse(GetParam(), [](Conversation& c) {
    const MadService sender = c.OpenSender();
    c.RequestMany(sender, 3);
    c.ExpectArrivals(3);
    bool destroyed = false;
    ASSERT_OK(c.ports.near.loop().Schedule(0s, [&] {
      EXPECT_ERROR(sender.Destroy(), kFailedPrecondition);
      EXPECT_OK(sender.DestroyAsync([&] {
        c.ExpectAllEnded(StatusCode::kCancelled);
        destroyed = true;
      }));
    }));
    c.Await([&] { return destroyed; });
  });
}

TEST_P(ProviderContract, AMethodHasOneResponderUntilThatIsDestroyed) {
  Converse(GetParam(), [](Conversation& c) {
    EXPECT_ERROR(c.OpenResponder(), kAlreadyExists);
    ASSERT_OK(c.responder.Destroy());
    c.responder = Must(c.OpenResponder());
    const MadService sender = c.OpenSender();
    c.Send(sender, 0);
    c.ExpectArrivals(1);
  });
}

}  // namespace

std::vector<ContractSetting> OnBothKindsOfQp(std::vector<ContractSetting> settings) {
  for (const ContractSetting& setting : std::vector(settings))
    settings.push_back({setting.name + "WithDatagramQps", setting.run, true});
  return settings;
}

}  // namespace madrigal::testing_support
