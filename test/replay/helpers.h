#pragma once

#include <nlohmann/json.hpp>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

using nlohmann::json;

inline CommandLine Madrigal(const std::string& arguments) {
  return CommandLine{DataPath("tools/madrigal")} + SplitWords(arguments);
}

inline json Analyse(const std::string& path) {
  return json::parse(OutputOf(Madrigal("replay --json " + path)));
}

// Those of one kind, each as its summary and then its evidence, a line each.
inline std::string FindingsOf(const json& report, const std::string& kind) {
  std::string text;
  for (const json& finding : report["findings"]) {
    if (finding["kind"] != kind) continue;
    text += finding["summary"].get<std::string>() + "\n";
    for (const json& evidence : finding["evidence"])
      text += evidence["text"].get<std::string>() + "\n";
  }
  return text;
}

}  // namespace madrigal::testing_support
