#include "madrigal/tools/daemon/metrics/http_endpoint.h"

#include <httplib.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/daemon/metrics/bounded_http_server.h"

namespace madrigal::daemon {

using namespace internal;

namespace {

// Each holds a whole page while it answers.
constexpr size_t kWorkers = 4;

// The library's default is SO_REUSEPORT, which would let two daemons share the port unnoticed.
void AllowQuickRestart(int socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
}

// The library would answer many ranges with as many copies of the page, and a browser with Brotli
// at its slowest. It has no setting for either, but its request is its own and not constant.
void KeepResponseCheap(const httplib::Request& request) {
  auto& changed = const_cast<httplib::Request&>(request);
  const bool takes_gzip =
      request.get_header_value("Accept-Encoding").find("gzip") != std::string::npos;
  changed.ranges.clear();
  changed.headers.erase("Accept-Encoding");
  if (takes_gzip) changed.set_header("Accept-Encoding", "gzip");
}

}  // namespace

HttpEndpoint::HttpEndpoint() : server_(MakeBoundedHttpServer()) {
  server_->new_task_queue = [] { return new httplib::ThreadPool(kWorkers); };
  server_->set_socket_options(AllowQuickRestart);
}

HttpEndpoint::~HttpEndpoint() {
  if (!listener_.joinable()) return;
  server_->stop();
  listener_.join();
}

absl::StatusOr<std::unique_ptr<HttpEndpoint>> HttpEndpoint::Bind(const std::string& place) {
  const size_t colon = place.rfind(':');
  const std::string shown = colon == std::string::npos ? "127.0.0.1" : place.substr(0, colon);
  const std::optional<uint64_t> wanted = ParseNumber(place.substr(colon + 1));
  const bool is_bracketed = shown.starts_with('[') && shown.ends_with(']');
  if (!wanted || *wanted > UINT16_MAX || shown.empty() ||
      (!is_bracketed && shown.find(':') != std::string::npos)) {
    return Error(Code::kInvalidArgument,
                 "--metrics needs [ADDRESS:]PORT, such as 9315, 0.0.0.0:9315 or [::]:9315, not {}",
                 Quoted(place));
  }
  const std::string address = is_bracketed ? shown.substr(1, shown.size() - 2) : shown;
  auto endpoint = std::make_unique<HttpEndpoint>();
  int port = static_cast<int>(*wanted);
  errno = 0;
  if (port == 0) {
    port = endpoint->server_->bind_to_any_port(address);
  } else if (!endpoint->server_->bind_to_port(address, port)) {
    port = -1;
  }
  if (port < 0)
    return SystemError(errno != 0 ? errno : EADDRNOTAVAIL,
                       "cannot serve metrics on " + Quoted(place));
  endpoint->url_ = fmt::format("http://{}:{}/metrics", Escaped(shown), port);
  return endpoint;
}

void HttpEndpoint::Serve(std::function<std::string()> page) {
  // Before routing, which would read a request's body.
  server_->set_pre_routing_handler(
      [page = std::move(page)](const httplib::Request& request, httplib::Response& response) {
        KeepResponseCheap(request);
        const bool is_known =
            request.path == "/metrics" && (request.method == "GET" || request.method == "HEAD");
        response.status = is_known ? 200 : 404;
        response.body = is_known ? page() : "The metrics are at /metrics.\n";
        response.set_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
        response.set_header("X-Content-Type-Options", "nosniff");
        return httplib::Server::HandlerResponse::Handled;
      });
  auto has_ended = std::make_shared<std::atomic<bool>>(false);
  listener_ = std::thread([this, has_ended] {
    server_->listen_after_bind();
    *has_ended = true;
  });
  // Until then, stop() would do nothing.
  while (!server_->is_running() && !*has_ended) std::this_thread::yield();
}

}  // namespace madrigal::daemon
