// A provider whose every move is the test's: it records what is sent and delivers what it is told.
#pragma once

#include <map>

#include "madrigal/al/internal/tree.h"

namespace madrigal::internal {

struct SentMad {
  std::vector<uint8_t> bytes;
  Address to;
  TidLow tid_low;
  Duration response_timeout;
  Instant time;
};

// One adapter called "fake0", with one Active port at LID 1, on a virtual clock.
class FakeAdapter {
 public:
  Al OpenAl(AlServices services = {}) {
    return AlObject::Open(loop, std::make_unique<FakeProvider>(*this), std::move(services));
  }

  // Each of these acts as the provider's task would, and then lets the loop settle.
  void Deliver(QpType qp, ByteView mad, const Address& from) {
    Act([&] { channels_.at(qp)->listener()->OnReceive(mad, from); });
  }
  void CompleteSend(QpType qp, TidLow tid_low, const absl::Status& status = absl::OkStatus()) {
    Act([&] { channels_.at(qp)->listener()->OnSendDone(tid_low, status); });
  }
  void Expire(QpType qp, TidLow tid_low) {
    Act([&] { channels_.at(qp)->listener()->OnRequestExpired(tid_low); });
  }
  void Raise(DeviceEvent event) {
    Act([&] { device_listener_->OnDeviceEvent(event, 1); });
  }
  void Run(Duration duration = {}) const { loop.RunFor(duration).IgnoreError(); }

  size_t open_channel_count() const { return channels_.size(); }
  bool device_open() const { return device_listener_ != nullptr; }

  Loop loop = *LoopAccess::Create({.virtual_time = true});
  Capabilities capabilities;
  CaAttributes attributes{.name = "fake0",
                          .node_guid = Guid{0x100},
                          .ports = {{.number = 1,
                                     .guid = Guid{0x101},
                                     .subnet_prefix = kDefaultSubnetPrefix,
                                     .state = PortState::kActive,
                                     .physical_state = PhysicalState::kLinkUp,
                                     .lid = Lid{1},
                                     .sm_lid = Lid{9}}}};
  bool present = true;
  absl::Status send_status;
  std::vector<SentMad> sent;
  std::vector<MethodRegistration> registrations;

 private:
  struct FakeChannel : Channel {
    FakeChannel(FakeAdapter& adapter, QpType type) : adapter(adapter), type(type) {
      adapter.channels_[type] = this;
    }
    ~FakeChannel() override { adapter.channels_.erase(type); }

    using Channel::listener;
    const Capabilities& capabilities() const override { return adapter.capabilities; }
    absl::Status Send(const Outgoing& out) override {
      RETURN_IF_ERROR(adapter.send_status);
      adapter.sent.push_back({{out.mad.begin(), out.mad.end()},
                              out.to,
                              out.tid_low,
                              out.response_timeout,
                              adapter.loop.now()});
      return absl::OkStatus();
    }
    absl::Status RegisterMethods(const MethodRegistration& registration) override {
      adapter.registrations.push_back(registration);
      return absl::OkStatus();
    }
    void UnregisterMethods(const MethodRegistration& registration) override {
      std::erase(adapter.registrations, registration);
    }

    FakeAdapter& adapter;
    QpType type;
  };

  struct FakeDevice : Device {
    explicit FakeDevice(FakeAdapter& adapter) : adapter(adapter) {}
    ~FakeDevice() override { adapter.device_listener_ = nullptr; }

    absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain() override {
      return absl::UnimplementedError("no verbs");
    }
    absl::StatusOr<CaAttributes> Query() override {
      if (!adapter.present) return absl::NotFoundError("fake0 is gone");
      return adapter.attributes;
    }
    absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(PortNumber port, QpType type) override {
      if (port != 1) return absl::NotFoundError("no such port");
      return std::make_unique<FakeChannel>(adapter, type);
    }

    FakeAdapter& adapter;
  };

  struct FakeProvider : Provider {
    explicit FakeProvider(FakeAdapter& adapter) : adapter(adapter) {}

    absl::StatusOr<std::vector<std::string>> ListDevices() override {
      return std::vector<std::string>(adapter.present ? 1 : 0, "fake0");
    }
    absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                       DeviceListener& listener) override {
      if (name != "fake0" || !adapter.present) return absl::NotFoundError("no such adapter");
      adapter.device_listener_ = &listener;
      return std::make_unique<FakeDevice>(adapter);
    }

    FakeAdapter& adapter;
  };

  void Act(absl::FunctionRef<void()> action) const {
    {
      const EventLoop::Guard guard(HandleAccess::LoopOf(loop));
      action();
    }
    Run();
  }

  std::map<QpType, FakeChannel*> channels_;
  DeviceListener* device_listener_ = nullptr;
};

}  // namespace madrigal::internal
