// Reads a file or a pipe of any length from start to end, in bounded memory.
#pragma once

#include <span>
#include <string>

#include <absl/functional/any_invocable.h>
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
  // For a caller that names the file in errors itself: errors say "it". "-" is an ordinary name.
  static absl::StatusOr<InputFile> OpenUnnamed(const std::string& path);

  // Fills the start of `room`, and returns how many bytes that took. None means the end.
  using Source = absl::AnyInvocable<absl::StatusOr<size_t>(std::span<char> room)>;
  // From now on the bytes come from `source`, which may read descriptor() and unpack what is there.
  void ReadThrough(Source source) { source_ = std::move(source); }
  // With no descriptor. Errors say "it".
  static InputFile Of(const std::string& name, Source source);
  int descriptor() const { return file_.get(); }

  const std::string& path() const { return path_; }

  // The next bytes: at least `size`, unless the file ends first. The view is valid until the next
  // Peek().
  absl::StatusOr<std::string_view> Peek(size_t size);
  void Skip(size_t size) { start_ += size; }

 private:
  static absl::StatusOr<InputFile> Adopt(int descriptor, const std::string& path, bool named);
  std::string NameInErrors() const;
  absl::StatusOr<size_t> Read(std::span<char> room);

  std::string path_;
  bool named_ = true;
  Descriptor file_;
  Source source_;
  std::string buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
  bool ended_ = false;
};

}  // namespace madrigal::internal
