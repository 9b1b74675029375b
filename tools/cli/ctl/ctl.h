// The ctl command.
#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

Command CtlCommand();

}  // namespace madrigal::cli
