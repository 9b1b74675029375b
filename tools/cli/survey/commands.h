// The commands that work on a whole subnet.
#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

Command IbnetdiscoverCommand();
Command IblinkinfoCommand();
Command IbqueryerrorsCommand();
Command IbtracertCommand();
Command SnapshotCommand();
Command CheckCommand();
Command RoutesCommand();
Command PartitionsCommand();
Command CablesCommand();
Command DiffCommand();
Command GraphCommand();

}  // namespace madrigal::cli
