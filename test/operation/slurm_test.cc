// Slurm runs a job only on hosts that its topology.conf has under one switch.

#include <map>
#include <numeric>
#include <random>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "madrigal/test/operation/shell.h"

namespace madrigal::testing_support {
namespace {

using Hosts = std::set<std::string>;

// "n[08-09,11],login" is n08, n09, n11 and login.
std::vector<std::string> Expand(std::string list) {
  std::vector<std::string> names;
  for (list += ','; !list.empty();) {
    const std::string stem = list.substr(0, list.find_first_of(",["));
    const bool has_ranges = list[stem.size()] == '[';
    const size_t end = has_ranges ? list.find(']') + 1 : stem.size();
    if (!has_ranges) names.push_back(stem);
    std::istringstream ranges(has_ranges ? list.substr(stem.size() + 1, end - stem.size() - 2)
                                         : "");
    for (std::string range; std::getline(ranges, range, ',');) {
      const std::string first = range.substr(0, range.find('-'));
      const int last = std::stoi(range.substr(range.find('-') + 1));
      for (int number = std::stoi(first); number <= last; ++number)
        names.push_back(fmt::format("{}{:0{}}", stem, number, first.size()));
    }
    list.erase(0, end + 1);
  }
  return names;
}

struct Reach {
  size_t listed = 0;
  size_t under_one_switch = 0;
};

// Throws if a switch is named before it is defined.
Reach ReachOf(const std::string& conf) {
  Reach reach;
  std::map<std::string, Hosts> under;
  std::istringstream lines(conf);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) continue;
    const CommandLine words = SplitWords(line);
    const bool is_leaf = words.at(1).starts_with("Nodes=");
    Hosts hosts;
    for (const std::string& name : Expand(words[1].substr(words[1].find('=') + 1)))
      hosts.merge(is_leaf ? Hosts{name} : Hosts(under.at(name)));
    if (is_leaf) reach.listed += hosts.size();
    reach.under_one_switch = std::max(reach.under_one_switch, hosts.size());
    EXPECT_TRUE(under.emplace(words[0].substr(words[0].find('=') + 1), hosts).second) << line;
  }
  return reach;
}

using Cables = std::vector<std::pair<size_t, size_t>>;

// In ibsim's format. Switch N has hosts[N] hosts.
std::string NetFile(const std::vector<int>& hosts, const Cables& cables) {
  std::vector<std::string> ports(hosts.size());
  std::vector<int> used(hosts.size());
  std::string text;
  for (size_t index = 0; index < hosts.size(); ++index) {
    for (int count = 0; count < hosts[index]; ++count) {
      text += fmt::format("Ca 1 \"h{}x{}\"\n", index, count);
      ports[index] += fmt::format("[{}] \"h{}x{}\"[1]\n", ++used[index], index, count);
    }
  }
  for (const auto& [near, far] : cables)
    ports[near] += fmt::format("[{}] \"s{}\"[{}]\n", ++used[near], far, ++used[far]);
  for (size_t index = 0; index < hosts.size(); ++index)
    text += fmt::format("Switch 36 \"s{}\"\n{}", index, ports[index]);
  return text;
}

Cables RingOf(size_t size) {
  Cables cables;
  for (size_t index = 0; index < size; ++index) cables.emplace_back(index, (index + 1) % size);
  return cables;
}

// Each switch is cabled to all of its group, and each group to all others.
Cables DragonflyOf(size_t groups, size_t size) {
  Cables cables;
  for (size_t group = 0; group < groups; ++group) {
    for (size_t one = 0; one < size; ++one) {
      for (size_t other = 0; other < one; ++other)
        cables.emplace_back(group * size + one, group * size + other);
    }
    for (size_t far = 0; far < group; ++far)
      cables.emplace_back(group * size + far % size, far * size + group % size);
  }
  return cables;
}

Finished SlurmOf(const std::string& fabric) {
  return RunScript("madrigal graph --slurm --fabric sim:" + fabric);
}

void ExpectAllUnderOneSwitch(const std::vector<int>& hosts, const Cables& cables) {
  const Finished run = SlurmOf(WriteTestFile("shape.net", NetFile(hosts, cables)));
  const Reach reach = ReachOf(run.out);
  EXPECT_EQ(reach.listed, static_cast<size_t>(std::accumulate(hosts.begin(), hosts.end(), 0)));
  EXPECT_EQ(reach.under_one_switch, reach.listed) << run.out;
  EXPECT_EQ(run.err, "");
}

