#include "madrigal/tools/daemon/metrics/bounded_http_server.h"

#include <httplib.h>
#include <poll.h>

#include "madrigal/al/base/descriptor.h"

namespace madrigal::daemon {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kRequestBytesMax = size_t{16} << 10;
constexpr std::chrono::seconds kRequestTimeMax(2);
constexpr std::chrono::seconds kResponseTimeMax(30);

class BoundedStream : public httplib::Stream {
 public:
  BoundedStream(socket_t socket, const std::atomic<socket_t>& listener)
      : socket_(socket), listener_(listener) {}

  // Each release of the library has some of these as virtual functions, and none has them all.
  // NOLINTBEGIN(modernize-use-override)
  bool is_readable() const { return wait_readable(); }
  bool is_writable() const { return wait_writable(); }
  bool wait_readable() const { return Await(POLLIN, kRequestTimeMax); }
  bool wait_writable() const { return Await(POLLOUT, kResponseTimeMax); }
  time_t duration() const { return (Clock::now() - start_) / std::chrono::milliseconds(1); }
  // NOLINTEND(modernize-use-override)

  ssize_t read(char* bytes, size_t size) override {
    if (bytes_left_ == 0 || !is_readable()) return -1;
    const ssize_t count = recv(socket(), bytes, std::min(size, bytes_left_), MSG_DONTWAIT);
    if (count > 0) bytes_left_ -= static_cast<size_t>(count);
    return count;
  }

  ssize_t write(const char* bytes, size_t size) override {
    for (size_t sent = 0; sent < size;) {
      const ssize_t count =
          is_writable() ? send(socket(), bytes + sent, size - sent, MSG_DONTWAIT | MSG_NOSIGNAL)
                        : -1;
      if (count < 0) return -1;
      sent += static_cast<size_t>(count);
    }
    return static_cast<ssize_t>(size);
  }

  // No handler looks at the addresses.
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_.get(); }

 private:
  // In slices, so that a slow client cannot hold up the daemon's end.
  bool Await(int16_t event, std::chrono::seconds since_start) const {
    constexpr int kSliceMs = 100;
    pollfd watched{socket(), event, 0};
    while (listener_ != INVALID_SOCKET && Clock::now() < start_ + since_start) {
      if (poll(&watched, 1, kSliceMs) > 0) return true;
    }
    return false;
  }

  const internal::Descriptor socket_;
  const std::atomic<socket_t>& listener_;  // Invalid once the server is stopped.
  const Clock::time_point start_ = Clock::now();
  size_t bytes_left_ = kRequestBytesMax;
};

class BoundedServer : public httplib::Server {
  bool process_and_close_socket(socket_t socket) override {
    BoundedStream stream(socket, svr_sock_);
    return ProcessOne(*this, stream);
  }

  // Later releases of the library also want both ends' addresses.
  static bool ProcessOne(auto& server, httplib::Stream& stream) {
    bool closed = false;
    if constexpr (requires { server.process_request(stream, true, closed, nullptr); }) {
      return server.process_request(stream, /*close_connection=*/true, closed, nullptr);
    } else {
      return server.process_request(stream, "", 0, "", 0, /*close_connection=*/true, closed,
                                    nullptr);
    }
  }
};

}  // namespace

std::unique_ptr<httplib::Server> MakeBoundedHttpServer() {
  return std::make_unique<BoundedServer>();
}

}  // namespace madrigal::daemon
