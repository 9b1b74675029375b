#include "madrigal/ca/rdma/verbs_device.h"

#include <unistd.h>

namespace madrigal::internal {
namespace {

constexpr Duration kPresenceInterval = std::chrono::seconds(2);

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
  auto device = std::make_unique<VerbsDevice>(loop, listener);
  device->reader_ = VerbsEventReader::Open(loop, name, *device);
  if (device->reader_ == nullptr) return nullptr;
  loop.Schedule(device->check_presence_, kPresenceInterval);
  return device;
}

absl::StatusOr<std::unique_ptr<Domain>> VerbsDevice::AllocateDomain(PKeysOfPort p_keys) {
  return OpenVerbsDomain(loop_, reader_->verbs(), std::move(p_keys), observers_);
}

// Some drivers send no event when they are removed, and instead wait until every user has let go.
// By then the device's entry in sysfs has gone.
void VerbsDevice::CheckPresence() {
  if (access(context()->device->dev_path, F_OK) != 0 && errno == ENOENT)
    return listener_.OnDeviceEvent(DeviceEvent::kRemoved, 0);
  loop_.Schedule(check_presence_, kPresenceInterval);
}

void VerbsDevice::Complete(CaAttributes& attributes) const {
  for (PortAttributes& port : attributes.ports) {
    ibv_port_attr queried{};
    if (ibv_query_port(context(), port.number, &queried) != 0) continue;
    port.subnet_timeout = queried.subnet_timeout;
    port.needs_global_route = (queried.flags & IBV_QPF_GRH_REQUIRED) != 0;
    port.gids = ReadGids(context(), port.number, queried.gid_tbl_len);
  }
}

void VerbsDevice::OnCompletionEvent(ibv_cq& cq) {
  static_cast<VerbsObserver*>(cq.cq_context)->OnCompletionEvent();
}

void VerbsDevice::OnAsyncEvent(const ibv_async_event& raw) {
  for (VerbsObserver& observer : observers_) observer.OnVerbsEvent(raw);
  if (const std::optional<DeviceEvent> event = Translate(raw.event_type))
    listener_.OnDeviceEvent(*event, static_cast<PortNumber>(raw.element.port_num));
}

}  // namespace madrigal::internal
