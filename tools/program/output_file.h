// A file that appears whole or not at all.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

namespace madrigal::cli {

class OutputFile {
 public:
  // What is not a regular file, such as a pipe, is written to directly, and so is standard output,
  // as "-" or by another name. A file that may not be written is not replaced either.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& name,
                                                            mode_t mode = 0666);
  explicit OutputFile(std::string path) : path_(std::move(path)) {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void Write(std::string_view bytes);
  // Fails if any write did.
  absl::Status Commit();

 private:
  enum class Draft : uint8_t { kNone, kUnnamed, kNamed };

  // Both leave the cause of a failure in errno.
  int Open(mode_t mode);
  bool PutInPlace();
  std::string DraftPath() const;

  const std::string path_;
  Draft draft_ = Draft::kNone;
  FILE* file_ = nullptr;
  int error_number_ = 0;
};

}  // namespace madrigal::cli
