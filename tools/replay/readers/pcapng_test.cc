#include "madrigal/tools/replay/readers/pcapng.h"

#include <algorithm>

#include <fmt/format.h>

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::replay {
namespace {

// Writes blocks in one byte order.
struct Blocks {
  std::string Number(uint64_t number, size_t size = 4) const {
    std::string bytes;
    for (; bytes.size() < size; number >>= 8) bytes += static_cast<char>(number);
    if (is_big_endian) std::ranges::reverse(bytes);
    return bytes;
  }
  static std::string Padded(std::string bytes) { return bytes.append(-bytes.size() % 4, '\0'); }
  std::string Block(uint32_t type, const std::string& body) const {
    const std::string size = Number(Padded(body).size() + 12);
    return Number(type) + size + Padded(body) + size;
  }
  std::string Section(uint16_t version = 1) const {
    return Block(0x0A0D'0D0A,
                 Number(0x1A2B'3C4D) + Number(version, 2) + Number(0, 2) + Number(UINT64_MAX, 8));
  }
  std::string Option(uint16_t code, const std::string& value) const {
    return Number(code, 2) + Number(value.size(), 2) + Padded(value);
  }
  std::string Interface(uint16_t link_type, const std::string& options = "",
                        uint32_t snapshot_length = 0) const {
    return Block(1, Number(link_type, 2) + Number(0, 2) + Number(snapshot_length) + options);
  }
  std::string TimeAndBytes(uint64_t ticks, const std::string& bytes) const {
    return Number(ticks >> 32) + Number(ticks) + Number(bytes.size()) + Number(bytes.size()) +
           bytes;
  }
  std::string Frame(uint32_t interface, uint64_t ticks, const std::string& bytes) const {
    return Block(6, Number(interface) + TimeAndBytes(ticks, bytes));
  }

  bool is_big_endian;
};

constexpr Blocks kLittle{false};
constexpr Blocks kBig{true};

// A line for each frame, and then the error if there is one.
std::string FramesIn(const std::string& bytes) {
  internal::InputFile file = Must(internal::InputFile::Open(WriteTestFile("capture", bytes)));
  PcapngReader reader = Must(PcapngReader::Open(file));
  for (std::string text;;) {
    const absl::StatusOr<std::optional<CapturedFrame>> next = reader.Next();
    if (!next.ok() || !*next) return text.append(std::string(next.status().message()));
    const CapturedFrame& frame = **next;
    const std::string kept(frame.bytes.begin(), frame.bytes.end());
    text += fmt::format("{} {}.{:09} {} of {}\n", frame.link_type, frame.seconds, frame.nanoseconds,
                        kept.substr(0, 8), frame.size_on_wire);
  }
}

TEST(Pcapng, EachFrameHasTheLinkTypeAndTheClockOfItsInterface) {
  for (const Blocks& blocks : {kLittle, kBig}) {
    const std::string nanoseconds = blocks.Option(2, "ib0") + blocks.Option(9, "\x09");
    const std::string eighths = blocks.Option(9, "\x83") + blocks.Option(14, blocks.Number(100, 8));
    EXPECT_EQ(FramesIn(blocks.Section() + blocks.Interface(1) + blocks.Interface(197, nanoseconds) +
                       blocks.Frame(1, 5'000'000'007, "a") + blocks.Interface(247, eighths) +
                       blocks.Frame(0, 5'000'007, "bcdef") + blocks.Frame(2, 11, "")),
              "197 5.000000007 a of 1\n1 5.000007000 bcdef of 5\n247 101.375000000  of 0\n");
  }
}

TEST(Pcapng, EachSectionHasItsOwnByteOrderAndInterfaces) {
  EXPECT_EQ(FramesIn(kBig.Section() + kBig.Interface(1) + kBig.Interface(2) +
                     kBig.Frame(1, 0, "a") + kLittle.Section() + kLittle.Interface(3) +
                     kLittle.Frame(0, 0, "b") + kLittle.Frame(1, 0, "c")),
            "2 0.000000000 a of 1\n3 0.000000000 b of 1\n"
            "a frame is of interface 1, which its section does not describe");
}

TEST(Pcapng, ObsoleteAndSimpleFramesAreReadAndOtherBlocksPassedOver) {
  const std::string obsolete =
      kBig.Block(2, kBig.Number(1, 2) + kBig.Number(9, 2) + kBig.TimeAndBytes(2'000'000, "a"));
  EXPECT_EQ(FramesIn(kBig.Section() + kBig.Interface(1, "", 3) + kBig.Interface(2) + obsolete +
                     kBig.Block(0xBAD, "other") + kBig.Block(3, kBig.Number(6) + "bcd")),
            "2 2.000000000 a of 1\n1 2.000000000 bcd of 6\n");
}

TEST(Pcapng, AHugeFrameKeepsItsStartAndHidesNoOther) {
  EXPECT_EQ(FramesIn(kLittle.Section() + kLittle.Interface(1) +
                     kLittle.Frame(0, 0, std::string(1'000'000, 'x')) + kLittle.Frame(0, 0, "y")),
            "1 0.000000000 xxxxxxxx of 1000000\n1 0.000000000 y of 1\n");
}

TEST(Pcapng, AFileThatIsCutAnywhereInABlockReadsUpToIt) {
  const std::string start = kLittle.Section() + kLittle.Interface(1) + kLittle.Frame(0, 0, "a");
  const std::string last = kLittle.Frame(0, 0, "b");
  for (size_t size = 1; size < last.size(); ++size)
    EXPECT_EQ(FramesIn(start + last.substr(0, size)),
              "1 0.000000000 a of 1\nthe file ends inside a block");
}

TEST(Pcapng, DamageIsNamed) {
  const auto number = [](uint64_t value) { return kLittle.Number(value); };
  const std::pair<std::string, std::string> cases[] = {
      {number(6) + number(8) + number(8), "impossible size 8"},
      {number(9) + number(12) + number(16), "ends with another size"},
      {kLittle.Block(6, "short"), "the block of a frame is too short"},
      {kLittle.Block(6, std::string(12, '\0') + number(5) + number(5)), "a frame is too short"},
      {kLittle.Block(3, ""), "the block of a frame is too short"},
      {kLittle.Block(1, ""), "the block of an interface is too short"},
      {kLittle.Interface(1, number(0x0008'0002)), "the block of an interface is too short"},
      {kLittle.Interface(1, kLittle.Option(9, "\x14")), "10^-20 s, which is too fine"},
      {kLittle.Block(0x0A0D'0D0A, "none"), "names no byte order"},
      {kLittle.Section(2), "version 2"}};
  for (const auto& [block, complaint] : cases)
    EXPECT_TRUE(Contains(FramesIn(kLittle.Section() + kLittle.Interface(1) + block), complaint));
}

}  // namespace
}  // namespace madrigal::replay
