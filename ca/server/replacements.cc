#include "madrigal/ca/server/replacements.h"

#include <fcntl.h>

#include <filesystem>
#include <span>

#include <absl/strings/str_split.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::daemon {

using namespace internal;

// Libraries that share a folder.
struct Replacements::Group {
  std::string_view built_in;      // From the command's folder.
  std::string_view installed_in;  // From the folder above.
  std::vector<std::string_view> files;
};

namespace {

std::vector<std::string> EntriesOfVariable(const char* name) {
  const char* const list = remote::NonEmptyVariable(name);
  if (list == nullptr) return {};
  return absl::StrSplit(list, ':');
}

std::string ListOf(std::vector<std::string> first, const std::vector<std::string>& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return Join(first, ":");
}

// Takes out what an outer 'madrigal exec' has added. Its libraries say where its folders are.
void RemoveOuterVerbs(std::vector<std::string>& libraries, std::vector<std::string>& folders) {
  const auto preload = std::ranges::find_if(
      libraries, [](const std::string& path) { return path.ends_with("/libmadrigal-preload.so"); });
  constexpr ptrdiff_t kVerbsLibraries = 4;  // They come just before it.
  if (preload == libraries.end() || preload - libraries.begin() < kVerbsLibraries) return;
  for (const std::string& path : std::span(preload - kVerbsLibraries, preload + 1))
    std::erase(folders, std::filesystem::path(path).parent_path().string());
  libraries.erase(preload - kVerbsLibraries, preload + 1);
}

}  // namespace

absl::StatusOr<Replacements> Replacements::Find(const std::string& command_folder,
                                                bool with_verbs) {
  if (!command_folder.empty()) return FindBy(command_folder, with_verbs);
  std::error_code ignored;
  absl::StatusOr<Replacements> by_own_folder =
      FindBy(std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path(), with_verbs);
  if (by_own_folder.ok()) return by_own_folder;
  for (const std::string& folder : EntriesOfVariable("PATH")) {
    const auto command = std::filesystem::canonical(folder + "/madrigal", ignored);
    if (folder.starts_with('/') && !command.empty())
      return FindBy(command.parent_path(), with_verbs);
  }
  return by_own_folder;
}

absl::StatusOr<Replacements> Replacements::FindBy(const std::string& command_folder,
                                                  bool with_verbs) {
  Replacements found;
  RETURN_IF_ERROR(found.Add(command_folder,
                            {"dropin/umad", "lib/madrigal", {"libibumad.so.3", "libibumad.so"}}));
  if (!with_verbs) return found;
  RETURN_IF_ERROR(
      found.Add(command_folder,
                {"dropin/verbs", "lib/madrigal/verbs", {"libibverbs.so.1", "libibverbs.so"}}));
  RETURN_IF_ERROR(
      found.Add(command_folder,
                {"dropin/rdmacm", "lib/madrigal/rdmacm", {"librdmacm.so.1", "librdmacm.so"}}));
  RETURN_IF_ERROR(found.Add(
      command_folder, {"dropin/preload", "lib/madrigal/preload", {"libmadrigal-preload.so"}}));
  return found;
}

absl::Status Replacements::Add(const std::string& command_folder, const Group& group) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path own = fs::absolute(command_folder, ignored);
  const bool is_built = fs::exists(own / group.built_in / group.files[0], ignored);
  std::string folder =
      is_built ? own / group.built_in : (own / ".." / group.installed_in).lexically_normal();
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

std::map<std::string, std::string> Replacements::Variables() const {
  std::vector<std::string> libraries = EntriesOfVariable("LD_PRELOAD");
  std::vector<std::string> folders = EntriesOfVariable("LD_LIBRARY_PATH");
  RemoveOuterVerbs(libraries, folders);
  return {
      // A program's DT_RPATH comes before LD_LIBRARY_PATH, but nothing comes before a preloaded
      // library.
      {"LD_PRELOAD", ListOf(libraries_, libraries)},
      // For a script that sets an LD_PRELOAD of its own.
      {"LD_LIBRARY_PATH", ListOf(folders_, folders)},
      // AddressSanitizer refuses to start behind a preloaded library, though ours replace no
      // malloc().
      {"ASAN_OPTIONS", ListOf({"verify_asan_link_order=0"}, EntriesOfVariable("ASAN_OPTIONS"))}};
}

}  // namespace madrigal::daemon
