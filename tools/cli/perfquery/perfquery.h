// The perfquery command.
#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

Command PerfqueryCommand();

}  // namespace madrigal::cli
