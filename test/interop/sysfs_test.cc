// The real libibumad on machines that are made up: a private mount namespace, in which folders of
// the test's stand in for /sys/class and /dev.

#include <filesystem>

#include <fmt/format.h>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/ibsim.h"

namespace madrigal::testing_support {
namespace {

namespace fs = std::filesystem;

struct FakePort {
  std::string state = "4: ACTIVE";
  std::string physical_state = "5: LinkUp";
  std::string link_layer = "InfiniBand";
  std::string rate = "100 Gb/sec (4X EDR)";
  std::string capability_mask = "0x2651e848";
  int guid = 0;  // The last digits. By default every port has its own.
};

const FakePort kDown{"1: DOWN", "2: Polling"};
const FakePort kInit{"2: INIT"};
const FakePort kEthernet{.link_layer = "Ethernet"};

class Machine : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(root / "class");
    fs::create_directories(root / "dev/infiniband");
    if (Inside({"true"}).status != 0) GTEST_SKIP() << "needs user namespaces";
  }

  void Put(const fs::path& path, const std::string& text) const {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << "\n";
  }

  void AddAdapter(const std::string& name, const std::vector<FakePort>& ports) {
    const fs::path adapter = "class/infiniband/" + name;
    for (const auto& [file, text] : {std::pair("node_type", "1: CA"),
                                     {"fw_ver", "16.35.2000"},
                                     {"hw_rev", "0"},
                                     {"hca_type", "MT4119"},
                                     {"node_guid", "0002:c903:0000:0001"},
                                     {"sys_image_guid", "0002:c903:0000:0002"}}) {
      Put(adapter / file, text);
    }
    Put("class/infiniband_mad/abi_version", "5");
    for (size_t number = 1; number <= ports.size(); ++number)
      AddPort(name, number, ports[number - 1]);
  }

  // An ordinary file stands in for the device: it opens, but takes no MAD.
  void AddPort(const std::string& name, size_t number, const FakePort& port) {
    const std::string umad = fmt::format("umad{}", port_count++);
    const std::string gid = fmt::format("fe80:0000:0000:0000:0002:c903:0000:{:04x}",
                                        port.guid != 0 ? port.guid : port_count);
    for (const auto& [file, text] : {std::pair("state", port.state),
                                     {"phys_state", port.physical_state},
                                     {"link_layer", port.link_layer},
                                     {"rate", port.rate},
                                     {"cap_mask", port.capability_mask},
                                     {"gids/0", gid},
                                     {"lid", "0x7"},
                                     {"lid_mask_count", "0"},
                                     {"sm_lid", "0x1"},
                                     {"sm_sl", "0"},
                                     {"pkeys/0", "0xffff"}}) {
      Put(fmt::format("class/infiniband/{}/ports/{}/{}", name, number, file), text);
    }
    Put("class/infiniband_mad/" + umad + "/ibdev", name);
    Put("class/infiniband_mad/" + umad + "/port", std::to_string(number));
    Put("dev/infiniband/" + umad, "");
  }

  // The second namespace gives up the privileges that mounting needed.
  Finished Inside(const CommandLine& command) const {
    const std::string script =
        R"(mount --bind "$0/class" /sys/class && mount --bind "$0/dev" /dev && exec unshare --map-user=1000 env "$@")";
    return RunToEnd(CommandLine{"unshare", "--map-root-user", "--mount", "sh", "-c", script, root} +
                    command);
  }
  Finished Ours(const std::string& arguments) const {
    return Inside(CommandLine{DataPath("tools/madrigal")} + SplitWords(arguments));
  }

  void ExpectDiagnosis(const std::string& name, const std::string& remedy) const {
    const Finished doctor = Ours("doctor");
    EXPECT_EQ(doctor.status, 1);
    EXPECT_TRUE(Contains(doctor.out, "PROBLEM (" + name + ")"));
    EXPECT_TRUE(Contains(
        doctor.out.substr(std::min(doctor.out.find("Remedy: "), doctor.out.size())), remedy));
  }

  const fs::path root =
      fs::path(TestFolder()) / testing::UnitTest::GetInstance()->current_test_info()->name();
  int port_count = 0;
};

TEST_F(Machine, WithNoAdapterEveryCommandPointsToTheDemo) {
  ExpectDiagnosis("no_adapter", "--fabric demo");
  for (const char* arguments : {"smpquery ni 1", "ibstat"}) {
    const Finished run = Ours(arguments);
    EXPECT_EQ(run.status, 255);
    EXPECT_TRUE(Contains(run.err, "--fabric demo"));
  }
  EXPECT_TRUE(SameOutcome(Ours("ibstat -l"), Inside(Peer("usr/sbin/ibstat") + CommandLine{"-l"})));
}

