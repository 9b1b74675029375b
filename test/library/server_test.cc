// A fabric that this process serves to stock programs.

#include <filesystem>

#include <fmt/format.h>

#include "madrigal/ca/fabric_server.h"
#include "madrigal/test/library/demo.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

class Served : public testing::Test {
 protected:
  std::string Stock(const std::string& words, const std::string& from = "") const {
    CommandLine command;
    for (const auto& [name, value] :
         Must(server->EnvironmentFor({.from = from, .command_folder = DataPath("tools")})))
      command.push_back(fmt::format("{}={}{}", name, value,
                                    name == "LD_LIBRARY_PATH" ? ":" + PeerPath("libraries") : ""));
    return OutputOf(command + SplitWords(PeerPath("usr/sbin") + "/" + words));
  }

  const Fabric fabric = Must(Fabric::Open("demo", {.own_thread = true, .real_time = true}));
  std::optional<FabricServer> server = Must(FabricServer::Start(fabric, "node00001"));
};

TEST_F(Served, SeatsEachProgramOnItsNode) {
  EXPECT_TRUE(Contains(Stock("ibaddr"), "LID start 0x3 "));
  EXPECT_TRUE(Contains(Stock("ibaddr", "node00007"), "LID start 0xe "));
  EXPECT_ERROR(server->EnvironmentFor({.from = "node9"}), kNotFound);
  EXPECT_ERROR(server->EnvironmentFor({.command_folder = TestFolder()}), kNotFound,
               "libibumad.so.3");
}

TEST_F(Served, HasTheForwardingTablesThatIbrouteShows) {
  const Port port = Must(fabric.OpenPort());
  const SubnetMap map = Must(port.Discover());
  for (const SwitchRoutes& table : Must(ReadForwardingTables(port, map))) {
    const std::string stock =
        Stock(fmt::format("ibroute -n {}", Raw(map.port({table.node, 0}).lid)));
    ASSERT_EQ(table.ports.size(), 15U);
    for (size_t lid = 1; lid < table.ports.size(); ++lid)
      EXPECT_TRUE(
          Contains(stock, fmt::format("0x{:04x} {:03}", lid, table.ports[lid].value_or(0xFF))));
  }
}

TEST_F(Served, LeavesNothingBehind) {
  const std::filesystem::path socket = server->fabric_name().substr(std::strlen("daemon:"));
  EXPECT_OK(Fabric::Open(server->fabric_name()));
  server.reset();
  EXPECT_FALSE(std::filesystem::exists(socket.parent_path()));
  EXPECT_ERROR(FabricServer::Start(Must(Fabric::Open("demo"))), kFailedPrecondition, "real_time");
}

}  // namespace
}  // namespace madrigal::testing_support
