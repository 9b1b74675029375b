// What the fuzz targets share.
#pragma once

#include "madrigal/al/base/descriptor.h"
#include "madrigal/test/fuzz/targets.h"

namespace madrigal::fuzz {

// Hands out an input piece by piece. Past its end there are zeros and empty pieces.
class Input {
 public:
  explicit Input(ByteView bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  ByteView Take(size_t size) {
    const ByteView piece = rest_.first(std::min(size, rest_.size()));
    rest_ = rest_.subspan(piece.size());
    return piece;
  }
  uint8_t Byte() { return rest_.empty() ? 0 : Take(1)[0]; }
  // What Piece() has written.
  ByteView TakePiece() {
    const size_t low = Byte();
    return Take(low | (Byte() & 1U) << 8);
  }

 private:
  ByteView rest_;
};

// Up to 511 bytes after their count.
std::string Piece(ByteView bytes);

// A file in memory, for the readers that take a path.
class MemoryFile {
 public:
  explicit MemoryFile(ByteView bytes = {});

  std::string path() const;

 private:
  internal::Descriptor file_;
};

void Require(bool condition, std::string_view promise);
// No byte of `text` can make a terminal do anything but print.
void RequireInert(std::string_view text);

// The files in a folder of test/samples.
Seeds SampleSeeds(std::string_view reader);
// The inputs in test/fuzz/found that once broke the target.
Seeds FoundSeeds(const std::string& target);
// Pieces of the corpus's files in `folder` whose names begin with `name`, if there is a corpus.
Seeds CorpusSeeds(const std::string& folder, std::string_view name);
Seeds Both(Seeds first, const Seeds& second);

}  // namespace madrigal::fuzz
