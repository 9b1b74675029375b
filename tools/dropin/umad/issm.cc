// The path that a subnet manager opens to say that it is one.

#include <cstdio>
#include <map>

#include <infiniband/umad.h>

#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/tools/dropin/umad/choice.h"

namespace madrigal::umad {
namespace {

// Asking proves nothing, since every user of OpenSM's vendor layer does. So a user who may only
// read is given a path too, which says why it cannot be opened.
constexpr const char* kRefusedPath = "/dev/null/this-user-may-only-read-through-madrigald";

struct IssmFile {
  std::unique_ptr<DaemonSession> session;
  internal::Descriptor unused_deliveries;
  internal::Descriptor file;
};

std::optional<std::string> PathFor(const char* ca_name, int port_number) {
  std::unique_ptr<DaemonSession> session = DaemonSession::Open();
  const std::optional<Choice> choice =
      session != nullptr ? Choose(*session, ca_name, port_number) : std::nullopt;
  if (!choice) return std::nullopt;
  if (session->welcome().read_only) return kRefusedPath;
  // A path must stay valid for as long as the process may open it.
  static auto& mutex = *new std::mutex;
  static auto& files = *new std::map<std::pair<std::string, PortNumber>, IssmFile>;
  const std::lock_guard lock(mutex);
  IssmFile& issm = files[{choice->adapter.name, choice->port.number}];
  constexpr remote::ObjectId kCa = 1;
  constexpr remote::ObjectId kFile = 2;
  if (issm.session == nullptr || issm.session->HasEnded()) {
    // With deliveries diverted, no event piles up on a connection that nobody reads.
    if (!session->Call(remote::OpenDeliveries(), &issm.unused_deliveries) ||
        !session->Call(remote::OpenCa{kCa, choice->adapter.name}) ||
        !session->Call(remote::OpenManagerFile{kFile, kCa, choice->port.number}, &issm.file)) {
      return std::nullopt;
    }
    issm.session = std::move(session);
  }
  return remote::PathOfDescriptor(issm.file.get());
}

}  // namespace
}  // namespace madrigal::umad

int umad_get_issm_path(const char* ca_name, int portnum, char path[], int max) {
  using namespace madrigal::umad;
  const NoCancel no_cancel;
  const std::optional<std::string> found = PathFor(ca_name, portnum);
  if (!found) return Failure(errno == EINVAL ? EINVAL : ENODEV);
  if (max > 0) std::snprintf(path, static_cast<size_t>(max), "%s", found->c_str());
  return 0;
}
