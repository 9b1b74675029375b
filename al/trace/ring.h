// One thread's trace records, waiting to be read.
#pragma once

#include <atomic>
#include <string>
#include <variant>
#include <vector>

#include "madrigal/al/trace/record.h"

namespace madrigal::trace {

// A queue of bytes with one writer and one reader, and no lock between them.
class Ring {
 public:
  // Longer values are cut.
  static constexpr size_t kTextBytesMax = 512;
  static constexpr size_t kBytesMax = 0x7FFE;

  // `capacity` is in bytes and a power of two.
  Ring(size_t capacity, int thread_id) : bytes_(capacity), thread_id_(thread_id) {}

  // For the writer. A record that does not fit is counted as dropped.
  void Push(RecordHeader header, std::initializer_list<Value> values);
  bool half_full() const { return written_ - read_ > bytes_.size() / 2; }

  // For the reader.
  void PopAll(std::vector<Record>& records);
  uint64_t TakeDroppedCount() { return dropped_.exchange(0); }

 private:
  void CopyIn(uint64_t& position, const void* source, size_t size);
  void CopyOut(uint64_t& position, void* target, size_t size) const;
  StoredValue PopValue(uint64_t& position) const;

  std::vector<char> bytes_;
  const int thread_id_;
  std::atomic<uint64_t> written_ = 0;
  std::atomic<uint64_t> read_ = 0;
  std::atomic<uint64_t> dropped_ = 0;
};

}  // namespace madrigal::trace
