// libibumad's calls that take a port's descriptor, each with its own way of reporting an error.

#include <poll.h>

#include <map>

#include "madrigal/ca/protocol/ping.h"
#include "madrigal/tools/dropin/umad/buffer.h"
#include "madrigal/tools/dropin/umad/open_port.h"

namespace madrigal::umad {
namespace {

// OpenSM asks again at once when a receive fails, and would spin once the daemon has gone.
constexpr int kPauseAfterFailureMs = 250;

class OpenPorts {
 public:
  // Never destroyed, since threads may still be receiving at exit.
  static OpenPorts& All() {
    static auto& all = *new OpenPorts;
    return all;
  }

  int Add(std::shared_ptr<OpenPort> port) {
    const std::lock_guard lock(mutex_);
    const int descriptor = port->descriptor();
    ports_[descriptor] = std::move(port);
    return descriptor;
  }

  // Null, with errno set, if it is not open.
  std::shared_ptr<OpenPort> Find(int descriptor, bool remove = false) {
    const std::lock_guard lock(mutex_);
    const auto entry = ports_.find(descriptor);
    if (entry != ports_.end())
      return remove ? std::move(ports_.extract(entry).mapped()) : entry->second;
    errno = EBADF;
    return nullptr;
  }

 private:
  std::mutex mutex_;
  std::map<int, std::shared_ptr<OpenPort>> ports_;
};

// Returns whether `action(port)` succeeded, and keeps the errno that it left.
template <typename Action>
bool WithPort(int descriptor, Action action) {
  const NoCancel no_cancel;
  std::shared_ptr<OpenPort> port = OpenPorts::All().Find(descriptor);
  const bool succeeded = port != nullptr && action(*port);
  const int cause = errno;
  port.reset();
  errno = succeeded ? 0 : cause;
  return succeeded;
}

// A thread can be cancelled only here and at the start of a call, where it holds nothing.
int AwaitReadable(int descriptor, int timeout_ms) {
  pollfd watched{descriptor, POLLIN, 0};
  const int count = poll(&watched, 1, timeout_ms);
  return count > 0 ? 0 : count == 0 ? -ETIMEDOUT : -EIO;
}

int RegisterOldStyle(int descriptor, int management_class, int version, uint8_t rmpp_version,
                     uint32_t oui, const void* method_mask) {
  umad_reg_attr attributes{.mgmt_class = static_cast<uint8_t>(management_class),
                           .mgmt_class_version = static_cast<uint8_t>(version),
                           .oui = oui,
                           .rmpp_version = rmpp_version};
  if (method_mask != nullptr)
    std::memcpy(attributes.method_mask, method_mask, sizeof(attributes.method_mask));
  uint32_t agent = 0;
  return umad_register2(descriptor, &attributes, &agent) == 0 ? static_cast<int>(agent) : -EPERM;
}

}  // namespace
}  // namespace madrigal::umad

using namespace madrigal;
using namespace madrigal::umad;

int umad_open_port(const char* ca_name, int portnum) {
  const NoCancel no_cancel;
  std::shared_ptr<OpenPort> port = OpenPort::Open(ca_name, portnum);
  if (port == nullptr) return errno == ENODEV || errno == EINVAL ? -errno : -EIO;
  UseLongHeader();
  return OpenPorts::All().Add(std::move(port));
}

int umad_close_port(int portid) {
  const NoCancel no_cancel;
  OpenPorts::All().Find(portid, /*remove=*/true);
  return 0;
}

int umad_get_fd(int portid) { return portid; }

int umad_register2(int port_fd, umad_reg_attr* attr, uint32_t* agent_id) {
  if (attr == nullptr || agent_id == nullptr) return EINVAL;
  if ((attr->flags & ~uint32_t{UMAD_USER_RMPP}) != 0) {
    attr->flags = 0;
    return -Failure(EINVAL);
  }
  return WithPort(port_fd, [&](OpenPort& port) { return port.Register(*attr, *agent_id); }) ? 0
                                                                                            : errno;
}

// NOLINTBEGIN(google-runtime-int): the types are libibumad's.
int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)]) {
  return RegisterOldStyle(portid, mgmt_class, mgmt_version, rmpp_version, remote::kOpenIbOui,
                          method_mask);
}

int umad_register_oui(int portid, int mgmt_class, uint8_t rmpp_version, uint8_t oui[3],
                      long method_mask[16 / sizeof(long)]) {
  if (mgmt_class < 0x30 || mgmt_class > 0x4F) return -EINVAL;
  return RegisterOldStyle(portid, mgmt_class, 1, rmpp_version,
                          static_cast<uint32_t>(oui[0] << 16 | oui[1] << 8 | oui[2]), method_mask);
}
// NOLINTEND(google-runtime-int)

int umad_unregister(int portid, int agentid) {
  return WithPort(portid,
                  [&](OpenPort& port) { return port.Unregister(static_cast<uint32_t>(agentid)); })
             ? 0
             : -1;
}

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  auto& header = *static_cast<ib_user_mad*>(umad);
  header.agent_id = static_cast<uint32_t>(agentid);
  header.timeout_ms = static_cast<uint32_t>(timeout_ms);
  header.retries = static_cast<uint32_t>(retries);
  if (umad_debug(-1) > 1) umad_dump(umad);
  const ByteView mad(static_cast<const uint8_t*>(umad_get_mad(umad)),
                     static_cast<size_t>(std::max(length, 0)));
  return WithPort(portid, [&](OpenPort& port) { return port.Send(header, mad); }) ? 0 : -EIO;
}

int umad_poll(int portid, int timeout_ms) {
  pthread_testcancel();
  if (timeout_ms != 0 &&
      WithPort(portid, [](OpenPort& port) { return port.HasMad(/*may_spin=*/true); }))
    return 0;
  return AwaitReadable(portid, timeout_ms);
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  if (umad == nullptr || length == nullptr) return Failure(EINVAL);
  auto& header = *static_cast<ib_user_mad*>(umad);
  const auto receive = [&](bool may_spin) {
    return WithPort(portid,
                    [&](OpenPort& port) { return port.Receive(header, *length, may_spin); });
  };
  pthread_testcancel();
  bool received = receive(timeout_ms != 0);
  if (!received && errno == EAGAIN && timeout_ms != 0) {
    if (const int waited = AwaitReadable(portid, timeout_ms); waited < 0)
      return waited == -ETIMEDOUT ? Failure(ETIMEDOUT) : waited;
    received = receive(false);
  }
  if (received) return static_cast<int>(header.agent_id);
  const int cause = errno;
  if (cause == EIO && timeout_ms < 0) poll(nullptr, 0, kPauseAfterFailureMs);
  return Failure(cause);
}
