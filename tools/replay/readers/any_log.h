// Tells a log's format by its content, and reads it.
#pragma once

#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

// "-" is standard input. The model is finished afterwards.
absl::Status ReadLog(const std::string& path, Model& model);

// Their titles.
std::vector<std::string> KnownFormats();

}  // namespace madrigal::replay
