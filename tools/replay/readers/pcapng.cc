#include "madrigal/tools/replay/readers/pcapng.h"

#include <absl/numeric/int128.h>

#include "madrigal/al/base/codec.h"
#include "madrigal/al/base/status.h"

namespace madrigal::replay {
namespace {

using namespace internal;

constexpr uint32_t kSectionBlock = 0x0A0D'0D0A;
constexpr uint32_t kInterfaceBlock = 1;
constexpr uint32_t kObsoletePacketBlock = 2;
constexpr uint32_t kSimplePacketBlock = 3;
constexpr uint32_t kEnhancedPacketBlock = 6;

constexpr uint16_t kEndOfOptions = 0;
constexpr uint16_t kResolutionOption = 9;
constexpr uint16_t kTimeOffsetOption = 14;

constexpr std::string_view kSectionMark = "\x0A\x0D\x0D\x0A";
constexpr std::string_view kBigEndianMark = "\x1A\x2B\x3C\x4D";
constexpr std::string_view kLittleEndianMark = "\x4D\x3C\x2B\x1A";

// A block's type and size come before its body, and its size again after it.
constexpr size_t kBlockHeaderSize = 8;
constexpr size_t kEmptyBlockSize = 12;
// The rest of a longer body is passed over. A MAD is at the start of its frame.
constexpr size_t kBodyBytesKept = size_t{256} << 10;
constexpr size_t kInterfacesMax = 65'536;

absl::Status EndsInsideABlock() { return absl::DataLossError("the file ends inside a block"); }

absl::Status TooShort(std::string_view what) {
  return Error(Code::kDataLoss, "the block of {} is too short for it", what);
}

// The top bit chooses between a power of 10 and a power of 2.
absl::StatusOr<uint64_t> TicksPerSecond(uint8_t resolution) {
  const uint64_t base = (resolution & 0x80) != 0 ? 2 : 10;
  const int exponent = resolution & 0x7F;
  uint64_t ticks = 1;
  for (int count = 0; count < exponent; ++count) {
    if (ticks > UINT64_MAX / base)
      return Error(Code::kDataLoss,
                   "an interface counts time in units of {}^-{} s, which is too fine", base,
                   exponent);
    ticks *= base;
  }
  return ticks;
}

}  // namespace

// The section's mark is also three empty lines of text, so its byte order is checked too.
bool IsPcapng(std::string_view start) {
  if (!start.starts_with(kSectionMark) || start.size() < kEmptyBlockSize) return false;
  const std::string_view order = start.substr(kBlockHeaderSize);
  return order.starts_with(kBigEndianMark) || order.starts_with(kLittleEndianMark);
}

template <typename T>
T PcapngReader::NumberAt(std::string_view bytes, size_t offset) const {
  uint64_t number = 0;
  for (size_t index = 0; index < sizeof(T); ++index) {
    const char byte = bytes[offset + (is_big_endian_ ? index : sizeof(T) - 1 - index)];
    number = number << 8 | static_cast<uint8_t>(byte);
  }
  return static_cast<T>(number);
}

absl::StatusOr<PcapngReader> PcapngReader::Open(InputFile& file) {
  PcapngReader reader(file);
  RETURN_IF_ERROR(reader.ReadBlock().status());
  RETURN_IF_ERROR(reader.BeginSection());
  return reader;
}

absl::StatusOr<std::optional<CapturedFrame>> PcapngReader::Next() {
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view rest, file_->Peek(1));
    if (rest.empty()) return std::nullopt;
    ASSIGN_OR_RETURN(const uint32_t type, ReadBlock());
    if (type == kEnhancedPacketBlock) return TakePacket(sizeof(uint32_t));
    if (type == kObsoletePacketBlock) return TakePacket(sizeof(uint16_t));
    if (type == kSimplePacketBlock) return TakeSimplePacket();
    if (type == kSectionBlock) RETURN_IF_ERROR(BeginSection());
    if (type == kInterfaceBlock) RETURN_IF_ERROR(AddInterface());
  }
}

absl::StatusOr<uint32_t> PcapngReader::ReadBlock() {
  ASSIGN_OR_RETURN(const std::string_view start, file_->Peek(kEmptyBlockSize));
  if (start.size() < kEmptyBlockSize) return EndsInsideABlock();
  if (start.starts_with(kSectionMark)) {
    if (!IsPcapng(start)) return absl::DataLossError("a section names no byte order");
    is_big_endian_ = start.substr(kBlockHeaderSize).starts_with(kBigEndianMark);
  }
  const auto type = NumberAt<uint32_t>(start, 0);
  const auto size = NumberAt<uint32_t>(start, 4);
  if (size < kEmptyBlockSize || size % 4 != 0)
    return Error(Code::kDataLoss, "a block has the impossible size {}", size);
  file_->Skip(kBlockHeaderSize);
  RETURN_IF_ERROR(ReadBody(size - kEmptyBlockSize));
  ASSIGN_OR_RETURN(const std::string_view end, file_->Peek(sizeof(size)));
  if (end.size() < sizeof(size)) return EndsInsideABlock();
  if (NumberAt<uint32_t>(end, 0) != size)
    return absl::DataLossError("a block ends with another size than it begins with");
  file_->Skip(sizeof(size));
  return type;
}

