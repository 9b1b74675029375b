#include "madrigal/tools/cli/survey/graphviz.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/al/base/status.h"

namespace madrigal::cli {

using namespace internal;

namespace {

absl::Status RunDot(int input, int output) {
  std::string program = "dot";
  std::string format = "-Tsvg";
  const std::array<char*, 3> words{program.data(), format.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT)
    return absl::NotFoundError(
        "SVG needs the program 'dot' of Graphviz; install that, or write DOT");
  if (error != 0) return SystemError(error, "cannot run 'dot'");
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    return SystemError(errno, "cannot wait for 'dot'");
  return status == 0 ? absl::OkStatus()
                     : absl::InternalError("the program 'dot' of Graphviz failed");
}

}  // namespace

// Files in memory, since two pipes could each fill up while the other is waited on.
absl::StatusOr<std::string> RenderSvg(std::string_view dot) {
  const Descriptor input(memfd_create("dot", MFD_CLOEXEC));
  const Descriptor output(memfd_create("svg", MFD_CLOEXEC));
  if (output.get() < 0 || pwrite(input.get(), dot.data(), dot.size(), 0) != std::ssize(dot))
    return SystemError(errno, "cannot hand the graph to 'dot'");
  RETURN_IF_ERROR(RunDot(input.get(), output.get()));
  std::string svg(static_cast<size_t>(std::max<off_t>(lseek(output.get(), 0, SEEK_END), 0)), '\0');
  if (pread(output.get(), svg.data(), svg.size(), 0) != std::ssize(svg))
    return SystemError(errno, "cannot read what 'dot' drew");
  return svg;
}

}  // namespace madrigal::cli
