// A trace record as it is read, from a ring or from a file.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::trace {

struct RecordHeader {
  const Point* point;
  uint64_t sequence;  // The true order across threads.
  int64_t unix_time_ns;
  uint16_t cpu;
  RecordKind kind;
  uint8_t value_count;
};

using Bytes = std::vector<uint8_t>;
using StoredValue = std::variant<uint64_t, std::string, Bytes>;

struct Record {
  RecordHeader header;
  int thread_id;
  std::vector<StoredValue> values;
};

}  // namespace madrigal::trace
