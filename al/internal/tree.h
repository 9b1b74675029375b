// The objects behind the handles in al.h.
#pragma once

#include <functional>
#include <map>

#include "madrigal/al/al.h"
#include "madrigal/al/internal/access.h"
#include "madrigal/al/provider/provider.h"

namespace madrigal::internal {

class CaObject;

// Reads an adapter's attributes for the PnP poller.
class SnapshotSource {
 public:
  using Done = absl::AnyInvocable<void(absl::StatusOr<CaAttributes>) &&>;

  virtual ~SnapshotSource() = default;

  // Calls `done` once, at once or later, unless the source is destroyed first. One read at a time.
  virtual void Read(Done done) = 0;
};

// What later layers plug into an AL. Either may be left out.
struct AlServices {
  // Puts the special-QP service on top of a provider's channel.
  std::function<std::unique_ptr<Channel>(CaObject& ca, PortNumber port, QpType type,
                                         std::unique_ptr<Channel> channel)>
      wrap_channel;
  // For an adapter whose provider's own attributes go stale.
  std::function<std::unique_ptr<SnapshotSource>(CaObject& ca)> make_fresh_source;
};

class AlObject : public Object {
 public:
  static Al Open(const Loop& loop, std::unique_ptr<Provider> provider, AlServices services);

  const Loop& public_loop() const { return keep_running_; }
  Provider& provider() const { return *provider_; }
  const AlServices& services() const { return services_; }
  absl::StatusOr<CaObject*> OpenCa(const std::string& name);
  // Until then, what a port's closed objects last sent may still be on its way.
  Instant& QuietUntil(Guid port) { return quiet_until_[port]; }

 private:
  AlObject(const Loop& loop, std::unique_ptr<Provider> provider, AlServices services);
  void OnDestroyed() override { provider_.reset(); }

  const Loop keep_running_;
  std::unique_ptr<Provider> provider_;
  AlServices services_;
  std::map<Guid, Instant> quiet_until_;
};

// A provider's queue pair, whose dispatcher is its child. A special one belongs to the CA, and
// every Qp of its port and type shares it. A datagram one belongs to its only Qp.
class SharedQpObject : public Object {
 public:
  SharedQpObject(Object& parent, PortNumber port, QpType type, std::unique_ptr<Channel> channel);

  PortNumber port() const { return port_; }
  QpType type() const { return type_; }
  Channel& channel() const { return *channel_; }

 private:
  std::string Details() const override;
  void OnDestroyed() override { channel_.reset(); }

  const PortNumber port_;
  const QpType type_;
  std::unique_ptr<Channel> channel_;
};

// Hears of a CA's events from CaObject::AddObserver() until it is destroyed.
class CaObserver : public ListNode<CaObserver> {
 public:
  virtual void OnCaEvent(DeviceEvent event, PortNumber port) = 0;

 protected:
  ~CaObserver() = default;
};

class CaObject : public Object, private DeviceListener {
 public:
  CaObject(AlObject& al, std::string name);

  absl::Status OpenDevice();
  bool is_open() const { return device_ != nullptr; }
  AlObject& al() const { return al_; }
  const std::string& name() const { return name_; }
  Device& device() const { return *device_; }
  absl::StatusOr<PortAttributes> QueryPort(PortNumber port) const;
  absl::StatusOr<SharedQpObject*> OpenSharedQp(PortNumber port, QpType type);
  // A special QP for one user alone, whose TIDs are that user's own affair.
  absl::StatusOr<std::unique_ptr<Channel>> OpenSpecialChannel(PortNumber port, QpType type);
  // The adapter has gone: ends all work on it.
  void Remove();
  void AddObserver(CaObserver& observer) { observers_.PushBack(observer); }

 private:
  void OnDeviceEvent(DeviceEvent event, PortNumber port) override;
  std::string Details() const override { return name_; }
  void OnDestroyed() override { device_.reset(); }

  AlObject& al_;
  const std::string name_;
  std::unique_ptr<Device> device_;
  List<CaObserver> observers_;
};

class PdObject : public Object {
 public:
  explicit PdObject(CaObject& ca, const char* kind = "Pd") : Object(kind, ca), ca_(ca) {}

  CaObject& ca() const { return ca_; }
  // Allocated on first use.
  absl::StatusOr<Domain*> domain();

 private:
  void OnDestroyed() override { domain_.reset(); }

  CaObject& ca_;
  std::unique_ptr<Domain> domain_;
};

class AvObject : public Object {
 public:
  AvObject(PdObject& pd, const Address& address) : Object("Av", pd), address_(address) {}

  const Address& address() const { return address_; }
  void set_address(const Address& address) {
    address_ = address;
    provider_handle_.reset();
  }
  std::shared_ptr<void>& provider_handle() { return provider_handle_; }

 private:
  std::string Details() const override { return ToString(address_); }

  void OnDestroyed() override { provider_handle_.reset(); }

  Address address_;
  std::shared_ptr<void> provider_handle_;
};

class QpObject : public Object {
 public:
  QpObject(PdObject& pd, SharedQpObject& shared) : Object("Qp", pd), pd_(pd), shared_(&shared) {}

  QpObject(PdObject& pd, PortNumber port, std::unique_ptr<DatagramChannel> channel)
      : Object("Qp", pd),
        pd_(pd),
        shared_(&Make<SharedQpObject, Object>(*this, port, QpType::kDatagram, std::move(channel))) {
  }

  PdObject& pd() const { return pd_; }
  SharedQpObject& shared() const { return *shared_; }

 private:
  std::string Details() const override { return "on " + shared_->Name(); }
  void OnDestroyed() override { shared_ = {}; }

  PdObject& pd_;
  Ref<SharedQpObject> shared_;
};

}  // namespace madrigal::internal
