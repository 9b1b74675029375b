#include "madrigal/al/trace/internal/ring.h"

#include <algorithm>
#include <cstring>

namespace madrigal::trace {

void TraceRing::PopAll(std::vector<Record>& records) {
  const uint64_t end = written_.load(std::memory_order_acquire);
  uint64_t position = read_.load(std::memory_order_relaxed);
  while (position < end) {
    Record& record = records.emplace_back(Record{.thread_id = thread_id_});
    CopyOut(position, &record.header, sizeof(record.header));
    record.values.reserve(record.header.value_count);
    while (record.values.size() < record.header.value_count) {
      record.values.push_back(PopValue(position));
    }
  }
  read_.store(position, std::memory_order_release);
}

StoredValue TraceRing::PopValue(uint64_t& position) const {
  Prefix prefix = 0;
  CopyOut(position, &prefix, sizeof(prefix));
  if (prefix == kNumberMark) {
    uint64_t number = 0;
    CopyOut(position, &number, sizeof(number));
    return number;
  }
  std::string text(prefix % kBytesFlag, '\0');
  CopyOut(position, text.data(), text.size());
  if (prefix < kBytesFlag) return text;
  return Bytes(text.begin(), text.end());
}

void TraceRing::CopyAround(size_t offset, const void* source, size_t size) {
  const size_t before_wrap = bytes_.size() - offset;
  std::memcpy(&bytes_[offset], source, before_wrap);
  std::memcpy(bytes_.data(), static_cast<const char*>(source) + before_wrap, size - before_wrap);
}

void TraceRing::CopyOut(uint64_t& position, void* target, size_t size) const {
  const size_t offset = position & (bytes_.size() - 1);
  const size_t before_wrap = bytes_.size() - offset;
  position += size;
  if (size <= before_wrap) {
    std::memcpy(target, &bytes_[offset], size);
    return;
  }
  std::memcpy(target, &bytes_[offset], before_wrap);
  std::memcpy(static_cast<char*>(target) + before_wrap, bytes_.data(), size - before_wrap);
}

}  // namespace madrigal::trace
