#include "madrigal/ca/protocol/protocol.h"

#include <cmath>

#include <absl/strings/escaping.h>

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::remote {
namespace {

template <typename Message>
std::vector<uint8_t> FrameOf(const Message& message, uint32_t call = 0) {
  std::vector<uint8_t> frame;
  AppendFrame(frame, message, call);
  return frame;
}

std::string Hex(const std::vector<uint8_t>& bytes) {
  return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
}

constexpr std::array<uint8_t, 2> kMad{0xAA, 0xBB};
const Send kSend{.agent = 2,
                 .tid_low = 3,
                 .to = {.lid = Lid{4}},
                 .timeout = Duration(5),
                 .retries = 6,
                 .mad = kMad};

TEST(Protocol, TheBytesOfVersionOneNeverChange) {
  EXPECT_EQ(Hex(FrameOf(Hello{.from = "a", .features = Raw(Feature::kCancel)}, 7)),
            "13000000"
            "0100"
            "07000000"
            "4d44474c"
            "0100"
            "01000000"
            "61"
            "0100000000000000");
  EXPECT_EQ(Hex(FrameOf(kSend)),
            "2a000000"
            "0800"
            "00000000"
            "02000000"
            "03000000"
            "0400"
            "01000000"
            "00000180"
            "ffff"
            "00"
            "00"
            "00"
            "00"
            "0500000000000000"
            "06000000"
            "02000000"
            "aabb");
}

TEST(Protocol, AGreetingWithoutFeaturesHasNone) {
  const std::vector<uint8_t> hello{'M', 'D', 'G', 'L', 1, 0, 0, 0, 0, 0};
  EXPECT_EQ(Decode<Hello>(hello).value().features, 0U);
  const std::vector<uint8_t> welcome{1, 0, 0, 1, 0};
  EXPECT_EQ(Decode<Hello::Answer>(welcome).value().features, 0U);
}

TEST(Protocol, AMessageCutShortAnywhereIsRefusedAndALongerOneIsRead) {
  std::vector<uint8_t> frame = FrameOf(kSend);
  const size_t size = frame.size() - FrameHeader::kSize;
  frame.push_back(0x77);
  const ByteView message = ByteView(frame).subspan(FrameHeader::kSize);
  for (size_t kept = 0; kept < size; ++kept)
    EXPECT_FALSE(Decode<Send>(message.first(kept))) << kept;
  EXPECT_TRUE(std::ranges::equal(Decode<Send>(message)->mad, kMad));
}

TEST(Protocol, AnImpossibleTimeOrCountIsRefused) {
  Send send = kSend;
  for (const Duration timeout : {Duration(-1), internal::kDurationMax + Duration(1)}) {
    send.timeout = timeout;
    const std::vector<uint8_t> frame = FrameOf(send);
    EXPECT_FALSE(Decode<Send>(ByteView(frame).subspan(FrameHeader::kSize)));
  }
  const std::array<uint8_t, 8> four_billion_names{0xFF, 0xFF, 0xFF, 0xFF};
  EXPECT_FALSE(Decode<ListCas::Answer>(four_billion_names));
}

TEST(Protocol, AnAdapterThatCannotExistIsRefused) {
  const auto is_read = [](const std::vector<v1::PortAttributes>& ports) {
    std::vector<uint8_t> bytes;
    internal::Encoder(bytes).Put(v1::CaAttributes{.ports = ports});
    return Decode<v1::CaAttributes>(bytes).has_value();
  };
  EXPECT_TRUE(is_read({}));
  EXPECT_TRUE(is_read({{.number = 0}, {.number = 2, .lmc = 7, .rate_gbps = 2.5}}));
  EXPECT_FALSE(is_read({{.number = 2}, {.number = 1}}));
  EXPECT_FALSE(is_read({{.number = 1}, {.number = 1}}));
  EXPECT_FALSE(is_read({{.lmc = 8}}));
  for (const double rate : {-1.0, 1e10, std::nan("")})
    EXPECT_FALSE(is_read({{.rate_gbps = rate}})) << rate;
}

}  // namespace
}  // namespace madrigal::remote
