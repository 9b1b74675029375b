#include "madrigal/tools/daemon/metrics/http_endpoint.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <netdb.h>
#include <netinet/tcp.h>

#include <chrono>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/daemon/metrics/page_body.h"

namespace madrigal::daemon {

using namespace internal;

namespace {

using Clock = std::chrono::steady_clock;

constexpr unsigned kThreads = 4;
constexpr unsigned kConnectionsMax = 1000;
// A request that comes byte by byte has no deadline, so one machine must not have all.
constexpr unsigned kConnectionsOfAddressMax = 250;
constexpr size_t kConnectionBytes = size_t{64} << 10;  // For its request, and a piece of the page.
constexpr unsigned kRequestSilenceSeconds = 5;
constexpr unsigned kResponseSilenceSeconds = 30;
constexpr std::chrono::seconds kResponseTimeMax(60);
// Otherwise the kernel takes megabytes of the page for a client that reads none of it.
constexpr int kUnsentBytesMax = 32 << 10;

struct Transfer {
  Transfer(Page page, bool is_gzipped) : body(std::move(page), is_gzipped) {}

  PageBody body;
  const Clock::time_point deadline = Clock::now() + kResponseTimeMax;
};

ssize_t ReadTransfer(void* context, uint64_t /*position*/, char* room, size_t size) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  const std::optional<size_t> count =
      Clock::now() < transfer.deadline ? transfer.body.Read({room, size}) : std::nullopt;
  if (!count) return MHD_CONTENT_READER_END_WITH_ERROR;
  return *count > 0 ? static_cast<ssize_t>(*count) : MHD_CONTENT_READER_END_OF_STREAM;
}

MHD_Response* PageResponse(MHD_Connection* connection, Page page) {
  const char* const accepted =
      MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_ACCEPT_ENCODING);
  const bool takes_gzip = accepted != nullptr && std::strstr(accepted, "gzip") != nullptr;
  auto transfer = std::make_unique<Transfer>(std::move(page), takes_gzip);
  MHD_Response* const response = MHD_create_response_from_callback(
      MHD_SIZE_UNKNOWN, kConnectionBytes / 2, ReadTransfer, transfer.get(),
      [](void* own) { delete static_cast<Transfer*>(own); });
  if (response == nullptr) return nullptr;
  std::ignore = transfer.release();
  if (takes_gzip) MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
  return response;
}

MHD_Response* NotFoundResponse() {
  static std::string text = "The metrics are at /metrics.\n";
  return MHD_create_response_from_buffer(text.size(), text.data(), MHD_RESPMEM_PERSISTENT);
}

// It answers at the first call, so a request's body is never read.
MHD_Result Respond(void* make_page, MHD_Connection* connection, const char* path,
                   const char* method, const char* /*version*/, const char* /*body*/,
                   size_t* /*body_size*/, void** /*context*/) {
  const std::string_view verb = method;
  const bool is_known = std::string_view(path) == "/metrics" && (verb == "GET" || verb == "HEAD");
  MHD_Response* const response =
      is_known ? PageResponse(connection, (*static_cast<std::function<Page()>*>(make_page))())
               : NotFoundResponse();
  if (response == nullptr) return MHD_NO;
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                          "text/plain; version=0.0.4; charset=utf-8");
  MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
  MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, kResponseSilenceSeconds);
  const MHD_Result result =
      MHD_queue_response(connection, is_known ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND, response);
  MHD_destroy_response(response);
  return result;
}

// The library would bind it too, but not tell why it cannot. On failure it sets errno.
Descriptor ListenOn(const std::string& address, uint64_t port) {
  const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure = getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found);
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> places(found, freeaddrinfo);
  int error = EADDRNOTAVAIL;
  for (const addrinfo* place = found; failure == 0 && place != nullptr; place = place->ai_next) {
    Descriptor listener(socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const auto set = [&](int level, int option, int value) {
      setsockopt(listener.get(), level, option, &value, sizeof(value));
    };
    set(SOL_SOCKET, SO_REUSEADDR, 1);
    set(IPPROTO_TCP, TCP_NOTSENT_LOWAT, kUnsentBytesMax);
    if (place->ai_family == AF_INET6) set(IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (bind(listener.get(), place->ai_addr, place->ai_addrlen) == 0 &&
        listen(listener.get(), SOMAXCONN) == 0)
      return listener;
    error = listener.valid() ? errno : EAFNOSUPPORT;
  }
  errno = error;
  return {};
}

uint16_t PortOf(const Descriptor& listener) {
  sockaddr_in6 bound{};  // The port is in the same place for both families.
  socklen_t size = sizeof(bound);
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&bound), &size);
  return ntohs(bound.sin6_port);
}

}  // namespace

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
  const std::string failure = "cannot serve metrics on " + Quoted(place);
  Descriptor listener = ListenOn(is_bracketed ? shown.substr(1, shown.size() - 2) : shown, *wanted);
  if (!listener.valid()) return SystemError(errno, failure);
  std::string url = fmt::format("http://{}:{}/metrics", Escaped(shown), PortOf(listener));
  return std::make_unique<HttpEndpoint>(std::move(listener), std::move(url));
}

HttpEndpoint::~HttpEndpoint() {
  if (server_ != nullptr) MHD_stop_daemon(server_);
}

absl::Status HttpEndpoint::Serve(std::function<Page()> make_page) {
  make_page_ = std::move(make_page);
  // The library closes the socket that it is given.
  server_ = MHD_start_daemon(
      MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, Respond, &make_page_,
      MHD_OPTION_LISTEN_SOCKET, fcntl(listener_.get(), F_DUPFD_CLOEXEC, 0),
      MHD_OPTION_THREAD_POOL_SIZE, kThreads, MHD_OPTION_CONNECTION_LIMIT, kConnectionsMax,
      MHD_OPTION_CONNECTION_MEMORY_LIMIT, kConnectionBytes, MHD_OPTION_CONNECTION_TIMEOUT,
      kRequestSilenceSeconds, MHD_OPTION_PER_IP_CONNECTION_LIMIT, kConnectionsOfAddressMax,
      MHD_OPTION_END);
  return server_ != nullptr ? absl::OkStatus() : SystemError(errno, "cannot serve metrics");
}

}  // namespace madrigal::daemon
