#include "madrigal/al/base/input_file.h"

#include <fcntl.h>

#include <cstring>
#include <filesystem>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::internal {

std::string FollowLinks(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (path.starts_with("/dev/") || path.starts_with("/proc/") || !fs::is_symlink(path, error) ||
      !fs::is_regular_file(path, error))
    return path;
  const fs::path target = fs::canonical(path, error);
  return error ? path : target.string();
}

absl::StatusOr<InputFile> InputFile::Open(const std::string& path) {
  return Adopt(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC), path,
               /*named=*/true);
}

absl::StatusOr<InputFile> InputFile::OpenUnnamed(const std::string& path) {
  return Adopt(open(path.c_str(), O_RDONLY | O_CLOEXEC), path, /*named=*/false);
}

absl::StatusOr<InputFile> InputFile::Adopt(int descriptor, const std::string& path, bool named) {
  const int error_number = errno;
  InputFile input;
  input.path_ = path;
  input.named_ = named;
  input.file_ = Descriptor(descriptor);
  if (!input.file_.valid()) return SystemError(error_number, "cannot open " + input.NameInErrors());
  return input;
}

InputFile InputFile::Of(const std::string& name, Source source) {
  InputFile input;
  input.path_ = name;
  input.named_ = false;
  input.source_ = std::move(source);
  return input;
}

std::string InputFile::NameInErrors() const { return named_ ? Escaped(path_) : "it"; }

absl::StatusOr<size_t> InputFile::Read(std::span<char> room) {
  if (source_) return source_(room);
  const ssize_t count = TEMP_FAILURE_RETRY(read(file_.get(), room.data(), room.size()));
  if (count < 0) return SystemError(errno, "cannot read " + NameInErrors());
  return static_cast<size_t>(count);
}

absl::StatusOr<std::string_view> InputFile::Peek(size_t size) {
  constexpr size_t kReadSize = size_t{256} << 10;
  if (end_ - start_ < size && !ended_) {
    std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
    end_ -= std::exchange(start_, 0);
    buffer_.resize(std::max({buffer_.size(), size, kReadSize}));
  }
  while (end_ - start_ < size && !ended_) {
    ASSIGN_OR_RETURN(const size_t count, Read(std::span(buffer_).subspan(end_)));
    end_ += count;
    ended_ = count == 0;
  }
  return std::string_view(buffer_).substr(start_, end_ - start_);
}

}  // namespace madrigal::internal
