// Buffers of one size in one registered region, for message_channel.h.
#pragma once

#include <numeric>
#include <vector>

#include "madrigal/al/verbs.h"

namespace example {

class BufferPool {
 public:
  static constexpr size_t kBufferSize = 1024;

  BufferPool(const madrigal::Pd& pd, size_t count)
      : memory_(count * kBufferSize),
        mr_(madrigal::Mr::Register(pd, memory_, {.local_write = true}).value()),
        free_(count) {
    std::iota(free_.begin(), free_.end(), 0);
  }

  size_t size() const { return memory_.size() / kBufferSize; }
  size_t in_use() const { return size() - free_.size(); }

  // The pool must have one left.
  uint64_t Take() {
    const uint64_t buffer = free_.back();
    free_.pop_back();
    return buffer;
  }
  void GiveBack(uint64_t buffer) { free_.push_back(buffer); }

  madrigal::ByteSpan BytesOf(uint64_t buffer) {
    return madrigal::ByteSpan(memory_).subspan(buffer * kBufferSize, kBufferSize);
  }
  madrigal::Sge SgeOf(uint64_t buffer, size_t length) {
    return mr_.SgeOf(BytesOf(buffer).first(length));
  }

 private:
  std::vector<uint8_t> memory_;
  madrigal::Mr mr_;
  std::vector<uint64_t> free_;
};

}  // namespace example
