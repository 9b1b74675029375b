// Runs the programs from a shell, which can redirect and limit them.
#pragma once

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

// In the script, `madrigal` and `madrigald` are the programs, and the fabric is `demo` unless
// named.
inline CommandLine Script(const std::string& script) {
  return {"PATH=/usr/bin:/bin:" + DataPath("tools"), "MADRIGAL_FABRIC=demo", "bash", "-c", script};
}

inline Finished RunScript(const std::string& script) { return RunToEnd(Script(script)); }

inline std::string ReadTestFile(const std::string& name) {
  return ReadWholeFile(TestFolder() + "/" + name);
}

}  // namespace madrigal::testing_support
