#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

Command TopCommand();

}  // namespace madrigal::cli
