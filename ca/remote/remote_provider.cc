#include "madrigal/ca/remote/remote_provider.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/remote/remote_channel.h"
#include "madrigal/ca/remote/remote_cm.h"
#include "madrigal/ca/remote/remote_registration.h"
#include "madrigal/ca/transport/daemon/daemon_adapter.h"
#include "madrigal/mad/cm/service/cm_source.h"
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

class RemoteRole : public ManagerRole, private DaemonLink::Resource {
 public:
  RemoteRole(const Resource& ca, PortNumber port)
      : Resource(ca.link()), request_{id(), ca.id(), port} {}

  absl::Status Take() {
    if (!link().HasAgreedOn(Feature::kRole))
      return absl::UnimplementedError("the daemon is too old to give the manager's role");
    RETURN_IF_ERROR(link().Call(request_).status());
    NoteOpened();
    return absl::OkStatus();
  }

 private:
  void OnLost(const absl::Status& /*cause*/) override {}
  void Restore() override {
    if (!link().HasAgreedOn(Feature::kRole)) return;
    Start(request_, [this](const absl::StatusOr<Nothing>& result) {
      if (!result.ok()) RetryLater(result.status());
    });
  }

  const TakeRole request_;
};

class RemoteDevice : public Device,
                     public CmSource,
                     public Registrar,
                     public ListNode<RemoteDevice>,
                     private DaemonLink::Resource {
 public:
  // `settled` is posted whenever is_refreshing() may have become false.
  RemoteDevice(DaemonLink& link, std::string name, DeviceListener& listener, Task& settled)
      : Resource(link), name_(std::move(name)), listener_(listener), settled_(settled) {}
  ~RemoteDevice() override { link().loop().Post(settled_); }

  absl::Status Open() {
    ASSIGN_OR_RETURN(const OpenCa::Answer answer, link().Call(OpenCa{id(), name_}));
    attributes_go_stale_ = answer.attributes_go_stale;
    guid_ = answer.attributes.node_guid;
    Remember(answer.attributes);
    NoteOpened();
    return absl::OkStatus();
  }

  bool is_outdated() const { return is_outdated_; }
  bool is_refreshing() const { return refreshes_ > 0; }

  // Asks for the attributes without waiting.
  void Refresh() {
    ++refreshes_;
    Start(QueryCa{name_}, [this](const absl::StatusOr<v1::CaAttributes>& fresh) {
      --refreshes_;
      // Frames are handled in order, so this is newer than every event so far.
      is_outdated_ = false;
      Remember(fresh);
      if (std::exchange(gave_outdated_, false)) QueueForEachPort(DeviceEvent::kPortChanged);
      link().loop().Post(settled_);
    });
  }

  absl::StatusOr<CaAttributes> Query() override {
    if (link().loop().provider_may_wait()) {
      const uint64_t answers_before = answers_;
      const absl::StatusOr<v1::CaAttributes> fresh = link().Call(QueryCa{name_});
      // An answer that came meanwhile may be newer than this one, or older.
      is_outdated_ = is_outdated_ || answers_ != answers_before;
      if (fresh.ok() || link().connected()) Remember(fresh);
    } else if (is_outdated_ && link().connected()) {
      // The caller may keep this answer until the next event, so one follows the refresh.
      gave_outdated_ = true;
      if (!is_refreshing()) Refresh();
    }
    if (link().connected() && !query_failure_.ok()) return query_failure_;
    CaAttributes attributes = latest_;
    // While the daemon is away the ports are of no use to this process, which is to say down.
    if (!link().connected()) {
      for (PortAttributes& port : attributes.ports) port.state = PortState::kDown;
    }
    return attributes;
  }

  bool attributes_go_stale() const override { return attributes_go_stale_; }

  absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain() override {
    return std::make_unique<RemoteDomain>(static_cast<Resource&>(*this));
  }

  absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(PortNumber port, QpType type) override {
    TRACE_CALL(kCa);
    return OpenRemoteChannel(link(), {.ca = id(), .port = port, .type = type});
  }

  // The adapter has a connection of its own, so that its data does not wait for the loop.
  absl::StatusOr<std::shared_ptr<Verbs>> OpenVerbs(VerbsListener& listener) override {
    TRACE_CALL(kCa);
    const auto wait = [&loop = link().loop()](const std::function<void()>& call) {
      loop.WaitUnlocked(call);
    };
    std::string refusal;
    std::unique_ptr<transport::DaemonAdapter> opened =
        transport::DaemonAdapter::Open(link().socket(), link().from(), listener, wait, refusal);
    if (opened != nullptr) {
      Verbs* const verbs = &opened->adapter();
      return std::shared_ptr<Verbs>(std::shared_ptr(std::move(opened)), verbs);
    }
    const int error_number = errno;
    absl::Status status = SystemError(error_number, "cannot open a software adapter");
    if (refusal.empty()) return status;
    return absl::Status(error_number == EIO ? Code::kUnavailable : status.code(), refusal);
  }

  absl::StatusOr<std::unique_ptr<Cm>> OpenCm(CmListener& listener) override {
    TRACE_CALL(kCa);
    return OpenRemoteCm(*this, listener);
  }

  absl::StatusOr<std::unique_ptr<ManagerRole>> TakeManagerRole(PortNumber port) override {
    auto role = std::make_unique<RemoteRole>(static_cast<Resource&>(*this), port);
    RETURN_IF_ERROR(role->Take());
    return role;
  }

  absl::Status Add(PortNumber port, RegistrationUser& user, const SaOptions& options) override {
    // Listed first, since the user may be removed while the call waits.
    auto& registration = registrations_[&user];
    registration =
        std::make_unique<RemoteRegistration>(static_cast<Resource&>(*this), port, user, options);
    absl::Status status = registration->Open();
    if (!status.ok()) Remove(user);
    return status;
  }

  void Remove(RegistrationUser& user) override { registrations_.erase(&user); }

 private:
  void Remember(const absl::StatusOr<v1::CaAttributes>& attributes) {
    ++answers_;
    query_failure_ = attributes.status();
    if (attributes.ok()) latest_ = FromV1(*attributes);
  }

  void Restore() override {
    Start(OpenCa{id(), name_}, [this](const absl::StatusOr<OpenCa::Answer>& answer) {
      if (!answer.ok()) RetryLater(answer.status());
      if (answer.ok() ? answer->attributes.node_guid != guid_ : absl::IsNotFound(answer.status())) {
        Queue(DeviceEvent::kRemoved, 0);
      } else if (answer.ok()) {
        attributes_go_stale_ = answer->attributes_go_stale;
        is_lost_ = is_outdated_ = false;
        Remember(answer->attributes);
        QueueForEachPort(DeviceEvent::kPortChanged);
      }
    });
  }

  // A daemon that turns this client away again and again has taken the ports down only once.
  void OnLost(const absl::Status& /*cause*/) override {
    refreshes_ = 0;
    if (!std::exchange(is_lost_, true)) QueueForEachPort(DeviceEvent::kPortDown);
  }

  void OnFrame(const Frame& frame) override {
    const std::optional<CaEvent> event = Decode<CaEvent>(frame.message);
    if (frame.type != Type::kCaEvent || !event) return;
    is_outdated_ = true;
    listener_.OnDeviceEvent(event->event, event->port);
  }

  void QueueForEachPort(DeviceEvent event) {
    for (const PortAttributes& port : latest_.ports) Queue(event, port.number);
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
  Task& settled_;
  Guid guid_{};
  bool attributes_go_stale_ = false;
  bool is_lost_ = false;

  CaAttributes latest_;
  absl::Status query_failure_;
  uint64_t answers_ = 0;
  bool is_outdated_ = false;    // An event may have come since `latest_`.
  bool gave_outdated_ = false;  // Query() has answered from `latest_` since that event.
  int refreshes_ = 0;

  std::map<const RegistrationUser*, std::unique_ptr<RemoteRegistration>> registrations_;
  std::vector<std::pair<DeviceEvent, PortNumber>> events_;
  Task deliver_{[this] { Deliver(); }};
};

// The daemon's list of adapters, and those of them that are open.
class Inventory : private DaemonLink::Resource {
 public:
  explicit Inventory(DaemonLink& link) : Resource(link) { NoteOpened(); }

  absl::StatusOr<std::vector<std::string>> ListDevices() {
    if (link().loop().provider_may_wait()) names_ = link().Call(ListCas());
    return names_;
  }

  absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                     DeviceListener& listener) {
    auto device = std::make_unique<RemoteDevice>(link(), name, listener, settle_);
    RETURN_IF_ERROR(device->Open());
    devices_.PushBack(*device);
    return device;
  }

  void CatchUp(absl::AnyInvocable<void() &&> done) {
    const absl::Status status = link().Check();
    waiting_.push_back(std::move(done));
    if (!status.ok()) return OnLost(status);
    for (RemoteDevice& device : devices_) device.Refresh();
    ++listings_;
    Start(ListCas(), [this](absl::StatusOr<std::vector<std::string>> names) {
      --listings_;
      names_ = std::move(names);
      link().loop().Post(settle_);
    });
  }

 private:
  void Restore() override {}
  void OnLost(const absl::Status& cause) override {
    listings_ = 0;
    names_ = cause;
    link().loop().Post(settle_);
  }

  void Settle() {
    if (waiting_.empty()) return;
    bool is_current = listings_ == 0;
    for (RemoteDevice& device : devices_) {
      if (device.is_outdated() && !device.is_refreshing() && link().connected()) device.Refresh();
      is_current = is_current && !device.is_refreshing();
    }
    if (!is_current) return;
    for (auto& done : std::exchange(waiting_, {})) std::move(done)();
  }

  absl::StatusOr<std::vector<std::string>> names_;
  int listings_ = 0;  // Calls that have not been answered.
  List<RemoteDevice> devices_;
  std::vector<absl::AnyInvocable<void() &&>> waiting_;
  Task settle_{[this] { Settle(); }};
};

class RemoteProvider : public Provider {
 public:
  explicit RemoteProvider(std::unique_ptr<DaemonLink> link) : link_(std::move(link)) {}

  absl::StatusOr<std::vector<std::string>> ListDevices() override {
    return inventory_.ListDevices();
  }

  absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                     DeviceListener& listener) override {
    TRACE_CALL(kCa);
    return inventory_.OpenDevice(name, listener);
  }

  void CatchUp(absl::AnyInvocable<void() &&> done) override { inventory_.CatchUp(std::move(done)); }

 private:
  const std::unique_ptr<DaemonLink> link_;
  Inventory inventory_{*link_};
};

}  // namespace

std::unique_ptr<Provider> MakeRemoteProvider(std::unique_ptr<DaemonLink> link) {
  return std::make_unique<RemoteProvider>(std::move(link));
}

}  // namespace madrigal::remote
