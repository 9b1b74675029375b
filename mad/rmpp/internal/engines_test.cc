#include <random>
#include <ranges>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/rmpp/internal/receiver.h"
#include "madrigal/mad/rmpp/internal/sender.h"

namespace madrigal::internal {
namespace {

using Numbers = std::vector<uint32_t>;

std::vector<uint8_t> MessageOf(size_t data_size,
                               ManagementClass management_class = ManagementClass{0x30}) {
  std::vector<uint8_t> message(DataOffset(management_class));
  Write(message, Header::kClass, management_class);
  Write(message, Header::kMethod, Method::kSet);
  for (size_t index = 0; index < data_size; ++index)
    message.push_back(static_cast<uint8_t>(index % 251));
  return message;
}

std::vector<Packet> Drain(RmppSender& sender) {
  std::vector<Packet> packets;
  while (const std::optional<Packet> packet = sender.NextToSend(Instant()))
    packets.push_back(*packet);
  return packets;
}

Numbers ValuesOf(const std::vector<Packet>& packets,
                 const Field<Packet, uint32_t>& field = RmppHeader::kSegment) {
  Numbers values;
  for (const Packet& packet : packets) values.push_back(packet.Get(field));
  return values;
}

// A message of five segments, of which the first has been sent.
class Rmpp : public testing::Test {
 protected:
  void Ack(uint32_t segment, uint32_t window, Duration after = {}) {
    sender.OnPacket(MakeAck(first.bytes, segment, window).bytes, Instant(after));
  }
  static std::vector<Packet> AllSegments(const std::vector<uint8_t>& whole) {
    RmppSender eager(whole, {}, false, 1000);
    return Drain(eager);
  }

