#include "madrigal/tools/cli/replacements.h"

#include <fcntl.h>

#include <filesystem>
#include <span>

#include <absl/strings/str_split.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::cli {

using namespace internal;

// Libraries that share a folder.
struct Replacements::Group {
  std::string_view built_in;      // From this program's folder.
  std::string_view installed_in;  // From the folder above.
  std::vector<std::string_view> files;
};

namespace {

void PrependToVariable(const char* name, std::vector<std::string> first) {
  if (const char* rest = std::getenv(name); rest != nullptr && *rest != '\0')
    first.emplace_back(rest);
  setenv(name, Join(first, ":").c_str(), /*overwrite=*/1);
}

// Takes out what an outer 'madrigal exec' has added. Its libraries say where its folders are.
void RemoveOuterVerbs() {
  const auto entries_of = [](const char* name) {
    const char* const list = std::getenv(name);
    return std::vector<std::string>(absl::StrSplit(list != nullptr ? list : "", ':'));
  };
  std::vector<std::string> libraries = entries_of("LD_PRELOAD");
  std::vector<std::string> folders = entries_of("LD_LIBRARY_PATH");
  const auto preload = std::ranges::find_if(
      libraries, [](const std::string& path) { return path.ends_with("/libmadrigal-preload.so"); });
  constexpr ptrdiff_t kVerbsLibraries = 4;  // They come just before it.
  if (preload == libraries.end() || preload - libraries.begin() < kVerbsLibraries) return;
  for (const std::string& path : std::span(preload - kVerbsLibraries, preload + 1))
    std::erase(folders, std::filesystem::path(path).parent_path().string());
  libraries.erase(preload - kVerbsLibraries, preload + 1);
  setenv("LD_PRELOAD", Join(libraries, ":").c_str(), /*overwrite=*/1);
  setenv("LD_LIBRARY_PATH", Join(folders, ":").c_str(), /*overwrite=*/1);
}

}  // namespace

absl::StatusOr<Replacements> Replacements::Find(bool with_verbs) {
  Replacements found;
  RETURN_IF_ERROR(found.Add({"dropin/umad", "lib/madrigal", {"libibumad.so.3", "libibumad.so"}}));
  if (!with_verbs) return found;
  RETURN_IF_ERROR(
      found.Add({"dropin/verbs", "lib/madrigal/verbs", {"libibverbs.so.1", "libibverbs.so"}}));
  RETURN_IF_ERROR(
      found.Add({"dropin/rdmacm", "lib/madrigal/rdmacm", {"librdmacm.so.1", "librdmacm.so"}}));
  RETURN_IF_ERROR(
      found.Add({"dropin/preload", "lib/madrigal/preload", {"libmadrigal-preload.so"}}));
  return found;
}

absl::Status Replacements::Add(const Group& group) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path own = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  const bool is_built = fs::exists(own / group.built_in / group.files[0], ignored);
  std::string folder = is_built ? own / group.built_in : own.parent_path() / group.installed_in;
  if (!fs::exists(fs::path(folder) / group.files[0], ignored)) {
    return Error(Code::kNotFound, "the replacement {0} is neither in {1}/{2} nor in {1}/../{3}",
                 group.files[0], Escaped(own.string()), group.built_in, group.installed_in);
  }
  // The loader would split or expand a path with one of these characters, and go on without it.
  if (folder.find_first_of(" :;$") != std::string::npos) {
    const Descriptor& opened =
        open_folders_.emplace_back(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!opened.valid()) return SystemError(errno, "cannot open " + Escaped(folder));
    folder = fmt::format("/proc/{}/fd/{}", getpid(), opened.get());
  }
  for (const std::string_view file : group.files)
    libraries_.push_back(fmt::format("{}/{}", folder, file));
  folders_.push_back(std::move(folder));
  return absl::OkStatus();
}

void Replacements::ApplyToChildren() const {
  RemoveOuterVerbs();
  // A program's DT_RPATH comes before LD_LIBRARY_PATH, but nothing comes before a preloaded
  // library.
  PrependToVariable("LD_PRELOAD", libraries_);
  // For a script that sets an LD_PRELOAD of its own.
  PrependToVariable("LD_LIBRARY_PATH", folders_);
  // AddressSanitizer refuses to start behind a preloaded library, though ours replace no malloc().
  PrependToVariable("ASAN_OPTIONS", {"verify_asan_link_order=0"});
}

}  // namespace madrigal::cli
