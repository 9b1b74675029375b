// Reads a trace file record by record, after the part that rotation left before it.
#pragma once

#include <deque>

#include "madrigal/al/base/input_file.h"
#include "madrigal/al/trace/internal/file_format.h"

namespace madrigal::trace {

struct StoredBlock {
  BlockType type;
  ByteView bytes;  // Valid until the file is read again.
};

// Nothing at the end of the file, or where what follows is no whole block.
absl::StatusOr<std::optional<StoredBlock>> TakeBlock(internal::InputFile& file);

class FileReader {
 public:
  // Which recording the file is a part of, if it is a trace.
  static std::optional<uint64_t> RunOf(const std::string& path);
  static absl::StatusOr<std::unique_ptr<FileReader>> Open(internal::InputFile file);
  explicit FileReader(internal::InputFile file) : file_(std::move(file)) {}

  const StartBlock& start() const { return start_; }
  // Null at the end. The record and its point are valid until the next call.
  absl::StatusOr<const Record*> Next();

  // These are complete once Next() has given null.
  Ending ending() const { return ending_; }
  uint64_t dropped() const { return dropped_; }
  uint64_t damaged() const { return damaged_; }
  uint64_t rotated_away() const { return rotated_away_; }

 private:
  struct StoredPoint {
    PointBlock block;
    Point point;
  };

  static absl::StatusOr<StartBlock> ReadStart(internal::InputFile& file);
  void PutEarlierPartFirst();
  // Returns whether the block was a record.
  bool Take(BlockType type, ByteView bytes);

  internal::InputFile file_;
  std::optional<internal::InputFile> later_part_;
  StartBlock start_;
  std::deque<StoredPoint> points_;
  Record record_{};
  Ending ending_ = Ending::kCutShort;
  uint64_t dropped_ = 0;
  uint64_t damaged_ = 0;
  uint64_t rotated_away_ = 0;
};

}  // namespace madrigal::trace