  const std::vector<uint8_t> message = MessageOf(1000);
  const std::vector<Packet> segments = AllSegments(message);
  RmppSender sender{message, {.retries = 1}, /*expects_response=*/true};
  const Packet first = Drain(sender).at(0);
  RmppReceiver receiver{1 << 20};
};

TEST_F(Rmpp, PayloadLengthsCountEachSegmentsClassHeader) {
  const auto lengths = [](size_t size) {
    return ValuesOf(AllSegments(MessageOf(size, ManagementClass::kSubnetAdministration)),
                    RmppHeader::kLengthOrWindow);
  };
  EXPECT_EQ(lengths(672), (Numbers{752, 0, 0, 92}));
  EXPECT_EQ(lengths(0), Numbers{20});
}

TEST_F(Rmpp, TheSenderKeepsToTheWindowAndProgressRefillsItsRetries) {
  // With a round trip this long, every wait is a whole timeout.
  Ack(1, 3, 1s);
  EXPECT_EQ(ValuesOf(Drain(sender)), (Numbers{2, 3}));
  sender.OnDeadline();
  EXPECT_EQ(ValuesOf(Drain(sender)), (Numbers{2, 3}));
  Ack(2, 4, 1s);
  Ack(1, 9, 1s);
  EXPECT_EQ(ValuesOf(Drain(sender)), Numbers{4});
  sender.OnDeadline();
  EXPECT_EQ(ValuesOf(Drain(sender)), (Numbers{3, 4}));
  sender.OnDeadline();
  EXPECT_ERROR(*sender.outcome(), kDeadlineExceeded, "segment 3 of 5");
  EXPECT_EQ(Drain(sender).at(0).Get(RmppHeader::kStatus), RmppStatus::kTooManyRetries);
}

TEST_F(Rmpp, AnAckThatShowsAGapDrawsOneSegmentAndItsRepeatsNone) {
  Ack(1, 65);
  Drain(sender);
  Ack(2, 65);
  EXPECT_EQ(ValuesOf(Drain(sender)), Numbers{3});
  Ack(2, 65);
  EXPECT_TRUE(Drain(sender).empty());
}

TEST_F(Rmpp, TheSenderProbesSoonAfterARoundTripButGivesUpNoSooner) {
  Ack(1, 65, 100us);
  std::vector<std::pair<size_t, Duration>> rounds;  // The segments, and the wait that follows.
  while (!sender.outcome()) {
    const size_t count = Drain(sender).size();
    rounds.emplace_back(count, *sender.deadline() - Instant());
    sender.OnDeadline();
  }
  EXPECT_EQ(rounds,
            (decltype(rounds){
                {4, 2100us}, {1, 8400us}, {4, 33'600us}, {4, 134'400us}, {4, 500ms}, {4, 500ms}}));
}

TEST_F(Rmpp, TheReceiverTellsOfEachGapOnceTheSenderHasNoMoreToSend) {
  Numbers acks;
  for (const size_t number : {1U, 2U, 5U, 3U, 4U}) {
    const std::optional<Packet> ack = receiver.OnSegment(segments[number - 1].bytes).answer;
    acks.push_back(ack ? ack->Get(RmppHeader::kSegment) : 0);
  }
  EXPECT_EQ(acks, (Numbers{1, 0, 2, 3, 5}));
}

TEST_F(Rmpp, EachFinalAckOfARequestTurnsTheTransferAround) {
  Ack(1, 65);
  Drain(sender);
  for (int repeat = 0; repeat < 2; ++repeat) {
    Ack(5, 65);
    const Packet turn = Drain(sender).at(0);
    EXPECT_EQ(std::tuple(turn.Get(Header::kMethod), turn.Get(RmppHeader::kSegment),
                         turn.Get(RmppHeader::kLengthOrWindow)),
              std::tuple(Method::kSet, 0U, 1U));
  }
  EXPECT_OK(*sender.outcome());
}

TEST_F(Rmpp, TheSenderAbortsAnAckBeyondTheWindow) {
  Ack(2, 3);
  EXPECT_EQ(Drain(sender).at(0).Get(RmppHeader::kStatus), RmppStatus{123});
  EXPECT_ERROR(*sender.outcome(), kAborted, "this end");
}

TEST_F(Rmpp, AStopEndsTheSenderWithoutAnAnswer) {
  sender.OnPacket(MakeRefusal(first.bytes, RmppStatus::kNoResources).bytes, Instant());
  EXPECT_TRUE(Drain(sender).empty());
  EXPECT_ERROR(*sender.outcome(), kResourceExhausted, "the peer");
}

TEST_F(Rmpp, EachBadHeaderHasLinuxsStatus) {
  const auto check = [](const Packet& packet) { return int{Raw(CheckRmppHeader(packet.bytes))}; };
  EXPECT_EQ(check(Packet(first).Set(RmppHeader::kSegment, 2)), 120);
  EXPECT_EQ(check(Packet(first).Set(RmppHeader::kType, RmppType{9})), 121);
  EXPECT_EQ(check(MakeAck(first.bytes, 2, 1)), 122);
  EXPECT_EQ(check(Packet(first).Set(RmppHeader::kStatus, RmppStatus{1})), 124);
  EXPECT_EQ(check(MakeRefusal(first.bytes, RmppStatus{5})), 124);
  EXPECT_EQ(check(Packet(first).Set(RmppHeader::kVersion, 2)), 125);
}

TEST_F(Rmpp, TheReceiverFillsGapsDeliversOnceAndRepeatsTheFinalAck) {
  Numbers acks;
  int completions = 0;
  for (const size_t number : {1U, 1U, 3U, 2U, 5U, 4U, 5U}) {
    const RmppReceiver::Step step = receiver.OnSegment(segments[number - 1].bytes);
    acks.push_back(step.answer ? step.answer->Get(RmppHeader::kSegment) : 0);
    completions += step.completed;
  }
  EXPECT_EQ(acks, (Numbers{1, 1, 0, 0, 3, 5, 5}));
  EXPECT_EQ(completions, 1);
  EXPECT_TRUE(std::ranges::equal(receiver.TakeMessage() | std::views::drop(40),
                                 message | std::views::drop(40)));
}

TEST_F(Rmpp, TheReceiverStopsAMessageOverItsLimitWhateverItAnnounces) {
  EXPECT_EQ(RmppReceiver(500).OnSegment(first.bytes).answer->Get(RmppHeader::kType),
            RmppType::kStop);
  RmppReceiver small(300);
  EXPECT_TRUE(small.OnSegment(Packet(first).Set(RmppHeader::kLengthOrWindow, 0).bytes).progressed);
  EXPECT_EQ(small.OnSegment(segments[1].bytes).refused, RmppStatus::kNoResources);
}

TEST_F(Rmpp, TheReceiverAbortsALastSegmentThatCannotBe) {
  receiver.OnSegment(first.bytes);
  receiver.OnSegment(segments[3].bytes);
  EXPECT_EQ(receiver.OnSegment(Packet(segments[4]).Set(RmppHeader::kSegment, 3).bytes).refused,
            RmppStatus{119});
  EXPECT_EQ(
      receiver.OnSegment(Packet(segments[4]).Set(RmppHeader::kLengthOrWindow, 3).bytes).refused,
      RmppStatus{119});
}

TEST(RmppProperty, AnyMessageOfAnyClassSurvivesLossDuplicatesAndReordering) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const std::array<uint8_t, 5> classes{0x03, 0x06, 0x10, 0x12, 0x4F};
    const std::vector<uint8_t> message =
        MessageOf(random() % 30'000, ManagementClass{classes[seed % 5]});
    RmppSender sender(message, {.retries = 20}, false);
    RmppReceiver receiver(1 << 20);
    while (!sender.outcome()) {
      std::vector<Packet> packets = Drain(sender);
      if (packets.empty()) sender.OnDeadline();
      if (!packets.empty()) packets.push_back(packets.front());
      std::ranges::shuffle(packets, random);
      for (const Packet& packet : packets) {
        const auto answer =
            random() % 5 == 0 ? std::nullopt : receiver.OnSegment(packet.bytes).answer;
        if (answer && random() % 5 != 0) sender.OnPacket(answer->bytes, Instant());
      }
    }
    ASSERT_OK(*sender.outcome()) << "seed " << seed;
    ASSERT_TRUE(std::ranges::equal(receiver.TakeMessage() | std::views::drop(36),
                                   message | std::views::drop(36)))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace madrigal::internal