TEST(Slurm, TwoCabledSwitchesGetAMadeUpOneAboveThem) {
  EXPECT_EQ(SlurmOf(WriteTestFile("pair.net", NetFile({1, 1}, {{0, 1}}))).out,
            R"(# For TopologyPlugin=topology/tree.
SwitchName=s0 Nodes=h0x0
SwitchName=s1 Nodes=h1x0
# switch-top-1 is made up, so that a job can span hosts that no real switch is above.
SwitchName=switch-top-1 Switches=s[0-1]
)");
}

TEST(Slurm, OneSwitchReachesAllHostsOfARingOrADragonfly) {
  ExpectAllUnderOneSwitch(std::vector(8, 2), RingOf(8));
  ExpectAllUnderOneSwitch({2, 0, 0, 2, 0, 0, 2, 0, 0}, RingOf(9));
  ExpectAllUnderOneSwitch(std::vector(36, 4), DragonflyOf(9, 4));
  // Dragonfly+: each group is a tree, and the spines are cabled to each other.
  ExpectAllUnderOneSwitch({2, 2, 0, 2, 2, 0}, {{0, 2}, {1, 2}, {3, 5}, {4, 5}, {2, 5}});
}

TEST(Slurm, OneSwitchReachesAllHostsHoweverTheSwitchesAreCabled) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<int> hosts{1};
    Cables cables;
    for (size_t index = 1; index < 12; ++index) {
      hosts.push_back(random() % 2 == 0 ? 0 : static_cast<int>(random() % 8));
      for (size_t left = 1 + random() % 2; left > 0; --left)
        cables.emplace_back(index, random() % index);
    }
    ExpectAllUnderOneSwitch(hosts, cables);
  }
}

TEST(Slurm, OneSwitchReachesAllHostsOfEachRealFabric) {
  const std::optional<std::string> folder = CorpusPath("topologies");
  if (!folder) GTEST_SKIP() << "needs the corpus";
  size_t most_listed = 0;
  for (const auto& file : std::filesystem::directory_iterator(*folder)) {
    const Finished run = SlurmOf(file.path());
    const Reach reach = ReachOf(run.out);
    EXPECT_EQ(reach.under_one_switch, reach.listed) << file;
    EXPECT_TRUE(reach.listed > 0 || Contains(run.err, "no switch was seen with a host"))
        << file << run.err;
    most_listed = std::max(most_listed, reach.listed);
  }
  EXPECT_GE(most_listed, 469U);
}

TEST(Slurm, AMakersDescriptionIsNoHost) {
  for (const std::string description : {"QLogic Infiniband HCA", "ConnectX-5 HCA", "mlx5_0"}) {
    const Finished run = SlurmOf(WriteTestFile(
        "makers.net", "Switch 2 \"s\"\n[1] \"a\"[1]\n[2] \"b\"[1]\nCa 1 \"a\"\nCa 1 \"b\" # \"" +
                          description + "\"\n"));
    EXPECT_TRUE(Contains(run.out, "Nodes=a\n"));
    EXPECT_TRUE(Contains(run.err, description));
  }
}

TEST(Slurm, AFileThatMayLackHostsSaysSo) {
  const DaemonProcess daemon("--fabric demo");
  daemon.Ctl("silence leaf0002");
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("graph --slurm -t 50")), "hosts may be missing"));
}

TEST(Slurm, AFatTreeGetsNoMadeUpSwitch) {
  EXPECT_EQ(SlurmOf("fat-tree:4:2").out, R"(# For TopologyPlugin=topology/tree.
SwitchName=leaf0000 Nodes=node[00000-00001]
SwitchName=leaf0001 Nodes=node[00002-00003]
SwitchName=leaf0002 Nodes=node[00004-00005]
SwitchName=leaf0003 Nodes=node[00006-00007]
SwitchName=spine0000 Switches=leaf[0000-0003]
SwitchName=spine0001 Switches=leaf[0000-0003]
)");
  const std::string three_levels = SlurmOf("fat-tree:8:3").out;
  EXPECT_EQ(ReachOf(three_levels).under_one_switch, 128U);
  EXPECT_FALSE(Contains(three_levels, "switch-top"));
}

TEST(Slurm, PartsThatNoCableJoinsStayApartWithAWarning) {
  const Finished run = SlurmOf(WriteTestFile("apart.net", NetFile({1, 1, 2, 2}, {{0, 1}, {2, 3}})));
  EXPECT_TRUE(Contains(run.out, "SwitchName=switch-top-1 Switches=s[0-1]\n"));
  EXPECT_TRUE(Contains(run.out, "SwitchName=switch-top-2 Switches=s[2-3]\n"));
  EXPECT_EQ(ReachOf(run.out).under_one_switch, 4U);
  EXPECT_TRUE(Contains(run.err, "warning: the hosts are on 2 parts"));
}

}  // namespace
}  // namespace madrigal::testing_support
