#include "madrigal/tools/program/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "madrigal/al/base/input_file.h"
#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/program/output_names.h"

namespace madrigal::cli {

using namespace internal;
namespace fs = std::filesystem;

namespace {

// Only root can give a file away. One that cannot keep its group is not for the new group to read.
void KeepOwners(int descriptor, const struct stat& old) {
  if (fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
      fchown(descriptor, geteuid(), old.st_gid) == 0)
    return;
  struct stat now{};
  if (fstat(descriptor, &now) == 0) fchmod(descriptor, now.st_mode & (S_IRWXU | S_IRWXO));
}

// A private file stays private, and a read-only one that root replaces stays read-only.
mode_t NoWiderThan(const struct stat& old, mode_t mode) {
  const bool is_writable = (old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) != 0;
  return mode & (old.st_mode | (is_writable ? S_IRWXU : S_IRUSR));
}

}  // namespace

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const std::string& name,
                                                               mode_t mode) {
  if (IsStandardOutput(name)) {
    auto output = std::make_unique<OutputFile>("the output");
    output->file_ = stdout;
    return output;
  }
  auto output = std::make_unique<OutputFile>(FollowLinks(name));
  const int descriptor = output->Open(mode);
  output->file_ = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (output->file_ == nullptr) return SystemError(errno, "cannot write " + Escaped(output->path_));
  return output;
}

int OutputFile::Open(mode_t mode) {
  constexpr int kFlags = O_WRONLY | O_CLOEXEC;
  struct stat old{};
  const bool exists = lstat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return open(path_.c_str(), kFlags | O_CREAT | O_TRUNC, mode);
  // Renaming asks only for leave to write the folder.
  if (exists && faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) != 0) return -1;
  if (exists) mode = NoWiderThan(old, mode);

  // A file without a name leaves nothing behind even if the process is killed. Naming it needs
  // /proc.
  std::error_code ignored;
  const int unnamed =
      access("/proc/self/fd", F_OK) != 0
          ? -1
          : open(fs::absolute(path_, ignored).parent_path().c_str(), kFlags | O_TMPFILE, mode);
  const int descriptor =
      unnamed >= 0 ? unnamed : open(DraftPath().c_str(), kFlags | O_CREAT | O_EXCL, mode);
  if (descriptor < 0) return -1;
  draft_ = unnamed >= 0 ? Draft::kUnnamed : Draft::kNamed;
  if (exists) KeepOwners(descriptor, old);
  return descriptor;
}

// Not made from the file's own name, which may leave no room for more.
std::string OutputFile::DraftPath() const {
  return fs::path(path_).replace_filename(
      fmt::format(".madrigal.{}.{:x}.part", getpid(), std::hash<std::string>()(path_)));
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (draft_ == Draft::kNamed) unlink(DraftPath().c_str());
}

void OutputFile::Write(std::string_view bytes) {
  if (error_number_ == 0 && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size())
    error_number_ = errno;
}

// Without the sync, a crash of the machine could leave an empty file under the new name.
bool OutputFile::PutInPlace() {
  if (fsync(fileno(file_)) != 0) return false;
  if (draft_ == Draft::kUnnamed) {
    const std::string self = fmt::format("/proc/self/fd/{}", fileno(file_));
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, DraftPath().c_str(), AT_SYMLINK_FOLLOW) != 0)
      return false;
    draft_ = Draft::kNamed;
  }
  return rename(DraftPath().c_str(), path_.c_str()) == 0;
}

absl::Status OutputFile::Commit() {
  if (error_number_ == 0 && (std::fflush(file_) != 0 || (draft_ != Draft::kNone && !PutInPlace())))
    error_number_ = errno;
  if (error_number_ != 0) return SystemError(error_number_, "cannot write " + Escaped(path_));
  draft_ = Draft::kNone;
  return absl::OkStatus();
}

}  // namespace madrigal::cli
