#include "madrigal/al/internal/tree.h"

#include "madrigal/al/trace/point.h"

namespace madrigal::internal {

Al AlObject::Open(const Loop& loop, std::unique_ptr<Provider> provider, ChannelWrapper wrapper) {
  TRACE_CALL(kAl);
  const EventLoop::Guard guard(HandleAccess::LoopOf(loop));
  return HandleTo<Al>(*new AlObject(loop, std::move(provider), std::move(wrapper)));
}

AlObject::AlObject(const Loop& loop, std::unique_ptr<Provider> provider, ChannelWrapper wrapper)
    : Object("Al", HandleAccess::LoopOf(loop).shared_from_this()),
      keep_running_(loop),
      provider_(std::move(provider)),
      wrapper_(std::move(wrapper)) {}

absl::StatusOr<CaObject*> AlObject::OpenCa(const std::string& name) {
  TRACE_CALL(kAl);
  if (auto* open = FindChild<CaObject>([&](CaObject& ca) { return ca.name() == name; }))
    return open;
  auto& ca = Make<CaObject>(*this, name);
  if (absl::Status status = ca.OpenDevice(); !status.ok()) {
    ca.BeginDestroy();
    return status;
  }
  return &ca;
}

SharedQpObject::SharedQpObject(CaObject& ca, PortNumber port, QpType type,
                               std::unique_ptr<Channel> channel)
    : Object("SpecialQp", ca, Owner::kParent),
      port_(port),
      type_(type),
      channel_(std::move(channel)) {}

std::string SharedQpObject::Details() const {
  return fmt::format("port {} QP{}", port_, Raw(type_));
}

CaObject::CaObject(AlObject& al, std::string name)
    : Object("Ca", al), al_(al), name_(std::move(name)) {}

absl::Status CaObject::OpenDevice() {
  ASSIGN_OR_RETURN(device_, al_.provider().OpenDevice(name_, *this));
  return absl::OkStatus();
}

absl::StatusOr<PortAttributes> CaObject::QueryPort(PortNumber port) const {
  ASSIGN_OR_RETURN(const CaAttributes attributes, device_->Query());
  if (const PortAttributes* found = attributes.FindPort(port)) return *found;
  return Error(Code::kNotFound, "{} has no port {}", name_, port);
}

absl::StatusOr<SharedQpObject*> CaObject::OpenSharedQp(PortNumber port, QpType type) {
  TRACE_CALL(kAl);
  const auto same = [&](SharedQpObject& qp) { return qp.port() == port && qp.type() == type; };
  if (auto* open = FindChild<SharedQpObject>(same)) return open;
  ASSIGN_OR_RETURN(std::unique_ptr<Channel> channel, device_->OpenChannel(port, type));
  if (al_.channel_wrapper()) channel = al_.channel_wrapper()(*this, port, type, std::move(channel));
  return &Make<SharedQpObject>(*this, port, type, std::move(channel));
}

void CaObject::OnDeviceEvent(DeviceEvent event, PortNumber port) {
  if (!alive()) return;
  TRACE_EVENT(kAl, "device_event ca={} port={} event={}", name_, port, event);
  for (CaObserver& observer : observers_) observer.OnCaEvent(event, port);
  if (event == DeviceEvent::kRemoved) {
    BeginDestroy(Error(Code::kUnavailable, "adapter {} was removed", name_));
  }
}

}  // namespace madrigal::internal
