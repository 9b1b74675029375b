// Trace records as text.
#pragma once

#include "madrigal/al/trace/internal/record.h"

namespace madrigal::trace {

// "void madrigal::internal::Dispatcher::Route(int)" becomes "Dispatcher::Route".
std::string ShortName(std::string_view signature);

// An event's name and its name=value pairs.
std::string FormatEvent(const Record& record);

// The record as a line of a Windows AL trace, with the final newline.
std::string FormatLine(uint64_t line_number, const Record& record);

}  // namespace madrigal::trace
