#include "madrigal/ca/rdma/channel_sharer.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

class TwoShares : public testing::Test {
 protected:
  static constexpr ManagementClass kClass{0x09};

  // The port's one channel.
  struct Wire : Channel {
    using Channel::listener;
    const Capabilities& capabilities() const override { return stated; }
    absl::Status Send(const Outgoing& outgoing) override {
      sent.push_back(Packet::FromBytes(outgoing.mad));
      last_tid_low = outgoing.tid_low;
      return absl::OkStatus();
    }
    absl::Status RegisterMethods(const MethodRegistration& registration) override {
      if (refusal.ok()) registrations.push_back(registration);
      return refusal;
    }
    void UnregisterMethods(const MethodRegistration& registration) override {
      std::erase(registrations, registration);
    }

    Capabilities stated;
    std::vector<Packet> sent;
    TidLow last_tid_low = 0;
    std::vector<MethodRegistration> registrations;
    absl::Status refusal;
  };

  // Writes down what its share reports, with the lower half of each TID.
  struct User final : ChannelListener {
    explicit User(ChannelSharer& sharer) : share(sharer.NewShare()) { share->set_listener(this); }
    void OnReceive(ByteView mad, const Address& /*from*/) override { Note("mad", TidLowOf(mad)); }
    void OnSendDone(TidLow tid_low, const absl::Status& /*status*/) override {
      Note("done", tid_low);
    }
    void OnRequestExpired(TidLow tid_low) override { Note("expired", tid_low); }
    void Note(const std::string& what, TidLow tid_low) {
      heard += what + " " + std::to_string(tid_low) + ";";
    }

    std::unique_ptr<Channel> share;
    std::string heard;
  };

  static Packet PacketOf(Method method, TidLow tid_low) {
    return Packet()
        .Set(Header::kClass, kClass)
        .Set(Header::kClassVersion, 1)
        .Set(Header::kMethod, method)
        .Set(Header::kTid, tid_low);
  }
  static MethodRegistration RegistrationOf(Method method) {
    return {Raw(kClass), 1, 0, std::bitset<128>().set(Raw(method))};
  }

  // Returns the MAD as it went on the wire.
  Packet Send(const User& user, Method method, TidLow tid_low) const {
    EXPECT_OK(user.share->Send({PacketOf(method, tid_low).bytes, Address(), tid_low}));
    return wire->sent.back();
  }
  void Receive(const Packet& mad) const { wire->listener()->OnReceive(mad.bytes, {}); }
  void Answer(Packet request) const { Receive(request.Set(Header::kMethod, Method::kGetResponse)); }

  Wire* const wire = new Wire;
  const std::shared_ptr<ChannelSharer> sharer =
      std::make_shared<ChannelSharer>(std::unique_ptr<Channel>(wire));
  User first{*sharer};
  User second{*sharer};
};

TEST_F(TwoShares, EachHearsOnlyOfItsOwnRequestsThoughTheirTidsAreEqual) {
  const Packet of_first = Send(first, Method::kGet, 7);
  const Packet of_second = Send(second, Method::kGet, 7);
  EXPECT_NE(TidLowOf(of_first.bytes), TidLowOf(of_second.bytes));
  EXPECT_EQ(wire->last_tid_low, TidLowOf(of_second.bytes));
  wire->listener()->OnSendDone(TidLowOf(of_second.bytes), absl::OkStatus());
  Answer(of_second);
  wire->listener()->OnRequestExpired(TidLowOf(of_second.bytes));
  Answer(of_first);
  EXPECT_EQ(first.heard, "mad 7;");
  EXPECT_EQ(second.heard, "done 7;mad 7;expired 7;");
}

TEST_F(TwoShares, AResponseLeavesWithItsRequestsTid) {
  EXPECT_EQ(Send(second, Method::kGetResponse, 7).Get(Header::kTid), 7U);
}

TEST_F(TwoShares, AResponseWithNoLivingOwnerIsDropped) {
  const Packet orphan = Send(second, Method::kGet, 7);
  second.share.reset();
  Answer(orphan);
  Answer(PacketOf(Method::kGet, 8));
  EXPECT_EQ(first.heard + second.heard, "");
  EXPECT_EQ(wire->sent.size(), 1U);
}

TEST_F(TwoShares, ARequestGoesToTheShareThatRegisteredItsMethod) {
  ASSERT_OK(first.share->RegisterMethods(RegistrationOf(Method::kSend)));
  ASSERT_OK(second.share->RegisterMethods(RegistrationOf(Method::kGet)));
  Receive(PacketOf(Method::kSend, 1));
  Receive(PacketOf(Method::kGet, 2));
  Receive(PacketOf(Method::kTrap, 3));
  Receive(PacketOf(Method::kSet, 4));
  EXPECT_EQ(first.heard, "mad 1;");
  EXPECT_EQ(second.heard, "mad 2;");
  ASSERT_EQ(wire->sent.size(), 1U);  // Of the two that nobody takes, only the Set is answered.
  EXPECT_EQ(wire->sent[0].Get(Header::kTid), 4U);
  EXPECT_EQ(wire->sent[0].Get(Header::kStatus), MadStatus::kBadAttribute);
}

TEST_F(TwoShares, AMethodHasOneOwnerAtATime) {
  const MethodRegistration get = RegistrationOf(Method::kGet);
  wire->refusal = absl::PermissionDeniedError("refused");
  EXPECT_ERROR(second.share->RegisterMethods(get), kPermissionDenied);
  wire->refusal = absl::OkStatus();
  ASSERT_OK(first.share->RegisterMethods(get));
  EXPECT_ERROR(second.share->RegisterMethods(get), kAlreadyExists);
  second.share->UnregisterMethods(get);
  EXPECT_EQ(wire->registrations.size(), 1U);
  first.share->UnregisterMethods(get);
  EXPECT_TRUE(wire->registrations.empty());
  EXPECT_OK(second.share->RegisterMethods(get));
}

TEST_F(TwoShares, OnlyTheLatestTwoGenerationsOfRequestsAreRemembered) {
  constexpr TidLow kGeneration = 1 << 14;
  for (TidLow tid_low = 1; tid_low <= 2 * kGeneration + 1; ++tid_low)
    Send(second, Method::kGet, tid_low);
  Answer(wire->sent[kGeneration - 1]);
  Answer(wire->sent[kGeneration]);
  EXPECT_EQ(second.heard, "mad 16385;");
}

}  // namespace
}  // namespace madrigal::internal
