// Reads a file or a pipe of any length from start to end, in bounded memory.
#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "madrigal/al/base/descriptor.h"

namespace madrigal::internal {

// The regular file that a link at `path` leads to, or else `path`. /dev/stdout and its like stand
// for a descriptor, not a name, and are left alone.
std::string FollowLinks(const std::string& path);

class InputFile {
 public:
  // "-" is standard input.
  static absl::StatusOr<InputFile> Open(const std::string& path);

  const std::string& path() const { return path_; }

  // What comes next: at least `size` bytes, unless the file ends first. It is valid until the next
  // Peek().
  absl::StatusOr<std::string_view> Peek(size_t size);
  void Skip(size_t size) { start_ += size; }

 private:
  std::string path_;
  Descriptor file_;
  std::string buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
  bool ended_ = false;
};

}  // namespace madrigal::internal
