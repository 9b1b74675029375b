// Has the node's own agent answer the SMPs of no hops, for which the kernel asks the firmware and
// waits. Used with the loop's lock held.
#pragma once

#include "madrigal/ca/sim/node/nodes.h"
#include "madrigal/test/kernel/wire/module_file.h"

namespace madrigal::testing_support {

class LocalAgent final : private internal::Endpoint {
 public:
  LocalAgent(internal::Nodes& nodes, PortRef port, const ModuleFile& module);

  // The module asks one at a time.
  void Ask(const wire_frame& question);

 private:
  void Deliver(const internal::Datagram& response) override;
  void Conclude(wire_verdict verdict);

  internal::Nodes& nodes_;
  const PortRef at_;
  const ModuleFile& module_;
  wire_frame frame_{};
  // The question's arrival and the answer's are a task each, so these come just after them. A timer
  // could overtake them on a busy machine.
  internal::Task after_question_{[this] { nodes_.loop().Post(after_answer_); }};
  internal::Task after_answer_{[this] { Conclude(WIRE_SWALLOWED); }};
};

}  // namespace madrigal::testing_support