absl::Status PcapngReader::ReadBody(size_t size) {
  body_.clear();
  while (size > 0) {
    ASSIGN_OR_RETURN(const std::string_view rest, file_->Peek(1));
    if (rest.empty()) return EndsInsideABlock();
    const std::string_view piece = rest.substr(0, size);
    body_ += piece.substr(0, kBodyBytesKept - body_.size());
    file_->Skip(piece.size());
    size -= piece.size();
  }
  return absl::OkStatus();
}

// Byte order, major and minor version, length.
absl::Status PcapngReader::BeginSection() {
  if (body_.size() < 16) return TooShort("a section");
  if (const auto version = NumberAt<uint16_t>(body_, 4); version != 1)
    return Error(Code::kUnimplemented, "a section is of version {} of pcapng, not 1", version);
  interfaces_.clear();
  return absl::OkStatus();
}

// Link type, two spare bytes, snapshot length, options.
absl::Status PcapngReader::AddInterface() {
  constexpr size_t kFixedSize = 8;
  if (body_.size() < kFixedSize) return TooShort("an interface");
  if (interfaces_.size() == kInterfacesMax)
    return Error(Code::kResourceExhausted, "a section has more than {} interfaces", kInterfacesMax);
  interfaces_.push_back({NumberAt<uint16_t>(body_, 0), NumberAt<uint32_t>(body_, 4)});
  return ReadOptions(std::string_view(body_).substr(kFixedSize), interfaces_.back());
}

// Each is a code, a size, and a value that is padded to four bytes.
absl::Status PcapngReader::ReadOptions(std::string_view options, Interface& interface) const {
  while (!options.empty() && NumberAt<uint16_t>(options, 0) != kEndOfOptions) {
    const auto code = NumberAt<uint16_t>(options, 0);
    const size_t size = NumberAt<uint16_t>(options, 2);
    const size_t whole_size = 4 + (size + 3) / 4 * 4;
    if (whole_size > options.size()) return TooShort("an interface");
    if (code == kResolutionOption && size == sizeof(uint8_t)) {
      ASSIGN_OR_RETURN(interface.ticks_per_second, TicksPerSecond(NumberAt<uint8_t>(options, 4)));
    } else if (code == kTimeOffsetOption && size == sizeof(uint64_t)) {
      interface.offset_seconds = NumberAt<uint64_t>(options, 4);
    }
    options.remove_prefix(whole_size);
  }
  return absl::OkStatus();
}

auto PcapngReader::InterfaceNumbered(uint64_t number) const -> absl::StatusOr<Interface> {
  if (number < interfaces_.size()) return interfaces_[number];
  return Error(Code::kDataLoss, "a frame is of interface {}, which its section does not describe",
               number);
}

// Interface, the time's two halves, the sizes in the file and on the wire, bytes.
absl::StatusOr<CapturedFrame> PcapngReader::TakePacket(size_t interface_width) {
  constexpr size_t kFixedSize = 20;
  if (body_.size() < kFixedSize) return TooShort("a frame");
  ASSIGN_OR_RETURN(
      const Interface interface,
      InterfaceNumbered(interface_width == sizeof(uint32_t) ? NumberAt<uint32_t>(body_, 0)
                                                            : NumberAt<uint16_t>(body_, 0)));
  const size_t size = std::min<size_t>(NumberAt<uint32_t>(body_, 12), kBodyBytesKept - kFixedSize);
  if (size > body_.size() - kFixedSize) return TooShort("a frame");
  const uint64_t ticks =
      uint64_t{NumberAt<uint32_t>(body_, 4)} << 32 | NumberAt<uint32_t>(body_, 8);
  const uint64_t rate = interface.ticks_per_second;
  latest_ = {
      .link_type = interface.link_type,
      .seconds = static_cast<uint32_t>(ticks / rate + interface.offset_seconds),
      .nanoseconds = static_cast<uint32_t>(absl::uint128(ticks % rate) * 1'000'000'000 / rate),
      .size_on_wire = NumberAt<uint32_t>(body_, 16),
      .bytes = AsBytes(std::string_view(body_).substr(kFixedSize, size))};
  return latest_;
}

// The size on the wire, bytes. It has no time, and so takes that of the frame before.
absl::StatusOr<CapturedFrame> PcapngReader::TakeSimplePacket() const {
  constexpr size_t kFixedSize = 4;
  if (body_.size() < kFixedSize) return TooShort("a frame");
  ASSIGN_OR_RETURN(const Interface interface, InterfaceNumbered(0));
  const auto size_on_wire = NumberAt<uint32_t>(body_, 0);
  const uint32_t size = interface.snapshot_length == 0
                            ? size_on_wire
                            : std::min(size_on_wire, interface.snapshot_length);
  return CapturedFrame{interface.link_type, latest_.seconds, latest_.nanoseconds, size_on_wire,
                       AsBytes(std::string_view(body_).substr(kFixedSize, size))};
}

}  // namespace madrigal::replay
