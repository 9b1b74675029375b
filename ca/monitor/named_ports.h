// A monitor's ports, links and events, from its own form to the protocol's and on to the public
// one.
#pragma once

#include "madrigal/ca/protocol/monitoring.h"
#include "madrigal/ca/subnet_monitor.h"
#include "madrigal/smi/subnet/monitor/port_status.h"

namespace madrigal::internal {

remote::NamedPort NamedPortOf(const PortLabel& label);

// In nanoseconds since 1970, as the protocol has it.
int64_t WallNanosecondsNow();

// `names` is for what a daemon has named without that name map.
MonitorState Published(const remote::MonitorState& state);
LinkReading Published(remote::LinkReading link, const NameMap& names);
FabricEvent Published(const remote::FabricEvent& event, const NameMap& names);

}  // namespace madrigal::internal
