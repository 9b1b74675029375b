// The small inputs that each reader is tested on. README.md describes them.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {

// `name` is like "pcap/rmpp.pcap".
inline std::string SamplePath(std::string_view name) {
  return DataPath("test/samples/" + std::string(name));
}

// The paths of a reader's samples, without the files of expected results.
inline std::set<std::filesystem::path> SamplesOf(std::string_view reader) {
  std::set<std::filesystem::path> paths;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(SamplePath(reader), no_folder)) {
    if (entry.path().extension() != ".json") paths.insert(entry.path());
  }
  return paths;
}

}  // namespace madrigal::testing_support
