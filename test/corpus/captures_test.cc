// Transfers that the Linux kernel made with itself. Each of our engines takes one side's part, and
// must put on the wire what the kernel did.

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/rmpp/internal/receiver.h"
#include "madrigal/mad/rmpp/internal/sender.h"
#include "madrigal/test/support/process.h"

namespace madrigal::internal {
namespace {

std::vector<Packet> ReadRmppPackets(const std::string& path) {
  constexpr size_t kFileHeader = 24, kRecordHeader = 16, kFrame = 342, kMadInFrame = 82;
  const std::string file = testing_support::ReadWholeFile(path);
  std::vector<Packet> packets;
  for (size_t at = kFileHeader + kRecordHeader; at + kFrame <= file.size();
       at += kRecordHeader + kFrame) {
    Packet packet;
    std::copy_n(&file[at + kMadInFrame], kMadSize, packet.bytes.begin());
    if (IsRmpp(packet.bytes)) packets.push_back(packet);
  }
  return packets;
}

struct Transfer {
  std::vector<Packet> segments;
  std::vector<Packet> acks;
  std::vector<Packet> from_sender;  // The segments, and the ACK that turns the transfer around.
};

std::vector<Transfer> SplitIntoTransfers(const std::vector<Packet>& packets) {
  std::vector<Transfer> transfers;
  for (const Packet& packet : packets) {
    if (packet.Get(RmppHeader::kFirst)) transfers.emplace_back();
    Transfer& transfer = transfers.back();
    const bool is_data = RmppTypeOf(packet.bytes) == RmppType::kData;
    const bool turns = packet.Get(RmppHeader::kSegment) == 0;
    if (is_data) transfer.segments.push_back(packet);
    (is_data || turns ? transfer.from_sender : transfer.acks).push_back(packet);
  }
  return transfers;
}

// From the class header on, an ACK carries nothing but the OUI.
void ExpectSame(const std::vector<Packet>& ours, const std::vector<Packet>& kernels) {
  ASSERT_EQ(ours.size(), kernels.size());
  for (size_t index = 0; index < ours.size(); ++index) {
    const size_t size = RmppTypeOf(ours[index].bytes) == RmppType::kData ? kMadSize : 40;
    EXPECT_EQ(std::vector(ours[index].bytes.begin(), ours[index].bytes.begin() + size),
              std::vector(kernels[index].bytes.begin(), kernels[index].bytes.begin() + size))
        << "packet " << index;
  }
}

// The first segment's headers with the RMPP header blank, and then the captures' pattern.
std::vector<uint8_t> MessageOf(const Packet& first, size_t size) {
  std::vector<uint8_t> message(first.bytes.begin(),
                               first.bytes.begin() + DataOffset(ClassOf(first.bytes)));
  std::fill(message.begin() + 24, message.begin() + kRmppHeadersSize, 0);
  for (size_t index = 0; index < size; ++index)
    message.push_back(static_cast<uint8_t>(index % 251));
  return message;
}

void CheckSender(const Transfer& transfer, const std::vector<uint8_t>& message) {
  RmppSender sender(message, {}, transfer.from_sender.size() > transfer.segments.size());
  std::vector<Packet> sent;
  const auto drain = [&] {
    while (const std::optional<Packet> packet = sender.NextToSend(Instant()))
      sent.push_back(*packet);
  };
  drain();
  for (const Packet& ack : transfer.acks) {
    sender.OnPacket(ack.bytes, Instant());
    drain();
  }
  ExpectSame(sent, transfer.from_sender);
  EXPECT_EQ(sender.outcome(), absl::OkStatus());
}

void CheckReceiver(const Transfer& transfer, const std::vector<uint8_t>& message) {
  RmppReceiver receiver(1 << 20);
  std::vector<Packet> acks;
  for (const Packet& segment : transfer.segments) {
    if (const std::optional<Packet> ack = receiver.OnSegment(segment.bytes).answer)
      acks.push_back(*ack);
  }
  ExpectSame(acks, transfer.acks);
  std::vector<uint8_t> received = receiver.TakeMessage();
  ASSERT_EQ(received.size(), message.size());
  std::fill(received.begin() + 24, received.begin() + kRmppHeadersSize, 0);
  EXPECT_EQ(received, message);
}

TEST(Captures, OurEnginesSendWhatTheKernelSent) {
  const std::pair<std::string, std::vector<size_t>> captures[] = {
      {"1", {1}},          {"216", {216}},    {"217", {217}},
      {"21600", {21'600}}, {"sa-500", {500}}, {"twoway-500-700", {500, 700}}};
  for (const auto& [name, sizes] : captures) {
    SCOPED_TRACE(name);
    const std::optional<std::string> path =
        testing_support::CorpusPath("captures/rmpp-" + name + ".pcap");
    if (!path) GTEST_SKIP() << "needs the corpus";
    const std::vector<Transfer> transfers = SplitIntoTransfers(ReadRmppPackets(*path));
    ASSERT_EQ(transfers.size(), sizes.size());
    for (size_t index = 0; index < sizes.size(); ++index) {
      const std::vector<uint8_t> message = MessageOf(transfers[index].segments.at(0), sizes[index]);
      CheckSender(transfers[index], message);
      CheckReceiver(transfers[index], message);
    }
  }
}

}  // namespace
}  // namespace madrigal::internal
