// Serves one page, /metrics, on threads of its own.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include <absl/status/statusor.h>

namespace httplib {
class Server;
}  // namespace httplib

namespace madrigal::daemon {

class HttpEndpoint {
 public:
  // `place` is [ADDRESS:]PORT. The address is loopback unless given, and port 0 is any free one.
  static absl::StatusOr<std::unique_ptr<HttpEndpoint>> Bind(const std::string& place);
  HttpEndpoint();
  ~HttpEndpoint();

  void Serve(std::function<std::string()> page);
  const std::string& url() const { return url_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::thread listener_;
};

}  // namespace madrigal::daemon
