// Tells a log's format by its content, and reads it.
#pragma once

#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

// "-" is standard input. The model is finished afterwards.
absl::Status ReadLog(const std::string& path, Model& model);

// The titles of all formats, for people.
std::vector<std::string> KnownFormats();
// The names of all formats, as Model::format has them.
std::vector<std::string_view> FormatNames();

}  // namespace madrigal::replay
