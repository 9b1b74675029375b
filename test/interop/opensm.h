// Unmodified OpenSM on a daemon's fabric.
#pragma once

#include <fstream>

#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

class OpenSm {
 public:
  // `settings` are lines of its configuration file.
  explicit OpenSm(const DaemonProcess& daemon, const std::string& options = "",
                  const std::string& from = "", const std::string& settings = "")
      : folder_(NewFolder()),
        process_(CommandLine{"OSM_CACHE_DIR=" + folder_, "OSM_TMP_DIR=" + folder_} +
                 daemon.Stock("opensm -e -d2 " + options, from) +
                 CommandLine{"-f", folder_ + "/log", "-F", Configure(settings)}) {}

  Process& process() { return process_; }
  std::string Log() const { return ReadWholeFile(folder_ + "/log"); }
  bool AwaitLog(std::string_view text, size_t times = 1) const {
    return WaitFor([&] { return CountOf(Log(), text) >= times; }, std::chrono::minutes(4));
  }

 private:
  std::string Configure(const std::string& settings) const {
    std::ofstream(folder_ + "/conf") << settings;
    return folder_ + "/conf";
  }

  const std::string folder_;
  Process process_;
};

}  // namespace madrigal::testing_support
