#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

Command EventsCommand();

}  // namespace madrigal::cli
