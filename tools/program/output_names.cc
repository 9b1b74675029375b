#include "madrigal/tools/program/output_names.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/file_format.h"
#include "madrigal/tools/program/arguments.h"

namespace madrigal::cli {

namespace fs = std::filesystem;

namespace {

std::optional<struct stat> StatusOfOutput(const std::string& path) {
  struct stat status{};
  const int result =
      path == kStandardOutput ? fstat(STDOUT_FILENO, &status) : stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

// Where a file that is not there yet would be made. A link may lead to it.
fs::path FuturePlaceOf(fs::path path) {
  constexpr int kLinksMax = 40;
  std::error_code ignored;
  for (int count = 0; count < kLinksMax && fs::is_symlink(path, ignored); ++count)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  const fs::path place = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  return place.empty() ? path : place;
}

// A device such as /dev/null can take any number of outputs.
bool IsOneOutput(const std::string& one, const std::string& other) {
  if (one == kStandardOutput && other == kStandardOutput) return true;
  const std::optional<struct stat> first = StatusOfOutput(one);
  const std::optional<struct stat> second = StatusOfOutput(other);
  if (!first && !second) return FuturePlaceOf(one) == FuturePlaceOf(other);
  return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino &&
         !S_ISCHR(first->st_mode);
}

}  // namespace

bool IsPartOf(const std::string& file, const std::string& log) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) &&
         (fs::equivalent(file, log, ignored) ||
          fs::equivalent(file, trace::EarlierPartOf(log), ignored));
}

bool IsStandardOutput(const std::string& path) { return IsOneOutput(path, kStandardOutput); }

absl::Status CheckApart(const std::vector<NamedOutput>& outputs) {
  for (auto one = outputs.begin(); one != outputs.end(); ++one) {
    for (auto other = one + 1; other != outputs.end(); ++other) {
      if (!IsOneOutput(one->path, other->path)) continue;
      return UsageError(fmt::format(
          "{} and {} would both be written to {}", one->who, other->who,
          IsStandardOutput(one->path) ? "standard output" : internal::Quoted(one->path)));
    }
  }
  return absl::OkStatus();
}

}  // namespace madrigal::cli
