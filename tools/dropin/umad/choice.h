// Which adapters and ports a program sees, and which of them a call means when it leaves either
// open. -C, -P and --from of 'madrigal exec' narrow both.
#pragma once

#include "madrigal/tools/dropin/umad/session.h"

namespace madrigal::umad {

struct Choice {
  CaAttributes adapter;
  PortAttributes port;
};

// A null name or port 0 means the first Active port, or else the first with a link. On failure
// errno is ENODEV, or EINVAL if a port that is named does not exist.
std::optional<Choice> Choose(DaemonSession& session, const char* ca_name, int port_number,
                             bool needs_qp0 = false);
// The same in a session of its own.
std::optional<Choice> AskForChoice(const char* ca_name, int port_number, bool needs_qp0 = false);

// Its name is the one that was asked for, even if the daemon lists it under another.
std::optional<CaAttributes> QueryAdapter(DaemonSession& session, const std::string& name);

// OpenSM and others make their own choice from these two, so what exec has ruled out is left out.
std::vector<std::string> ListedNames(DaemonSession& session);
void KeepListedPorts(const DaemonSession& session, CaAttributes& adapter);

// All that the daemon has, listed or not.
std::vector<CaAttributes> AllAdapters(DaemonSession& session);

}  // namespace madrigal::umad
