// ibnetdiscover -g and -s beside the stock tool.

#include <algorithm>
#include <set>
#include <sstream>
#include <utility>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/ibsim.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

// One director with slots, one without, two chips whose GUIDs differ in the slot, two adapters of
// one host, and two Voltaire switches, which no GUID groups.
constexpr std::string_view kChassisOfEachKind = R"(vendid=0x2c9
sysimgguid=0x50
Ca 1 "host a"
[1] "MF0;old:IS5100/L02/U1"[1]

vendid=0x2c9
sysimgguid=0x50
Ca 1 "host b"
[1] "MF0;old:IS5100/L01:X/U1"[18]

vendid=0x2c9
devid=0xbd36
sysimgguid=0x10
Switch 36 "MF0;old:IS5100/L02/U1"
[19] "MF0;old:IS5100/S01/U1"[2]

vendid=0x2c9
sysimgguid=0x10
Switch 36 "MF0;old:IS5100/L01:X/U1"
[19] "MF0;old:IS5100/S01/U1"[1]
[2] "MF0;lone:IS5100/L03/U1"[3]
[3] "MF0;new:CS8500/L01/U1"[1]

vendid=0x2c9
sysimgguid=0x10
Switch 36 "MF0;old:IS5100/S01/U1"

vendid=0x2c9
Switch 36 "MF0;lone:IS5100/L03/U1"

vendid=0x2c9
devid=0xd2f0
sysimgguid=0x20
Switch 40 "MF0;new:CS8500/L01/U1"
[2] "MF0;new:CS8500/S01/U1"[1]
[3] "topspin 1"[1]
[4] "topspin 2"[1]
[5] "voltaire 1"[1]
[6] "voltaire 2"[1]

vendid=0x2c9
sysimgguid=0x20
Switch 40 "MF0;new:CS8500/S01/U1"

vendid=0x5ad
devid=0xb924
sysimgguid=0x5ad0301000030
Switch 24 "topspin 1"

vendid=0x5ad
sysimgguid=0x5ad0302000030
Switch 24 "topspin 2"

vendid=0x8f1
sysimgguid=0x40
Switch 24 "voltaire 1"

vendid=0x8f1
sysimgguid=0x40
Switch 24 "voltaire 2"
)";

// The text of each chassis, and of the rest, without what depends on the order of discovery.
class GroupedText {
 public:
  explicit GroupedText(const std::string& text) {
    std::istringstream lines(text.substr(text.find("# Initiated")));
    for (std::string line; std::getline(lines, line);) Read(line);
    EndChassis();
  }

  std::string Text() const {
    std::string text;
    for (const std::string& each : chassis_) text += each;
    return text;
  }

 private:
  void Read(std::string line) {
    if (line.starts_with("Chassis ") || line.starts_with("Non-Chassis")) {
      EndChassis();
      number_ = line.starts_with("Chassis ") ? SplitWords(line)[1] : "";
      // The stock tool's numbers start again after 255, and it then shows another chassis's GUID.
      line = number_.empty() ? line : "Chassis";
    } else if (line.starts_with("# ")) {
      EndSection();
      keeps_order_ = line.ends_with(" Nodes");
    } else if (line.starts_with("vendid")) {
      records_.emplace_back();
    } else if (line.ends_with("# Chassis " + number_)) {
      line.resize(line.size() - number_.size());
    }
    if (!line.empty()) (records_.empty() ? text_ : records_.back()) += line + "\n";
  }

  void EndSection() {
    if (!keeps_order_) std::ranges::sort(records_);
    for (const std::string& record : std::exchange(records_, {})) {
      const bool stock_leaves_out = !number_.empty() && Contains(record, "\nrtguid=");
      if (!stock_leaves_out) text_ += record;
    }
  }

  void EndChassis() {
    EndSection();
    chassis_.insert(std::exchange(text_, ""));
  }

  std::multiset<std::string> chassis_;
  std::string text_;
  std::string number_;
  std::vector<std::string> records_;
  bool keeps_order_ = false;
};

