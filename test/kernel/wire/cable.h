// Carries packets between one port of the kernel's device and its place in the embedded fabric.
// Used with the loop's lock held.
#pragma once

#include <map>

#include "madrigal/ca/sim/node/nodes.h"
#include "madrigal/test/kernel/wire/module_file.h"

namespace madrigal::testing_support {

class Cable {
 public:
  Cable(internal::Nodes& nodes, PortRef port, const ModuleFile& module)
      : nodes_(nodes), port_(port), module_(module) {}

  // Lets a special QP send and take requests. What any other QP sends is lost.
  void Connect(uint32_t qp);
  // Returns what went into the fabric, if anything did.
  std::optional<internal::Datagram> Transmit(const wire_packet& packet);

 private:
  class Inlet final : public internal::Endpoint {
   public:
    Inlet(Cable& cable, uint32_t number, uint32_t agent);
    void Deliver(const internal::Datagram& datagram) override { cable_.Receive(datagram); }

   private:
    Cable& cable_;
  };

  Inlet& InletFor(uint32_t qp, uint32_t agent);
  void Receive(const internal::Datagram& datagram) const;
  uint8_t PathMask() const;
  std::vector<uint16_t> PKeys() const;
  uint16_t IndexThatAdmits(uint16_t p_key) const;

  internal::Nodes& nodes_;
  const PortRef port_;
  const ModuleFile& module_;
  // The fabric delivers a response by the upper half of its TID, which names an agent of the
  // kernel's. So there is one for each QP and agent, and TIDs cross the fabric unchanged.
  std::map<std::pair<uint32_t, uint32_t>, Inlet> inlets_;
};

}  // namespace madrigal::testing_support
