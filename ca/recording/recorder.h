// Sits between an AL and its provider, and notes what passes while a trace file is being written.
#pragma once

#include "madrigal/al/provider/provider.h"

namespace madrigal::recording {

// `from` and `port` say where on its fabric the AL sits.
std::unique_ptr<internal::Provider> WithRecorder(std::unique_ptr<internal::Provider> provider,
                                                 std::string_view from,
                                                 std::optional<PortNumber> port);

}  // namespace madrigal::recording
