// The saquery command.
#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

Command SaqueryCommand();

}  // namespace madrigal::cli
