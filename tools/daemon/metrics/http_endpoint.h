// Serves one page, /metrics, on threads of its own. No client holds a thread while it is slow.
#pragma once

#include <absl/status/statusor.h>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/tools/daemon/metrics/page.h"

struct MHD_Daemon;  // NOLINT(readability-identifier-naming): libmicrohttpd's.

namespace madrigal::daemon {

class HttpEndpoint {
 public:
  // `place` is [ADDRESS:]PORT. The address is loopback unless given, and port 0 is any free one.
  static absl::StatusOr<std::unique_ptr<HttpEndpoint>> Bind(const std::string& place);
  HttpEndpoint(internal::Descriptor listener, std::string url)
      : listener_(std::move(listener)), url_(std::move(url)) {}
  ~HttpEndpoint();

  absl::Status Serve(std::function<Page()> make_page);
  const std::string& url() const { return url_; }

 private:
  const internal::Descriptor listener_;
  const std::string url_;
  std::function<Page()> make_page_;
  MHD_Daemon* server_ = nullptr;
};

}  // namespace madrigal::daemon
