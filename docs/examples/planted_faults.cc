// Tests of a tool against planted faults. Link it with GoogleTest's main(), and have madrigal and
// the stock perfquery in PATH.

#include <cstdlib>

#include <gtest/gtest.h>

#include "madrigal/ca/counter_sweep.h"
#include "madrigal/ca/diagnosis.h"
#include "madrigal/ca/fabric_server.h"

namespace {

using namespace madrigal;

// The code under test: the names of the ports that have counted symbol errors.
std::vector<std::string> NoisyPorts(const Port& port) {
  CounterSweep sweep = CounterSweep::Create(port, port.Discover().value()).value();
  const SubnetNames names(sweep.map());
  const CounterSample sample = sweep.Read().value();
  std::vector<std::string> noisy;
  for (NodeIndex node = 0; node < sample.size(); ++node) {
    for (const PortReading& reading : sample[node].ports) {
      if (reading.Find(PortCountersExtended::kSymbolErrors).value_or(CounterValue()).value > 0)
        noisy.push_back(names.NameOf(sweep.map(), {node, reading.port}));
    }
  }
  return noisy;
}

// Each test has a fabric of its own, in virtual time: a minute or a timeout costs nothing.
class PlantedFault : public testing::Test {
 protected:
  const Fabric fabric = Fabric::Open("demo").value();
  const Simulation simulation = fabric.OpenSimulation().value();
  const Port port = fabric.OpenPort().value();
};

TEST_F(PlantedFault, AFlakyCableShowsAtBothEnds) {
  EXPECT_TRUE(NoisyPorts(port).empty());
  ASSERT_TRUE(simulation.SetLinkLoss("leaf0002", 1, /*percent=*/1).ok());
  ASSERT_TRUE(fabric.loop().RunFor(std::chrono::minutes(1)).ok());
  EXPECT_EQ(NoisyPorts(port), (std::vector<std::string>{"leaf0002 port 1", "node00004 mlx5_0"}));
}

TEST_F(PlantedFault, ANarrowCableIsAFinding) {
  ASSERT_TRUE(simulation.SetLinkWidth("leaf0001", 3, LinkWidth::k1x).ok());
  ASSERT_TRUE(fabric.loop().RunFor(std::chrono::seconds(15)).ok());
  const CheckReport report = CheckSubnet(port).value().result;
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].kind, Finding::Kind::kLinkRate);
}

TEST_F(PlantedFault, ATimeoutNamesWhereTheRouteEnds) {
  ASSERT_TRUE(simulation.SetSilent("node00007", true).ok());
  const absl::Status timeout = port.OpenSmpClient()->Get<NodeInfo>(Lid{14}).status();
  const std::string explained(ExplainTimeout(timeout, port, Lid{14}).message());
  EXPECT_NE(explained.find("beyond port 2 of 'leaf0003'"), std::string::npos) << explained;
}

// Another program needs real time, and a loop that runs while the test waits.
TEST(ChildProcess, SeesThePlantedCounter) {
  const Fabric fabric = Fabric::Open("demo", {.own_thread = true, .real_time = true}).value();
  const Simulation simulation = fabric.OpenSimulation().value();
  ASSERT_TRUE(simulation.SetCounter("leaf0000", 3, PortCountersExtended::kLinkDowns, 7).ok());
  const FabricServer server = FabricServer::Start(fabric).value();
  const auto variables = server.EnvironmentFor({.from = "node00003"}).value();
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
  EXPECT_EQ(std::system("perfquery 2 3 | grep -q '^LinkDownedCounter:\\.*7$'"), 0);
}

}  // namespace
