// Cuts the bytes of a socket or a ring into frames. It does no I/O.
#pragma once

#include "madrigal/ca/protocol/protocol.h"

namespace madrigal::remote {

struct Frame {
  Type type;
  uint32_t call;
  ByteView message;
};

class FrameReader {
 public:
  // Where to read to. Every frame that Next() has given becomes invalid.
  ByteSpan MakeRoom();
  void NoteRead(size_t count) { filled_ += count; }

  bool empty() const { return taken_ == filled_; }
  // The next frame's header, once that much has come.
  std::optional<FrameHeader> PeekHeader() const { return Decode<FrameHeader>(unread()); }
  // The frame of that header, once all of it has come.
  std::optional<Frame> Take(const FrameHeader& header) {
    const ByteView bytes = unread().subspan(FrameHeader::kSize);
    if (bytes.size() < header.size) return std::nullopt;
    taken_ += FrameHeader::kSize + header.size;
    return Frame{header.type, header.call, bytes.first(header.size)};
  }
  std::optional<Frame> Next() {
    const std::optional<FrameHeader> header = PeekHeader();
    return header ? Take(*header) : std::nullopt;
  }

 private:
  ByteView unread() const { return ByteView(bytes_).subspan(taken_, filled_ - taken_); }

  std::vector<uint8_t> bytes_;
  size_t taken_ = 0;
  size_t filled_ = 0;
};

// A buffer that one long message has grown beyond this is given back when it is empty.
inline constexpr size_t kKeptBytesMax = size_t{1} << 20;

}  // namespace madrigal::remote
