// A progress bar on standard error, if that is a terminal.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace madrigal::cli {

// Empty if there is no terminal. The bar first shows after a moment, so quick work leaves no trace.
std::function<void(uint64_t done, uint64_t total)> ProgressBar(std::string activity);

// Wipes the bar, if one is showing. All other output calls this first.
void ClearProgress();

}  // namespace madrigal::cli
