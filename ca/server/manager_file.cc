#include "madrigal/ca/server/manager_file.h"

#include <sys/inotify.h>
#include <sys/mman.h>

#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/ca/remote/read_only.h"

namespace madrigal::daemon {

using namespace internal;

absl::StatusOr<Handle> ManagerFile::Create(ClientObject& client, PortNumber port, Log log) {
  if (client.outbox().read_only()) return remote::ReadOnlyError("being a subnet manager");
  RETURN_IF_ERROR(client.ca().QueryPort(port).status());
  auto& file = Make<ManagerFile>(client, port, std::move(log));
  Handle handle = HandleTo<Handle>(file);
  RETURN_IF_ERROR(file.Watch());
  return handle;
}

absl::Status ManagerFile::Watch() {
  file_ = Descriptor(memfd_create("issm", MFD_CLOEXEC));
  changes_ = Descriptor(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  if (!file_.valid() || !changes_.valid() ||
      inotify_add_watch(changes_.get(), remote::PathOfDescriptor(file_.get()).c_str(),
                        IN_OPEN | IN_CLOSE) < 0) {
    return SystemError(errno, "cannot make a stand-in for the issm device");
  }
  return loop().Watch(changes_.get(), on_change_);
}

void ManagerFile::OnChange() {
  // The events of a watched file have no name after them.
  inotify_event event{};
  if (read(changes_.get(), &event, sizeof(event)) != sizeof(event)) return;
  // The kernel merges like events, so they cannot be counted. The real device has one holder.
  if ((event.mask & IN_OPEN) != 0) return TakeRole();
  retry_.Cancel();
  role_.reset();
}

void ManagerFile::TakeRole() {
  if (role_ != nullptr) return;
  absl::StatusOr<std::unique_ptr<ManagerRole>> role = ca_.device().TakeManagerRole(port_);
  if (role.ok()) {
    role_ = *std::move(role);
    return;
  }
  // Opening the real device waits until the other manager has gone.
  if (!std::exchange(has_waited_, true))
    log_("waits to be the subnet manager: " + Message(role.status()));
  loop().Schedule(retry_, std::chrono::milliseconds(200));
}

std::string ManagerFile::Details() const {
  return fmt::format("port {}{}", port_, role_ != nullptr ? ", held" : "");
}

void ManagerFile::OnDestroying() {
  loop().Unwatch(changes_.get());
  on_change_.Cancel();
  retry_.Cancel();
  role_.reset();
}

}  // namespace madrigal::daemon
