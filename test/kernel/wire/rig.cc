#include "madrigal/test/kernel/wire/rig.h"

#include <filesystem>

#include "madrigal/ca/internal/fabric_access.h"
#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {

using namespace internal;

Rig::Rig(const std::string& name, Manager manager)
    : fabric_(Must(Fabric::Open(
          name,
          {.own_thread = true, .real_time = true, .start_manager = manager == Manager::kBuiltIn}))),
      simulation_(Must(fabric_.OpenSimulation())),
      embedded_(*FabricAccess::EmbeddedOf(fabric_)) {}

Rig::~Rig() {
  while (!devices_.empty()) Unplug(std::string(devices_.begin()->first));
}

void Rig::Plug(const std::string& device, const std::string& node, DeviceKind kind) {
  Plugged& plugged = devices_[device];
  const EventLoop::Guard guard(embedded_.event_loop());
  plugged.bridge.emplace(embedded_, Must(embedded_.FindAttachment(node)).node, plugged.module,
                         device, kind);
}

void Rig::Unplug(const std::string& device) {
  {
    const EventLoop::Guard guard(embedded_.event_loop());
    devices_.at(device).bridge.reset();
  }
  devices_.erase(device);
  // A child process has the file too, until it has started its program.
  EXPECT_TRUE(WaitFor([&] { return !std::filesystem::exists("/sys/class/infiniband/" + device); }));
}

std::vector<Datagram> Rig::Sent(const std::string& device, ManagementClass of_class) const {
  const EventLoop::Guard guard(embedded_.event_loop());
  std::vector<Datagram> sent = devices_.at(device).bridge->sent();
  std::erase_if(sent,
                [&](const Datagram& each) { return each.mad.Get(Header::kClass) != of_class; });
  return sent;
}

PortAttributes Rig::PortOf(const std::string& node) const {
  return Must(Must(fabric_.OpenPort({}, node)).Query());
}

}  // namespace madrigal::testing_support
