#include "madrigal/al/internal/tree.h"

#include "madrigal/al/provider/qp_number.h"
#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {

Al AlObject::Open(const Loop& loop, std::unique_ptr<Provider> provider, AlServices services) {
  TRACE_CALL(kAl);
  const EventLoop::Guard guard(HandleAccess::LoopOf(loop));
  return HandleTo<Al>(*new AlObject(loop, std::move(provider), std::move(services)));
}

AlObject::AlObject(const Loop& loop, std::unique_ptr<Provider> provider, AlServices services)
    : Object("Al", HandleAccess::LoopOf(loop).shared_from_this()),
      keep_running_(loop),
      provider_(std::move(provider)),
      services_(std::move(services)) {}

absl::StatusOr<CaObject*> AlObject::OpenCa(const std::string& name) {
  TRACE_CALL(kAl);
  if (!alive()) return DeadError();
  const auto same = [&](CaObject& ca) { return ca.is_open() && ca.name() == name; };
  if (auto* open = FindChild<CaObject>(same)) return open;
  auto& ca = Make<CaObject>(*this, name);
  if (absl::Status status = ca.OpenDevice(); !status.ok()) {
    ca.BeginDestroy();
    return status;
  }
  // Another thread may have opened it meanwhile.
  auto* const other =
      FindChild<CaObject>([&](CaObject& each) { return &each != &ca && same(each); });
  if (other == nullptr) return &ca;
  ca.BeginDestroy();
  return other;
}

SharedQpObject::SharedQpObject(Object& parent, PortNumber port, QpType type,
                               std::unique_ptr<Channel> channel)
    : Object(type == QpType::kDatagram ? "DatagramQp" : "SpecialQp", parent, Owner::kParent),
      port_(port),
      type_(type),
      channel_(std::move(channel)) {}

std::string SharedQpObject::Details() const {
  return type_ == QpType::kDatagram ? fmt::format("port {}", port_)
                                    : fmt::format("port {} QP{}", port_, SpecialQpNumber(type_));
}

CaObject::CaObject(AlObject& al, std::string name)
    : Object("Ca", al), al_(al), name_(std::move(name)) {}

absl::Status CaObject::OpenDevice() {
  ASSIGN_OR_RETURN(device_,
                   CallProvider([this] { return al_.provider().OpenDevice(name_, *this); }));
  return absl::OkStatus();
}

absl::StatusOr<PortAttributes> CaObject::QueryPort(PortNumber port) const {
  ASSIGN_OR_RETURN(const CaAttributes attributes, device_->Query());
  if (const PortAttributes* found = attributes.FindPort(port)) return *found;
  return Error(Code::kNotFound, "{} has no port {}", name_, port);
}

absl::StatusOr<SharedQpObject*> CaObject::OpenSharedQp(PortNumber port, QpType type) {
  TRACE_CALL(kAl);
  if (type == QpType::kDatagram)
    return absl::InvalidArgumentError("a datagram QP is made by DatagramQp::Create()");
  const auto same = [&](SharedQpObject& qp) { return qp.port() == port && qp.type() == type; };
  if (auto* open = FindChild<SharedQpObject>(same)) return open;
  ASSIGN_OR_RETURN(std::unique_ptr<Channel> channel, OpenSpecialChannel(port, type));
  // Another thread may have opened it meanwhile.
  if (auto* open = FindChild<SharedQpObject>(same)) return open;
  return &Make<SharedQpObject>(*this, port, type, std::move(channel));
}

absl::StatusOr<std::unique_ptr<Channel>> CaObject::OpenSpecialChannel(PortNumber port,
                                                                      QpType type) {
  ASSIGN_OR_RETURN(std::unique_ptr<Channel> channel,
                   CallProvider([&] { return device_->OpenChannel(port, type); }));
  if (!al_.services().wrap_channel) return channel;
  return al_.services().wrap_channel(*this, port, type, std::move(channel));
}

void CaObject::OnDeviceEvent(DeviceEvent event, PortNumber port) {
  if (!alive()) return;
  TRACE_EVENT(kAl, "device_event ca={} port={} event={}", name_, port, event);
  for (CaObserver& observer : observers_) observer.OnCaEvent(event, port);
  if (event == DeviceEvent::kRemoved) Remove();
}

void CaObject::Remove() {
  BeginDestroy(Error(Code::kUnavailable, "adapter {} was removed", name_));
}

absl::StatusOr<Domain*> PdObject::domain() {
  if (domain_ == nullptr) {
    ASSIGN_OR_RETURN(domain_, ca_.device().AllocateDomain());
  }
  return domain_.get();
}

}  // namespace madrigal::internal