void ExpectStockGroupsAndTheSameFabricBack(const std::string& path) {
  const DaemonProcess daemon("--fabric sim:" + path);
  const std::string grouped = OutputOf(daemon.Ours("ibnetdiscover -g"));
  const std::string ours = GroupedText(grouped).Text();
  const std::string stock = GroupedText(OutputOf(daemon.Stock("ibnetdiscover -g"))).Text();
  EXPECT_TRUE(ours == stock) << FirstDifference(ours, stock);

  const Finished again = RunToEnd({DataPath("tools/madrigal"), "ibnetdiscover",
                                   "--fabric=sim:" + WriteTestFile("grouped", grouped)});
  const std::string plain = OutputOf(daemon.Ours("ibnetdiscover"));
  const auto undated = [](const std::string& text) { return text.substr(text.find("# Init")); };
  EXPECT_TRUE(undated(again.out) == undated(plain))
      << FirstDifference(undated(again.out), undated(plain));
  EXPECT_FALSE(Contains(again.err, "not understood"));
}

TEST(Grouping, IsTheStockToolsForEachKindOfChassis) {
  const std::string path = WriteTestFile("kinds", kChassisOfEachKind);
  ExpectStockGroupsAndTheSameFabricBack(path);
  const std::string text =
      OutputOf({DataPath("tools/madrigal"), "ibnetdiscover", "-g", "--fabric=sim:" + path});
  for (const char* part : {"\n\nChassis 1 (guid 0x10)\n\n# Spine Nodes\nvendid",
                           "\nChassis 4 (guid 0x5ad0300000030)\n", "\t# IS5100 Line 2 Chip 1\n",
                           "\n[18][ext 18]\t", "\nNon-Chassis Nodes\n\nvendid"})
    EXPECT_TRUE(Contains(text, part));
}

TEST(Grouping, KeepsARouterInItsChassis) {
  ExpectStockGroupsAndTheSameFabricBack(WriteTestFile("router", R"(Ca 1 "host"
[1] "switch"[1]

sysimgguid=0x10
Switch 8 "switch"
[2] "router"[1]

sysimgguid=0x10
Rt 1 "router"
)"));
}

// What the stock tool knows of a node that it meets again depends on which answers have come.
std::multiset<std::string> LinesInAnyOrder(const std::string& text) {
  std::multiset<std::string> all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    all.insert(Contains(line, "-> known") ? line.substr(0, line.find(" lid ")) : line);
  return all;
}

TEST(Grouping, TheCommandLineOfNetlocGivesTheStockToolsProbesAndPorts) {
  const DaemonProcess daemon("--fabric demo");
  const std::string command = "ibnetdiscover -s -l -g -H -S -R -p -C sim0 -P 1";
  const std::string ours = OutputOf(daemon.Ours(command));
  EXPECT_EQ(LinesInAnyOrder(ours), LinesInAnyOrder(OutputOf(daemon.Stock(command))));
  EXPECT_TRUE(ours.starts_with("DR path "));
  EXPECT_TRUE(ours.ends_with(OutputOf(daemon.Ours("ibnetdiscover -p"))));
}

class GroupedCorpusFile : public testing::TestWithParam<const char*> {};

TEST_P(GroupedCorpusFile, IsTheStockToolsAndLoadsAsTheSameFabric) {
  const std::optional<std::string> path = CorpusPath(GetParam());
  if (!path) GTEST_SKIP() << "needs the corpus";
  ExpectStockGroupsAndTheSameFabricBack(*path);
}

INSTANTIATE_TEST_SUITE_P(Grouping, GroupedCorpusFile,
                         testing::Values("cases/inputs/chassis.topo",
                                         "topologies/lab-mixed-speeds.txt",
                                         "topologies/topograph-ndr.txt", "topologies/qdr-fdr10.txt",
                                         "topologies/selene-compute-hdr.txt"));

}  // namespace
}  // namespace madrigal::testing_support
