// Makes a node of an embedded fabric a device of the guest's kernel: it plays the firmware, and has
// a cable for each port. Used with the loop's lock held.
#pragma once

#include "madrigal/ca/sim/embedded_fabric.h"
#include "madrigal/test/kernel/wire/cable.h"
#include "madrigal/test/kernel/wire/local_agent.h"

namespace madrigal::testing_support {

struct DeviceKind {
  bool has_qp0 = true;
  bool has_qp1 = true;
  bool has_verbs = true;
  bool needs_grh = false;
};

class Bridge final : private internal::DeviceListener {
 public:
  // The kernel has the device when this returns.
  Bridge(internal::EmbeddedFabric& fabric, NodeIndex node, const ModuleFile& module,
         const std::string& name, DeviceKind kind);
  ~Bridge();

  // All that the kernel has put on the cables.
  const std::vector<internal::Datagram>& sent() const { return sent_; }

 private:
  struct BridgedPort {
    BridgedPort(internal::Nodes& nodes, PortRef port, const ModuleFile& module, DeviceKind kind);

    Cable cable;
    std::optional<LocalAgent> agent;  // Of two devices on one port, only that with QP0 has it.
    PortAttributes told;
    std::unique_ptr<internal::ManagerRole> manager_role;
  };

  void OnDeviceEvent(internal::DeviceEvent event, PortNumber number) override;
  void Register(const std::string& name, const CaAttributes& adapter) const;
  void Refresh(PortNumber number);
  void Obey(const wire_frame& frame);
  void SetIsSm(PortNumber number, bool is_sm);

  internal::EventLoop& loop_;
  const ModuleFile& module_;
  const DeviceKind kind_;
  const std::unique_ptr<internal::Provider> provider_;
  const std::unique_ptr<internal::Device> device_;
  std::map<PortNumber, BridgedPort> ports_;
  std::vector<internal::Datagram> sent_;
  internal::Task read_{[this] {
    while (const std::optional<wire_frame> frame = module_.Read()) Obey(*frame);
  }};
};

}  // namespace madrigal::testing_support
