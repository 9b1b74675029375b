// An HTTP server that gives each connection one small request, in little time.
#pragma once

#include <memory>

namespace httplib {
class Server;
}  // namespace httplib

namespace madrigal::daemon {

// The library's own would keep a header line of any length, however slowly it came.
std::unique_ptr<httplib::Server> MakeBoundedHttpServer();

}  // namespace madrigal::daemon
