#pragma once

#include <string>

namespace madrigal::cli {

// "2026-12-25T08:30:41.000Z".
std::string UtcNow();

}  // namespace madrigal::cli
