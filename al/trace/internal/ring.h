// One thread's trace records, waiting to be read.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <variant>
#include <vector>

#include "madrigal/al/trace/internal/record.h"

namespace madrigal::trace {

// A queue of bytes with one writer and one reader, and no lock between them.
class TraceRing {
 public:
  // Longer values are cut.
  static constexpr size_t kTextBytesMax = 512;
  static constexpr size_t kBytesMax = 0x7FFE;

  // `capacity` is in bytes and a power of two.
  TraceRing(size_t capacity, int thread_id) : bytes_(capacity), thread_id_(thread_id) {}

  // For the writer. A record that does not fit is counted as dropped.
  void Push(RecordHeader header, std::initializer_list<Value> values);
  bool half_full() const { return written_ - read_ > bytes_.size() / 2; }

  // For the reader.
  void PopAll(std::vector<Record>& records);
  uint64_t TakeDroppedCount() { return dropped_.exchange(0); }

 private:
  // Each value starts with a tag: the length of a text, the length of bytes with a flag, or a mark
  // that a number follows.
  using Prefix = uint16_t;
  static constexpr Prefix kNumberMark = 0xFFFF;
  static constexpr Prefix kBytesFlag = 0x8000;

  static size_t PayloadSize(const Value& value) {
    if (value.kind() == Value::Kind::kNumber) return sizeof(uint64_t);
    return std::min(value.text().size(),
                    value.kind() == Value::Kind::kText ? kTextBytesMax : kBytesMax);
  }

  static Prefix PrefixOf(const Value& value) {
    if (value.kind() == Value::Kind::kNumber) return kNumberMark;
    return static_cast<Prefix>(PayloadSize(value) |
                               (value.kind() == Value::Kind::kBytes ? kBytesFlag : 0));
  }

  void CopyIn(uint64_t& position, const void* source, size_t size);
  void CopyAround(size_t offset, const void* source, size_t size);
  void CopyOut(uint64_t& position, void* target, size_t size) const;
  StoredValue PopValue(uint64_t& position) const;

  std::vector<char> bytes_;
  const int thread_id_;
  std::atomic<uint64_t> written_ = 0;
  std::atomic<uint64_t> read_ = 0;
  std::atomic<uint64_t> dropped_ = 0;
};

// Inlined, a number's copy is one instruction.
[[gnu::always_inline]] inline void TraceRing::CopyIn(uint64_t& position, const void* source,
                                                     size_t size) {
  const size_t offset = position & (bytes_.size() - 1);
  position += size;
  if (offset + size > bytes_.size()) return CopyAround(offset, source, size);
  std::memcpy(&bytes_[offset], source, size);
}

[[gnu::always_inline]] inline void TraceRing::Push(RecordHeader header,
                                                   std::initializer_list<Value> values) {
  size_t size = sizeof(header);
  for (const Value& value : values) size += sizeof(Prefix) + PayloadSize(value);
  uint64_t position = written_.load(std::memory_order_relaxed);
  if (position + size - read_.load(std::memory_order_acquire) > bytes_.size()) {
    ++dropped_;
    return;
  }
  // The next record begins with an atomic step, which would wait for a store that misses the cache.
  __builtin_prefetch(&bytes_[(position + 256) & (bytes_.size() - 1)], /*rw=*/1);
  header.value_count = static_cast<uint8_t>(values.size());
  CopyIn(position, &header, sizeof(header));
  for (const Value& value : values) {
    const Prefix prefix = PrefixOf(value);
    const uint64_t number = value.number();
    CopyIn(position, &prefix, sizeof(prefix));
    if (prefix == kNumberMark) {
      CopyIn(position, &number, sizeof(number));
    } else if (!value.text().empty()) {
      CopyIn(position, value.text().data(), PayloadSize(value));
    }
  }
  written_.store(position, std::memory_order_release);
}

}  // namespace madrigal::trace
