// Which adapter and port a call means when it leaves either open.
#pragma once

#include "madrigal/tools/dropin/umad/session.h"

namespace madrigal::umad {

struct Choice {
  CaAttributes adapter;
  PortAttributes port;
};

// A null name or port 0 means the first Active port, or else the first with a link. On failure
// errno is ENODEV, or EINVAL if a port that is named does not exist.
std::optional<Choice> Choose(DaemonSession& session, const char* ca_name, int port_number);

}  // namespace madrigal::umad
