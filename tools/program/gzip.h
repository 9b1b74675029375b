// Files that are compressed with gzip.
#pragma once

#include "madrigal/al/base/input_file.h"
#include "madrigal/al/types.h"
#include "madrigal/smi/subnet/snapshot.h"
#include "madrigal/tools/program/output_file.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace madrigal::cli {

// A file that is not compressed reads as it is. Errors say "it".
absl::StatusOr<internal::InputFile> OpenUnpacking(const std::string& path);
// Any saved form of a fabric, compressed or not.
absl::StatusOr<SubnetSnapshot> LoadUnpacking(const std::string& path);

class GzipWriter {
 public:
  explicit GzipWriter(OutputFile& file);
  GzipWriter(const GzipWriter&) = delete;
  GzipWriter& operator=(const GzipWriter&) = delete;
  ~GzipWriter();

  void Write(ByteView bytes);
  // Commits the file.
  absl::Status Finish();

 private:
  void Deflate(ByteView bytes, int flush);

  OutputFile& file_;
  const std::unique_ptr<z_stream_s> stream_;
  int result_;
};

}  // namespace madrigal::cli
