// An embedded fabric in virtual time, with a tap on the wire of one port.
#pragma once

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/internal/fabric_access.h"
#include "madrigal/ca/sim/embedded_fabric.h"
#include "madrigal/smi/internal/fresh_source.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/sweep/discovery.h"

namespace madrigal::testing_support {

// It sees each MAD that leaves or arrives, may change it, and returns whether it goes on.
using Tap = std::function<bool(Packet& mad)>;

class TappedChannel : public internal::Channel, private internal::ChannelListener {
 public:
  TappedChannel(std::unique_ptr<Channel> below, const Tap& tap)
      : below_(std::move(below)), tap_(tap) {
    below_->set_listener(this);
  }

  const internal::Capabilities& capabilities() const override { return below_->capabilities(); }
  absl::Status RegisterMethods(const internal::MethodRegistration& registration) override {
    return below_->RegisterMethods(registration);
  }
  void UnregisterMethods(const internal::MethodRegistration& registration) override {
    below_->UnregisterMethods(registration);
  }
  absl::Status Send(const internal::Outgoing& outgoing) override {
    Packet packet = Packet::FromBytes(outgoing.mad);
    return !tap_ || tap_(packet) ? below_->Send(outgoing) : absl::OkStatus();
  }

 private:
  void OnReceive(ByteView mad, const Address& from) override {
    Packet packet = Packet::FromBytes(mad);
    if (!tap_ || tap_(packet)) listener()->OnReceive(packet.bytes, from);
  }
  void OnSendDone(internal::TidLow tid_low, const absl::Status& status) override {
    listener()->OnSendDone(tid_low, status);
  }
  void OnRequestExpired(internal::TidLow tid_low) override {
    listener()->OnRequestExpired(tid_low);
  }

  std::unique_ptr<Channel> below_;
  const Tap& tap_;
};

class TappedFabric {
 public:
  explicit TappedFabric(const std::string& name, const FabricOptions& options = {})
      : fabric(Must(Fabric::Open(name, options))) {}

  internal::SmpQueryService NewSmpService(internal::SweepOptions options = {}) const {
    return Must(internal::SmpQueryService::Create(port.pd(), port.number(), port.pool_key(), {},
                                                  std::move(options)));
  }
  internal::PerfQueryService NewPerfService() const {
    return Must(internal::PerfQueryService::Create(port.pd(), port.number(), port.pool_key(), {}));
  }
  SubnetMap Discover(const internal::DiscoveryScope& scope = {}) const {
    internal::SmpQueryService smp = NewSmpService();
    return Must(internal::Discover(smp, scope));
  }
  void Settle() const { EXPECT_OK(fabric.loop().RunFor(std::chrono::seconds(5))); }

  Tap tap;
  const Fabric fabric;
  const Simulation simulation = Must(fabric.OpenSimulation());
  const Port port = OpenTappedPort();

 private:
  Port OpenTappedPort() const {
    using namespace internal;
    EmbeddedFabric& embedded = *FabricAccess::EmbeddedOf(fabric);
    AlServices services = SmiServices();
    services.wrap_channel = [this, wrap = services.wrap_channel](CaObject& ca, PortNumber number,
                                                                 QpType type,
                                                                 std::unique_ptr<Channel> channel) {
      return wrap(ca, number, type, std::make_unique<TappedChannel>(std::move(channel), tap));
    };
    const Al al = [&] {
      const EventLoop::Guard guard(embedded.event_loop());
      return AlObject::Open(
          fabric.loop(), embedded.OpenProvider(Must(embedded.FindAttachment("")).node), services);
    }();
    return Must(Port::Open(al));
  }
};

inline NodeIndex NodeCalled(const SubnetMap& map, std::string_view start) {
  const auto node = std::ranges::find_if(
      map.nodes, [&](const SubnetNode& each) { return each.description.starts_with(start); });
  if (node == map.nodes.end()) throw std::runtime_error("there is no " + std::string(start));
  return static_cast<NodeIndex>(node - map.nodes.begin());
}

inline bool IsReply(const Packet& mad) { return mad.Get(Header::kMethod) == Method::kGetResponse; }

}  // namespace madrigal::testing_support
