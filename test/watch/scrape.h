// HTTP clients on loopback, good and bad.
#pragma once

#include <functional>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

// The number after `before`, which must be there.
int PortAfter(const std::string& text, std::string_view before);
int MetricsPortOf(DaemonProcess& daemon);

// Sends a GET, and reads nothing. Invalid if nobody listens.
internal::Descriptor SendGet(int port, const std::string& path, const std::string& headers = "");
// Gives the response, with its header, piece by piece.
void ReadResponse(const internal::Descriptor& connection,
                  const std::function<void(std::string_view piece)>& take);
// The body alone.
std::string Fetch(int port, const std::string& path = "/metrics");

}  // namespace madrigal::testing_support
