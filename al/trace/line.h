#pragma once

#include <string>

#include "madrigal/al/trace/ring.h"

namespace madrigal::trace {

// One line in the style of the Windows AL: line number, program, process, thread, CPU, sequence
// number, time (UTC), component, function, and then "[" for entry, "]" for exit, or the event.
std::string FormatLine(uint64_t line_number, const Record& record);

}  // namespace madrigal::trace