TEST_F(Machine, DoctorTellsEachProblemFromTheNext) {
  AddAdapter("mlx5_0", {kEthernet});
  ExpectDiagnosis("ethernet", "-C and -P");
  Put("class/infiniband/mlx5_0/ports/1/link_layer", "InfiniBand");
  fs::remove(root / "class/infiniband_mad/abi_version");
  ExpectDiagnosis("no_umad_module", "modprobe ib_umad");
  Put("class/infiniband_mad/abi_version", "5");
  fs::remove(root / "dev/infiniband/umad0");
  ExpectDiagnosis("no_device_node", "--device /dev/infiniband");
  Put("dev/infiniband/umad0", "");
  fs::permissions(root / "dev/infiniband/umad0", fs::perms::none);
  ExpectDiagnosis("no_permission", "Run as root");
  fs::permissions(root / "dev/infiniband/umad0", fs::perms::owner_all);
  Put("class/infiniband/mlx5_0/ports/1/state", kDown.state);
  ExpectDiagnosis("port_down", "cable");
  Put("class/infiniband/mlx5_0/ports/1/state", kInit.state);
  ExpectDiagnosis("no_subnet_manager", "opensm");
}

// With no device nodes, the error shows which port was chosen.
TEST_F(Machine, ChoosesTheFirstUsableInfiniBandPortPastBrokenAndEthernetOnes) {
  AddAdapter("a_broken", {{}});
  fs::remove(root / "class/infiniband/a_broken/ports/1/lid");
  EXPECT_TRUE(Contains(Ours("smpquery ni 1").err, "cannot read adapter 'a_broken'"));
  AddAdapter("b_roce", {kEthernet});
  AddAdapter("c_idle", {kDown, kInit});
  AddAdapter("d_ready", {kDown, {}});
  fs::remove_all(root / "dev/infiniband");
  EXPECT_TRUE(Contains(Ours("smpquery ni 1").err, "umad5 for d_ready port 2"));
  EXPECT_TRUE(Contains(Ours("smpquery -C c_idle ni 1").err, "c_idle port 2"));
  EXPECT_TRUE(Contains(Ours("smpquery -C b_roce ni 1").err,
                       "cannot carry SMPs: its link layer is Ethernet"));
  const Finished ibstat = Ours("ibstat");
  EXPECT_TRUE(Contains(ibstat.out, "CA 'd_ready'"));
  EXPECT_TRUE(Contains(ibstat.err, "a_broken"));
}

TEST_F(Machine, PairsTheSmiAndGsiDevicesOfAPortWithSeveralPlanes) {
  AddAdapter("mlx5_0", {{.capability_mask = "0x2651ec48", .guid = 0x77}});
  AddAdapter("smi0", {{.state = kDown.state, .guid = 0x77}, {.guid = 0x77}});
  fs::remove(root / "dev/infiniband/umad2");
  EXPECT_TRUE(Contains(Ours("smpquery -C mlx5_0 ni 1").err, "umad2 for smi0 port 2"));
  Put("dev/infiniband/umad2", "");
  fs::remove(root / "dev/infiniband/umad0");
  EXPECT_TRUE(Contains(Ours("doctor -C smi0 -P 2").out, "umad0 for mlx5_0 port 1"));
}

TEST_F(Machine, OnlyCommandsThatSendSmpsPassOverAPortWithoutQp0) {
  AddAdapter("a_virtual", {{.capability_mask = "0x2651ec48"}});
  fs::remove(root / "dev/infiniband/umad0");
  EXPECT_TRUE(Contains(Ours("smpquery ni 1").err, "for a_virtual port 1"));
  AddAdapter("b_physical", {{}});
  fs::remove(root / "dev/infiniband/umad1");
  for (const char* command : {"smpquery ni 1", "ibnetdiscover", "iblinkinfo", "ibqueryerrors",
                              "ibtracert 1 2", "check", "graph"})
    EXPECT_TRUE(Contains(Ours(command).err, "for b_physical port 1")) << command;
  for (const char* command : {"saquery", "perfquery 1", "smpquery -C a_virtual ni 1"})
    EXPECT_TRUE(Contains(Ours(command).err, "for a_virtual port 1")) << command;
}

TEST_F(Machine, IbstatOnlyWarnsOfABrokenAdapterAsNewerStockDoesWhenAsked) {
  AddAdapter("a_broken", {{}});
  fs::remove(root / "class/infiniband/a_broken/ports/1/lid");
  AddAdapter("b_ready", {{}});
  EXPECT_NE(Ours("ibstat").status, 0);
  const Finished newer = Ours("ibstat --stock-version 65");
  EXPECT_EQ(newer.status, 0);
  EXPECT_TRUE(Contains(newer.out, "CA 'b_ready'"));
  EXPECT_TRUE(Contains(newer.err, "a_broken"));
}

TEST_F(Machine, IbstatPrintsWhatStockPrints) {
  AddAdapter("mlx5_10", {{.rate = "40 Gb/sec (4X FDR10)"},
                         {"1: DOWN", "3: Disabled", "InfiniBand", "2.5 Gb/sec (1X SDR)"}});
  AddAdapter("mlx5_2", {kEthernet, {.state = "3: ARMED", .rate = "800 Gb/sec (4X XDR)"}});
  for (const std::string arguments : {"", "-l", "-p", "-s", "-p mlx5_2", "mlx5_10 2"}) {
    const Finished stock = Inside(Peer("usr/sbin/ibstat") + SplitWords(arguments));
    EXPECT_EQ(stock.status, 0);
    EXPECT_TRUE(SameOutcome(Ours("ibstat " + arguments), stock)) << arguments;
  }
}

}  // namespace
}  // namespace madrigal::testing_support
