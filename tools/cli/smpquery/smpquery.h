// The smpquery command.
#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

Command SmpqueryCommand();

}  // namespace madrigal::cli
