#include "madrigal/ca/rdma/verbs_device.h"

#include <fcntl.h>

#include <infiniband/verbs.h>

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {
namespace {

constexpr Duration kPresenceInterval = std::chrono::seconds(2);

ibv_context* OpenContext(const std::string& name) {
  int count = 0;
  ibv_device** const list = ibv_get_device_list(&count);
  if (list == nullptr) return nullptr;
  ibv_context* context = nullptr;
  for (ibv_device* device : std::span(list, static_cast<size_t>(count))) {
    if (name == ibv_get_device_name(device)) context = ibv_open_device(device);
  }
  ibv_free_device_list(list);
  return context;
}

std::optional<DeviceEvent> Translate(ibv_event_type type) {
  switch (type) {
    case IBV_EVENT_PORT_ACTIVE:
    case IBV_EVENT_LID_CHANGE:
    case IBV_EVENT_PKEY_CHANGE:
    case IBV_EVENT_SM_CHANGE:
    case IBV_EVENT_GID_CHANGE:
      return DeviceEvent::kPortChanged;
    case IBV_EVENT_PORT_ERR:
      return DeviceEvent::kPortDown;
    case IBV_EVENT_CLIENT_REREGISTER:
      return DeviceEvent::kClientReregister;
    case IBV_EVENT_DEVICE_FATAL:
      return DeviceEvent::kRemoved;
    default:
      return std::nullopt;
  }
}

// By index. An entry that is not in use is zero.
std::vector<Gid> ReadGids(ibv_context* context, PortNumber port, int table_size) {
  std::vector<Gid> gids;
  for (int index = 0; index < table_size; ++index) {
    ibv_gid gid{};
    const bool in_use =
        ibv_query_gid(context, port, index, &gid) == 0 && gid.global.interface_id != 0;
    // RoCE tables have up to a thousand entries, filled from the start.
    constexpr size_t kGapMax = 16;
    if (!in_use && static_cast<size_t>(index) >= gids.size() + kGapMax) break;
    if (!in_use) continue;
    gids.resize(static_cast<size_t>(index));
    gids.push_back(GidFromBytes(gid.raw));
  }
  return gids;
}

}  // namespace

std::unique_ptr<VerbsDevice> VerbsDevice::Open(EventLoop& loop, const std::string& name,
                                               DeviceListener& listener) {
  TRACE_CALL(kCa);
  ibv_context* const context = OpenContext(name);
  if (context == nullptr) return nullptr;
  auto device = std::make_unique<VerbsDevice>(
      loop, std::shared_ptr<ibv_context>(context, ibv_close_device), listener);
  loop.Schedule(device->check_presence_, kPresenceInterval);
  if (fcntl(context->async_fd, F_SETFL, O_NONBLOCK) != 0) return nullptr;
  return loop.Watch(context->async_fd, device->read_events_).ok() ? std::move(device) : nullptr;
}

VerbsDevice::~VerbsDevice() { loop_.Unwatch(context_->async_fd); }

absl::StatusOr<std::unique_ptr<Domain>> VerbsDevice::AllocateDomain(PKeysOfPort p_keys) {
  return OpenVerbsDomain(loop_, context_, std::move(p_keys), observers_);
}

// Some drivers send no event when they are removed, and instead wait until every user has let go.
// By then the device's entry in sysfs has gone.
void VerbsDevice::CheckPresence() {
  if (access(context_->device->dev_path, F_OK) != 0 && errno == ENOENT)
    return listener_.OnDeviceEvent(DeviceEvent::kRemoved, 0);
  loop_.Schedule(check_presence_, kPresenceInterval);
}

void VerbsDevice::Complete(CaAttributes& attributes) const {
  for (PortAttributes& port : attributes.ports) {
    ibv_port_attr queried{};
    if (ibv_query_port(context_.get(), port.number, &queried) != 0) continue;
    port.subnet_timeout = queried.subnet_timeout;
    port.needs_global_route = (queried.flags & IBV_QPF_GRH_REQUIRED) != 0;
    port.gids = ReadGids(context_.get(), port.number, queried.gid_tbl_len);
  }
}

void VerbsDevice::ReadEvents() {
  TRACE_CALL(kCa);
  ibv_async_event raw{};
  while (ibv_get_async_event(context_.get(), &raw) == 0) {
    const std::optional<DeviceEvent> event = Translate(raw.event_type);
    const auto port = static_cast<PortNumber>(raw.element.port_num);
    for (VerbsObserver& observer : observers_) observer.OnVerbsEvent(raw);
    ibv_ack_async_event(&raw);
    if (event) listener_.OnDeviceEvent(*event, port);
  }
  if (errno == EAGAIN || errno == EINTR) return;
  // A descriptor that has failed stays readable for ever.
  loop_.Unwatch(context_->async_fd);
  listener_.OnDeviceEvent(DeviceEvent::kRemoved, 0);
}

}  // namespace madrigal::internal
