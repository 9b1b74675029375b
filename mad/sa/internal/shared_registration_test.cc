// The joins of one group by many users, against a model of the SA.

#include <list>
#include <random>

#include "madrigal/mad/sa/internal/request.h"
#include "madrigal/mad/sa/sa_client.h"
#include "madrigal/mad/testing/service_fixture.h"

namespace madrigal::internal {
namespace {

class SharedJoins : public ServiceFixture {
 protected:
  using Member = McMemberRecord;

  struct User {
    uint8_t states;
    Membership membership;
    std::optional<absl::Status> told;
  };

  // What the SA knows and does.
  struct SaModel {
    uint8_t accepted = 0xF;  // A join that asks for any other state is refused.
    uint8_t held = 0;
    Lid mlid{0xC001};
    int refusals = 0;
    bool hides_states = false;
  };

  ~SharedJoins() override { users.clear(); }

  User& Join(uint8_t states) {
    User& user = users.emplace_back(User{.states = states});
    user.membership =
        Must(client_.Join(SaQuery<Member>().Where(Member::kMgid, {0xFF12'0000'0000'0000, Guid{1}}),
                          {.join_state = states, .on_change = [&user](const absl::Status& status) {
                             user.told = status;
                           }}));
    return user;
  }

  // Lets time pass while the SA answers. `is_lost` is asked of each request and each response.
  void Serve(Duration duration, absl::FunctionRef<bool()> is_lost = [] { return false; }) {
    const Instant end = adapter.loop.now() + duration;
    const auto has_request = [this] { return served_ < adapter.sent.size(); };
    while (adapter.loop.RunUntil(has_request, end - adapter.loop.now()).ok()) {
      const size_t index = served_++;
      if (is_lost()) continue;
      const Packet response = Handle(index);
      if (!is_lost()) Deliver(response, {.lid = Lid{9}});
    }
  }

  // A new manager knows no member, gives the group another LID, and gets no earlier request.
  void ReplaceManager(uint8_t accepted) {
    sa = {.accepted = accepted, .mlid = static_cast<Lid>(Raw(sa.mlid) + 1)};
    served_ = adapter.sent.size();
    adapter.Raise(DeviceEvent::kClientReregister);
  }

  void ExpectSettled() const {
    uint8_t wanted = 0;
    for (const User& user : users) {
      const bool acceptable = (user.states & ~sa.accepted) == 0;
      ASSERT_TRUE(user.told.has_value());
      ASSERT_EQ(user.told->ok(), acceptable) << "states " << +user.states << ": " << *user.told;
      if (!acceptable) continue;
      wanted |= user.states;
      EXPECT_EQ(Must(user.membership.Query()).Get(Member::kMlid), sa.mlid);
    }
    EXPECT_EQ(sa.held & wanted, wanted);
    EXPECT_EQ(sa.held & ~StatesOfAllUsers(), 0);
  }

  SaModel sa;
  std::list<User> users;

 private:
  uint8_t StatesOfAllUsers() const {
    uint8_t states = 0;
    for (const User& user : users) states |= user.states;
    return states;
  }

  Packet Handle(size_t index) {
    Member record = QueryIn<Member>(Sent(index).bytes).record;
    const uint8_t states = record.Get(Member::kJoinState);
    if (Sent(index).Get(Header::kMethod) == Method::kGet) return Describe(index, record);
    const bool is_join = Sent(index).Get(Header::kMethod) == Method::kSet;
    if (is_join ? (states & ~sa.accepted) != 0 : (states & sa.held) == 0) {
      ++sa.refusals;
      return ResponseTo(index, MadStatus::kSaInvalidRequest);
    }
    sa.held = static_cast<uint8_t>(is_join ? sa.held | states : sa.held & ~states);
    Packet response = ResponseTo(index);
    std::ranges::copy(record.Set(Member::kMlid, sa.mlid).bytes, &response.bytes[kSaDataOffset]);
    return response;
  }

  Packet Describe(size_t index, Member record) {
    if (sa.held == 0) return ResponseTo(index, MadStatus::kSaNoRecords);
    Packet response = ResponseTo(index);
    record.Set(Member::kJoinState, sa.hides_states ? 0 : sa.held);
    std::ranges::copy(record.bytes, &response.bytes[kSaDataOffset]);
    return response;
  }

  const SaClient client_ = Must(SaClient::Create(Must(pd.OpenQp(1, QpType::kGsi)), key));
  size_t served_ = 0;
};

TEST_F(SharedJoins, AJoinAfterAnotherStateWasRefusedGetsTheConfirmedRecord) {
  sa.accepted = 7;
  Join(1);
  Serve(1s);
  const User& refused = Join(8);
  Serve(10s);
  ASSERT_GE(sa.refusals, 3);
  EXPECT_ERROR(refused.told.value(), kInvalidArgument);
  const User& third = Join(1);
  EXPECT_OK(third.membership.Wait());
  EXPECT_EQ(Must(third.membership.Query()).Get(Member::kMlid), sa.mlid);
}

TEST_F(SharedJoins, AStateThatANewManagerRefusesKeepsNoOtherUserOut) {
  const User& member = Join(1);
  const User& sender = Join(8);
  Serve(1s);
  ReplaceManager(/*accepted=*/7);
  Serve(10s);
  EXPECT_EQ(sa.held, 1);
  EXPECT_OK(member.told.value());
  EXPECT_ERROR(sender.told.value(), kInvalidArgument);
}

TEST_F(SharedJoins, ARefusedUserDoesNotKeepAnotherFromLeaving) {
  sa.accepted = 7;
  Join(1);
  Serve(1s);
  Join(8);
  Serve(1s);
  users.pop_front();
  Serve(1s);
  EXPECT_EQ(sa.held, 0);
}

TEST_F(SharedJoins, AStateThatThePortHeldBeforeIsNeverWithdrawn) {
  sa.held = 1;
  const User& user = Join(5);
  Serve(1s);
  EXPECT_OK(user.told.value());
  EXPECT_EQ(sa.held, 5);
  users.clear();
  Serve(1min);
  EXPECT_EQ(sa.held, 1);
  EXPECT_EQ(sa.refusals, 0);
}

TEST_F(SharedJoins, AJoinThatWasRefusedIsNotWithdrawn) {
  sa.accepted = 0;
  Join(1);
  Serve(1s);
  sa.held = 1;  // By another program.
  users.clear();
  Serve(1min);
  EXPECT_EQ(sa.held, 1);
}

TEST_F(SharedJoins, NothingIsWithdrawnIfTheSaHidesWhichStatesThePortHeld) {
  sa = {.held = 4, .hides_states = true};
  Join(5);
  Serve(1s);
  users.clear();
  Serve(1min);
  EXPECT_EQ(sa.held, 5);
}

class SeededJoins : public SharedJoins, public testing::WithParamInterface<uint32_t> {};

TEST_P(SeededJoins, TheSaEndsUpHoldingWhatItsUsersWantAndEachUserKnows) {
  constexpr uint8_t kStates[] = {1, 1, 2, 4, 8, 5, 9};
  constexpr uint8_t kAccepted[] = {0xF, 7, 7, 3, 0};
  std::mt19937 random(GetParam());
  sa.accepted = kAccepted[random() % std::size(kAccepted)];
  for (int round = 0; round < 3; ++round) {
    for (int step = 0; step < 25; ++step) {
      const auto choice = random() % 10;
      if (choice < 3 && users.size() < 5) {
        Join(kStates[random() % std::size(kStates)]);
      } else if (choice < 5 && !users.empty()) {
        users.erase(std::next(users.begin(), static_cast<ptrdiff_t>(random() % users.size())));
      } else if (choice == 5) {
        ReplaceManager(kAccepted[random() % std::size(kAccepted)]);
      } else {
        Serve(std::chrono::milliseconds(random() % 6000), [&] { return random() % 6 == 0; });
      }
    }
    Serve(5min);
    ASSERT_NO_FATAL_FAILURE(ExpectSettled());
  }
  users.clear();
  Serve(1min);
  EXPECT_EQ(sa.held, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededJoins, testing::Range(1U, 101U));

}  // namespace
}  // namespace madrigal::internal
