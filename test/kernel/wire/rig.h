// An embedded fabric in the test's process, some of whose nodes are devices of the guest's kernel:
//
//   program -> libibumad -> ib_umad -> ib_mad -> ib_wire -> Bridge -> the fabric
#pragma once

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/test/kernel/wire/bridge.h"

namespace madrigal::testing_support {

class Rig {
 public:
  enum class Manager { kBuiltIn, kNone };

  explicit Rig(const std::string& name = "demo", Manager manager = Manager::kBuiltIn);
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  // The node decides whether it is a switch, and how many ports it has. It must not be the built-in
  // manager's, which in "demo" is node00000.
  void Plug(const std::string& device, const std::string& node, DeviceKind kind = {});
  void Unplug(const std::string& device);

  // The MADs of a class that the device has put on the wire since it was plugged.
  std::vector<internal::Datagram> Sent(const std::string& device, ManagementClass of_class) const;
  // What the fabric says of a node's first port, with no word from the kernel.
  PortAttributes PortOf(const std::string& node) const;
  int LidOf(const std::string& node) const { return Raw(PortOf(node).lid); }
  const Fabric& fabric() const { return fabric_; }
  const Simulation& simulation() const { return simulation_; }

 private:
  struct Plugged {
    ModuleFile module;
    std::optional<Bridge> bridge;
  };

  const Fabric fabric_;
  const Simulation simulation_;
  internal::EmbeddedFabric& embedded_;
  std::map<std::string, Plugged> devices_;
};

}  // namespace madrigal::testing_support
