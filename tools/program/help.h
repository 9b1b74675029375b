#pragma once

#include <string>

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

std::string Overview(const std::vector<Command>& commands);
std::string HelpFor(std::string_view who, const Command& command,
                    const std::vector<Option>& options);

}  // namespace madrigal::cli
