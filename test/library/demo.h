// The demo fabric, through the public calls alone.
#pragma once

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/ca/survey.h"

namespace madrigal::testing_support {

class Demo : public testing::Test {
 protected:
  PortRef At(std::string_view node, PortNumber number) const {
    return {Must(SubnetNames(map).FindNode(node)), number};
  }
  void Wait(Duration duration) const { ASSERT_OK(fabric.loop().RunFor(duration)); }

  const Fabric fabric = Must(Fabric::Open("demo"));
  const Simulation simulation = Must(fabric.OpenSimulation());
  const Port port = Must(fabric.OpenPort());
  const SubnetMap map = Must(port.Discover());
};

}  // namespace madrigal::testing_support
