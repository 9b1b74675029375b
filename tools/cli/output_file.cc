#include "madrigal/tools/cli/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text.h"
#include "madrigal/al/trace/file_format.h"

namespace madrigal::cli {

using namespace internal;
namespace fs = std::filesystem;

bool IsPartOf(const std::string& file, const std::string& log) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) &&
         (fs::equivalent(file, log, ignored) ||
          fs::equivalent(file, trace::EarlierPartOf(log), ignored));
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const std::string& name,
                                                               mode_t mode) {
  const std::string path = FollowLinks(name);
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  const bool replaces = !fs::exists(status) || fs::is_regular_file(status);
  const std::string draft = replaces ? fmt::format("{}.{}.part", path, getpid()) : "";
  const int descriptor = open((replaces ? draft : path).c_str(),
                              O_WRONLY | O_CREAT | O_CLOEXEC | (replaces ? O_EXCL : O_TRUNC), mode);
  FILE* const file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (file == nullptr) return SystemError(errno, "cannot write " + Escaped(path));
  return std::make_unique<OutputFile>(path, draft, file);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::Write(std::string_view bytes) {
  if (error_number_ == 0 && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size())
    error_number_ = errno;
}

absl::Status OutputFile::Commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0 && error_number_ == 0) error_number_ = errno;
  if (error_number_ == 0 && !draft_.empty() && rename(draft_.c_str(), path_.c_str()) != 0)
    error_number_ = errno;
  if (error_number_ != 0) return SystemError(error_number_, "cannot write " + Escaped(path_));
  draft_.clear();
  return absl::OkStatus();
}

}  // namespace madrigal::cli
