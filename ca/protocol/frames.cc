#include "madrigal/ca/protocol/frames.h"

namespace madrigal::remote {

ByteSpan FrameReader::MakeRoom() {
  constexpr size_t kReadSize = size_t{32} << 10;
  if (taken_ > 0) {
    std::memmove(bytes_.data(), bytes_.data() + taken_, filled_ - taken_);
    filled_ -= std::exchange(taken_, 0);
  }
  if (filled_ == 0 && bytes_.size() > kKeptBytesMax) bytes_ = std::vector<uint8_t>();
  bytes_.resize(std::max(bytes_.size(), filled_ + kReadSize));
  return ByteSpan(bytes_).subspan(filled_, kReadSize);
}

}  // namespace madrigal::remote
