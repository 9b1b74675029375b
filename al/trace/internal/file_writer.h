// Writes records to a trace file, and begins a new part when one is half the size that is allowed.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/al/trace/internal/file_format.h"

namespace madrigal::trace {

class FileWriter {
 public:
  static absl::StatusOr<std::unique_ptr<FileWriter>> Create(const std::string& path,
                                                            const RecordingOptions& options);
  FileWriter(std::string path, const RecordingOptions& options);

  // After a failure it only counts what it is given.
  void Write(std::vector<Record> records, uint64_t dropped);
  // The block goes out with the next Write() or Close().
  template <typename Block>
  void Append(const Block& block) {
    internal::AppendSized(buffer_, BlockHeader{.type = Block::kType}, block);
  }
  const absl::Status& failure() const { return failure_; }
  // Returns the first failure.
  absl::Status Close(Ending ending);

 private:
  absl::Status OpenPart();
  void Rotate();
  void WriteOut();

  const std::string path_;
  const uint64_t part_bytes_max_;
  StartBlock start_;
  internal::Descriptor file_;
  bool can_rotate_ = false;
  uint64_t part_bytes_ = 0;
  absl::flat_hash_map<const Point*, uint32_t> points_;
  std::vector<uint8_t> buffer_;
  uint64_t record_count_ = 0;
  uint64_t written_count_ = 0;
  absl::Status failure_;
};

}  // namespace madrigal::trace
