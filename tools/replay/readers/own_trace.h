// The binary traces that --trace writes.
#pragma once

#include "madrigal/al/base/input_file.h"
#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

absl::Status ReadOwnTrace(internal::InputFile file, Model& model);

}  // namespace madrigal::replay
