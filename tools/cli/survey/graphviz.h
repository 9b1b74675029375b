// Runs Graphviz.
#pragma once

#include <string>

#include <absl/status/statusor.h>

namespace madrigal::cli {

// It needs the program `dot` on the PATH.
absl::StatusOr<std::string> RenderSvg(std::string_view dot);

}  // namespace madrigal::cli
