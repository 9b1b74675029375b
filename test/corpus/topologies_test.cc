// Real topologies, served by the embedded fabric. The expected values are read from the files here,
// by other code than the product's.

#include <map>
#include <set>
#include <sstream>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/mad/wire/link.h"
#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {
namespace {

struct ListedPort {
  Guid node_guid;  // 0 in a port list.
  Guid port_guid;
  int lid;
  PortNumber number;
  std::string rate;
};

uint64_t HexAfter(const std::string& line, size_t position) {
  return std::stoull(line.substr(position + 1), nullptr, 16);
}

std::vector<ListedPort> ListLinkedPorts(const std::string& text) {
  std::vector<ListedPort> ports;
  ListedPort node{};
  bool is_switch = false;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const CommandLine words = SplitWords(line);
    if (words.empty()) continue;
    if (words[0].starts_with("switchguid")) node.port_guid = Guid{HexAfter(line, line.find('('))};
    if (words[0] == "Switch" || words[0] == "Ca") {
      is_switch = words[0] == "Switch";
      node.node_guid = Guid{HexAfter(line, line.find('-'))};
      if (is_switch) node.lid = std::stoi(words[words.size() - 3]);
    } else if (line[0] == '[' && std::isdigit(line[1]) != 0) {
      ListedPort& port = ports.emplace_back(node);
      port.number = static_cast<PortNumber>(std::stoi(line.substr(1)));
      port.rate = words.back();
      if (is_switch) continue;
      port.port_guid = Guid{HexAfter(line, line.rfind('(', line.find('"')))};
      port.lid = std::stoi(line.substr(line.find("# lid ") + 6));
    } else if ((words[0] == "SW" || words[0] == "CA") && words[6] == "-") {
      ports.push_back({{},
                       Guid{std::stoull(words[3], nullptr, 16)},
                       std::stoi(words[1]),
                       static_cast<PortNumber>(std::stoi(words[2])),
                       words[4] + words[5]});
    }
  }
  return ports;
}

struct Expected {
  const char* file;
  size_t switches;
  size_t hosts;
};

class Corpus : public testing::TestWithParam<Expected> {};

TEST_P(Corpus, EveryLinkedNodeAnswersByLidWithItsOwnGuidsAndRates) {
  const std::optional<std::string> path = CorpusPath(std::string("topologies/") + GetParam().file);
  if (!path) GTEST_SKIP() << "needs the corpus";
  const Fabric fabric = Must(Fabric::Open("sim:" + *path));
  EXPECT_EQ(fabric.warnings(), std::vector<std::string>());
  const Port local = Must(fabric.OpenPort());
  const SmpClient smp = Must(local.OpenSmpClient());
  std::map<NodeType, std::set<Guid>> answered;
  for (const ListedPort& port : ListLinkedPorts(ReadWholeFile(*path))) {
    SCOPED_TRACE(ToString(port.port_guid) + " port " + std::to_string(port.number));
    // A file's LID is kept. Where it has none, ask a caller that sits there.
    const Lid lid = port.lid != 0
                        ? static_cast<Lid>(port.lid)
                        : Must(Must(fabric.OpenPort({}, ToString(port.port_guid))).Query()).lid;
    const NodeInfo info = Must(smp.Get<NodeInfo>(lid));
    ASSERT_EQ(info.Get(NodeInfo::kPortGuid), port.port_guid);
    ASSERT_TRUE(port.node_guid == Guid{} || info.Get(NodeInfo::kNodeGuid) == port.node_guid);
    const auto rate =
        ActiveRate(Must(smp.Get<PortInfo>(lid, port.number)), Must(smp.Get<PortInfo>(lid)),
                   Must(smp.Get<MlnxExtPortInfo>(lid, port.number)));
    ASSERT_EQ(ToString(rate.value()), port.rate);
    answered[info.Get(NodeInfo::kNodeType)].insert(info.Get(NodeInfo::kNodeGuid));
  }
  EXPECT_EQ(answered[NodeType::kSwitch].size(), GetParam().switches);
  EXPECT_EQ(answered[NodeType::kCa].size(), GetParam().hosts);
  EXPECT_OK(smp.Get<NodeInfo>({}));
}

INSTANTIATE_TEST_SUITE_P(
    Files, Corpus,
    testing::Values(Expected{"selene-compute-hdr.txt", 666, 4341},
                    Expected{"lab-mixed-speeds.txt", 2, 13}, Expected{"topograph-ndr.txt", 40, 582},
                    Expected{"lone-hca.txt", 0, 0}, Expected{"qdr-fdr10.txt", 8, 144},
                    Expected{"plafrim-port-list.txt", 9, 125},
                    Expected{"dialect-ibdiagnet.txt", 2, 2}, Expected{"dialect-pasted.txt", 1, 2}));

}  // namespace
}  // namespace madrigal::testing_support
