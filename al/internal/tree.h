// The objects behind the handles in al.h.
#pragma once

#include <functional>

#include "madrigal/al/al.h"
#include "madrigal/al/internal/access.h"
#include "madrigal/al/internal/provider.h"

namespace madrigal::internal {

class CaObject;

// Puts the special-QP service, which belongs to a later layer, on top of a provider's channel.
using ChannelWrapper = std::function<std::unique_ptr<Channel>(
    CaObject& ca, PortNumber port, QpType type, std::unique_ptr<Channel> channel)>;

class AlObject : public Object {
 public:
  static Al Open(const Loop& loop, std::unique_ptr<Provider> provider, ChannelWrapper wrapper);

  Provider& provider() const { return *provider_; }
  const ChannelWrapper& channel_wrapper() const { return wrapper_; }
  absl::StatusOr<CaObject*> OpenCa(const std::string& name);

 private:
  AlObject(const Loop& loop, std::unique_ptr<Provider> provider, ChannelWrapper wrapper);
  void OnDestroyed() override { provider_.reset(); }

  const Loop keep_running_;
  std::unique_ptr<Provider> provider_;
  ChannelWrapper wrapper_;
};

// A queue pair that every Qp of its port and type shares. Its dispatcher is its child.
class SharedQpObject : public Object {
 public:
  SharedQpObject(CaObject& ca, PortNumber port, QpType type, std::unique_ptr<Channel> channel);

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
  AlObject& al() const { return al_; }
  const std::string& name() const { return name_; }
  Device& device() const { return *device_; }
  absl::StatusOr<PortAttributes> QueryPort(PortNumber port) const;
  absl::StatusOr<SharedQpObject*> OpenSharedQp(PortNumber port, QpType type);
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
  explicit PdObject(CaObject& ca) : Object("Pd", ca), ca_(ca) {}

  CaObject& ca() const { return ca_; }

 private:
  CaObject& ca_;
};

class AvObject : public Object {
 public:
  AvObject(PdObject& pd, const Address& address) : Object("Av", pd), address_(address) {}

  const Address& address() const { return address_; }
  void set_address(const Address& address) { address_ = address; }

 private:
  std::string Details() const override { return ToString(address_); }

  Address address_;
};

class QpObject : public Object {
 public:
  QpObject(PdObject& pd, SharedQpObject& shared) : Object("Qp", pd), pd_(pd), shared_(&shared) {}

  PdObject& pd() const { return pd_; }
  SharedQpObject& shared() const { return *shared_; }

 private:
  std::string Details() const override { return "on " + shared_->Name(); }
  void OnDestroyed() override { shared_ = {}; }

  PdObject& pd_;
  Ref<SharedQpObject> shared_;
};

}  // namespace madrigal::internal
