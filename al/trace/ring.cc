#include "madrigal/al/trace/ring.h"

#include <algorithm>
#include <cstring>

namespace madrigal::trace {
namespace {

// Each value starts with the length of its text, with that of its bytes and a flag, or with a mark
// that a number follows.
using Prefix = uint16_t;
constexpr Prefix kNumberMark = 0xFFFF;
constexpr Prefix kBytesFlag = 0x8000;

size_t PayloadSize(const Value& value) {
  if (value.kind() == Value::Kind::kNumber) return sizeof(uint64_t);
  return std::min(value.text().size(),
                  value.kind() == Value::Kind::kText ? Ring::kTextBytesMax : Ring::kBytesMax);
}

Prefix PrefixOf(const Value& value) {
  if (value.kind() == Value::Kind::kNumber) return kNumberMark;
  return static_cast<Prefix>(PayloadSize(value) |
                             (value.kind() == Value::Kind::kBytes ? kBytesFlag : 0));
}

}  // namespace

void Ring::Push(RecordHeader header, std::initializer_list<Value> values) {
  size_t size = sizeof(header);
  for (const Value& value : values) size += sizeof(Prefix) + PayloadSize(value);
  uint64_t position = written_.load(std::memory_order_relaxed);
  if (position + size - read_.load(std::memory_order_acquire) > bytes_.size()) {
    ++dropped_;
    return;
  }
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

void Ring::PopAll(std::vector<Record>& records) {
  const uint64_t end = written_.load(std::memory_order_acquire);
  uint64_t position = read_.load(std::memory_order_relaxed);
  while (position < end) {
    Record& record = records.emplace_back(Record{.thread_id = thread_id_});
    CopyOut(position, &record.header, sizeof(record.header));
    while (record.values.size() < record.header.value_count) {
      record.values.push_back(PopValue(position));
    }
  }
  read_.store(position, std::memory_order_release);
}

StoredValue Ring::PopValue(uint64_t& position) const {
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

void Ring::CopyIn(uint64_t& position, const void* source, size_t size) {
  const size_t offset = position & (bytes_.size() - 1);
  const size_t before_wrap = std::min(size, bytes_.size() - offset);
  std::memcpy(&bytes_[offset], source, before_wrap);
  std::memcpy(bytes_.data(), static_cast<const char*>(source) + before_wrap, size - before_wrap);
  position += size;
}

void Ring::CopyOut(uint64_t& position, void* target, size_t size) const {
  const size_t offset = position & (bytes_.size() - 1);
  const size_t before_wrap = std::min(size, bytes_.size() - offset);
  std::memcpy(target, &bytes_[offset], before_wrap);
  std::memcpy(static_cast<char*>(target) + before_wrap, bytes_.data(), size - before_wrap);
  position += size;
}

}  // namespace madrigal::trace
