#include "madrigal/tools/cli/output_file.h"

#include <unistd.h>

#include <filesystem>

#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text.h"

namespace madrigal::cli {

using namespace internal;
namespace fs = std::filesystem;

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  const bool replaces = !fs::exists(status) || fs::is_regular_file(status);
  const std::string draft = replaces ? fmt::format("{}.{}.part", path, getpid()) : "";
  FILE* const file = replaces ? std::fopen(draft.c_str(), "wxe") : std::fopen(path.c_str(), "we");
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
