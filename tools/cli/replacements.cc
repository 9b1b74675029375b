#include "madrigal/tools/cli/replacements.h"

#include <fcntl.h>

#include <filesystem>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr std::string_view kUmadLibrary = "libibumad.so.3";
constexpr std::string_view kUmadAlias = "libibumad.so";

void PrependToVariable(const char* name, const std::string& first) {
  const char* rest = std::getenv(name);
  setenv(name, (rest != nullptr && *rest != '\0' ? first + ":" + rest : first).c_str(),
         /*overwrite=*/1);
}

}  // namespace

absl::StatusOr<Replacements> Replacements::Find() {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path own = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const fs::path& folder : {own / "dropin/umad", own.parent_path() / "lib/madrigal"}) {
    if (fs::exists(folder / kUmadLibrary, ignored)) return In(folder.string());
  }
  return Error(Code::kNotFound,
               "the replacement {0} is neither in {1}/dropin/umad nor in {1}/../lib/madrigal",
               kUmadLibrary, Escaped(own.string()));
}

// The loader would split or expand a path with one of these characters, and go on without it.
absl::StatusOr<Replacements> Replacements::In(const std::string& folder) {
  Replacements replacements;
  replacements.folder_ = folder;
  if (folder.find_first_of(" :;$") == std::string::npos) return replacements;
  replacements.open_folder_ = Descriptor(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!replacements.open_folder_.valid())
    return SystemError(errno, "cannot open " + Escaped(folder));
  replacements.folder_ = fmt::format("/proc/{}/fd/{}", getpid(), replacements.open_folder_.get());
  return replacements;
}

void Replacements::ApplyToChildren() const {
  // A program's DT_RPATH comes before LD_LIBRARY_PATH, but nothing comes before a preloaded
  // library.
  PrependToVariable("LD_PRELOAD",
                    fmt::format("{0}/{1}:{0}/{2}", folder_, kUmadLibrary, kUmadAlias));
  // For a script that sets an LD_PRELOAD of its own.
  PrependToVariable("LD_LIBRARY_PATH", folder_);
  // AddressSanitizer refuses to start behind a preloaded library, though ours replaces no malloc().
  PrependToVariable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace madrigal::cli
