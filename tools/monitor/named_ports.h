// The names of ports and the sentences of events, as the programs show them.
#pragma once

#include "madrigal/ca/protocol/monitoring.h"
#include "madrigal/smi/subnet/monitor/port_status.h"
#include "madrigal/smi/subnet/names.h"
#include "madrigal/tools/program/json.h"

namespace madrigal::cli {

remote::NamedPort NamedPortOf(const internal::PortLabel& label);
// For a port that a daemon has named without this name map.
void Rename(const NameMap& names, remote::NamedPort& port);

// These two are safe for a terminal. "leaf3 port 7".
std::string NameOf(const remote::NamedPort& port);
std::string TextOf(const remote::FabricEvent& event);

// Its "guid", "type", "description" and "name", and unless it is a whole node its "port".
Json JsonOf(const remote::NamedPort& port);

}  // namespace madrigal::cli
