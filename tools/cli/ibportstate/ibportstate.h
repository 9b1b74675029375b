// The ibportstate command.
#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

Command IbportstateCommand();

}  // namespace madrigal::cli
