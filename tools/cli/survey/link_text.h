// A link in the words that iblinkinfo and ibqueryerrors share.
#pragma once

#include "madrigal/smi/subnet/names.h"
#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::cli {

// "( 4X      25.78125 Gbps Active/  LinkUp)".
std::string LinkStateText(const SubnetMap& map, PortRef ref);

// The far end's LID, port and name, and what the link could be at best. It ends the line.
std::string FarEndText(const SubnetMap& map, const NameMap& names, PortRef ref, bool with_guid);

}  // namespace madrigal::cli
