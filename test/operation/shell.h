// Runs the programs from a shell, which can redirect and limit them.
#pragma once

#include <filesystem>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

// In the script, `madrigal` and `madrigald` are the programs, and the fabric is `demo` unless
// named.
inline CommandLine Script(const std::string& script) {
  return {"PATH=/usr/bin:/bin:" + DataPath("tools"), "MADRIGAL_FABRIC=demo", "bash", "-c", script};
}

inline Finished RunScript(const std::string& script) { return RunToEnd(Script(script)); }

inline CommandLine ScriptOn(const DaemonProcess& daemon, const std::string& script) {
  return Script("export MADRIGAL_FABRIC=" + daemon.fabric() + "; " + script);
}

inline bool AwaitErrors(const Process& process, std::string_view text) {
  return WaitFor([&] { return Contains(process.ErrorsSoFar(), text); });
}

inline bool HasTestFile(const std::string& name) {
  return std::filesystem::exists(TestFolder() + "/" + name);
}

inline std::string ReadTestFile(const std::string& name) {
  return ReadWholeFile(TestFolder() + "/" + name);
}

}  // namespace madrigal::testing_support
