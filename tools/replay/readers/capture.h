// Packet captures, in pcap or pcapng.
#pragma once

#include "madrigal/al/base/input_file.h"
#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

bool IsCapture(std::string_view start);
absl::Status ReadCapture(internal::InputFile& file, Model& model);

}  // namespace madrigal::replay
