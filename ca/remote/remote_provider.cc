#include "madrigal/ca/remote/remote_provider.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/remote/remote_channel.h"
#include "madrigal/ca/remote/remote_registration.h"
#include "madrigal/mad/sa/internal/registrar.h"

namespace madrigal::remote {
namespace {

using namespace internal;

// Datagrams are copied to the daemon, so memory needs no registering.
class RemoteDomain : public Domain {
 public:
  explicit RemoteDomain(const DaemonLink::Resource& ca) : ca_(ca) {}

  absl::StatusOr<std::shared_ptr<MemoryRegistration>> Register(ByteSpan /*memory*/) override {
    return std::make_shared<MemoryRegistration>();
  }

  absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenChannel(PortNumber port, uint32_t q_key,
                                                               uint16_t p_key,
                                                               BufferLender /*lender*/) override {
    return OpenRemoteChannel(
        ca_.link(),
        {.ca = ca_.id(), .port = port, .type = QpType::kDatagram, .keys = {q_key, p_key}});
  }

 private:
  const DaemonLink::Resource& ca_;
};

class RemoteDevice : public Device, public Registrar, private DaemonLink::Resource {
 public:
  RemoteDevice(DaemonLink& link, std::string name, DeviceListener& listener)
      : Resource(link), name_(std::move(name)), listener_(listener) {}

  absl::Status Open() {
    ASSIGN_OR_RETURN(latest_, link().Call(OpenCa{id(), name_}));
    return absl::OkStatus();
  }

  // While the daemon is away the ports are of no use to this process, which is to say down.
  absl::StatusOr<CaAttributes> Query() override {
    absl::StatusOr<CaAttributes> fresh = link().Call(QueryCa{name_});
    if (fresh.ok()) latest_.attributes = *fresh;
    if (link().connected()) return fresh;
    CaAttributes unreachable = latest_.attributes;
    for (PortAttributes& port : unreachable.ports) port.state = PortState::kDown;
    return unreachable;
  }

  bool attributes_go_stale() const override { return latest_.attributes_go_stale; }

  absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain() override {
    return std::make_unique<RemoteDomain>(static_cast<Resource&>(*this));
  }

  absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(PortNumber port, QpType type) override {
    TRACE_CALL(kCa);
    return OpenRemoteChannel(link(), {.ca = id(), .port = port, .type = type});
  }

  Registrar* registrar() override { return this; }

  absl::Status Add(PortNumber port, RegistrationUser& user, const SaOptions& options) override {
    RETURN_IF_ERROR(link().Check());
    auto registration =
        std::make_unique<RemoteRegistration>(static_cast<Resource&>(*this), port, user, options);
    RETURN_IF_ERROR(registration->Establish());
    registrations_[&user] = std::move(registration);
    return absl::OkStatus();
  }

  void Remove(RegistrationUser& user) override { registrations_.erase(&user); }

 private:
  absl::Status Establish() override {
    const Guid before = latest_.attributes.node_guid;
    absl::Status status = Open();
    if (absl::IsNotFound(status) || latest_.attributes.node_guid != before) {
      Queue(DeviceEvent::kRemoved, 0);
    } else if (status.ok()) {
      QueueForEachPort(DeviceEvent::kPortChanged);
    }
    return status;
  }

  void OnLost(const absl::Status& /*cause*/) override { QueueForEachPort(DeviceEvent::kPortDown); }

  void OnFrame(const Frame& frame) override {
    const std::optional<CaEvent> event = Decode<CaEvent>(frame.message);
    if (frame.type == Type::kCaEvent && event) listener_.OnDeviceEvent(event->event, event->port);
  }

  void QueueForEachPort(DeviceEvent event) {
    for (const PortAttributes& port : latest_.attributes.ports) Queue(event, port.number);
  }

  void Queue(DeviceEvent event, PortNumber port) {
    events_.emplace_back(event, port);
    link().loop().Post(deliver_);
  }

  void Deliver() {
    for (const auto& [event, port] : std::exchange(events_, {}))
      listener_.OnDeviceEvent(event, port);
  }

  const std::string name_;
  DeviceListener& listener_;
  OpenCa::Answer latest_;
  std::map<const RegistrationUser*, std::unique_ptr<RemoteRegistration>> registrations_;
  std::vector<std::pair<DeviceEvent, PortNumber>> events_;
  Task deliver_{[this] { Deliver(); }};
};

class RemoteProvider : public Provider {
 public:
  explicit RemoteProvider(std::unique_ptr<DaemonLink> link) : link_(std::move(link)) {}

  absl::StatusOr<std::vector<std::string>> ListDevices() override { return link_->Call(ListCas()); }

  absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                     DeviceListener& listener) override {
    TRACE_CALL(kCa);
    RETURN_IF_ERROR(link_->Check());
    auto device = std::make_unique<RemoteDevice>(*link_, name, listener);
    RETURN_IF_ERROR(device->Open());
    return device;
  }

 private:
  const std::unique_ptr<DaemonLink> link_;
};

}  // namespace

std::unique_ptr<Provider> MakeRemoteProvider(std::unique_ptr<DaemonLink> link) {
  return std::make_unique<RemoteProvider>(std::move(link));
}

}  // namespace madrigal::remote
