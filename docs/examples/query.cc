// Reads a node's description by LID, and a port's state by directed route.

#include <iostream>

#include "madrigal/ca/fabric.h"

using namespace madrigal;

// value() throws if a step failed. A real program would look at each status instead.
int main() {
  const Port port = Fabric::Open("demo").value().OpenPort().value();
  const SmpClient smp = port.OpenSmpClient().value();
  const NodeDescription name = smp.Get<NodeDescription>(Lid{2}).value();
  const PortInfo info = smp.Get<PortInfo>(Route::Directed({1}), /*port*/ 3).value();
  std::cout << name.Get(NodeDescription::kText) << " " << ToString(info.Get(PortInfo::kState))
            << "\n";
}
