// The live check's notes and its findings on multicast and credit loops, and a check of some hosts.

#include <gmock/gmock.h>

#include "madrigal/ca/survey.h"
#include "madrigal/mad/wire/internal/general_info.h"
#include "madrigal/test/survey/check_fixture.h"

namespace madrigal::testing_support {
namespace {

class Report : public Check {
 protected:
  using Check::Check;

  // A line for each finding, note and detail.
  std::string Lines(const std::string& hosts = "", uint64_t sm_key = 0) {
    last = Must(CheckSubnet(net.port, {.hosts = hosts}, {.sa = {.sm_key = sm_key}}));
    std::string text;
    for (const Finding& finding : last.result.findings) {
      text += fmt::format("{}", ToString(finding.kind));
      for (const PortRef ref : finding.ports)
        text += fmt::format(" @ {} {}", last.map.nodes[ref.node].description, ref.port);
      text += "\n";
    }
    for (const Finding& note : last.result.notes) {
      for (const std::string& detail : note.details)
        text += fmt::format("{}: {}\n", ToString(note.kind), detail);
    }
    return text;
  }

  bool Omits(std::string_view check) const {
    return std::ranges::count(last.result.not_checked, check, &CheckReport::Omission::check) == 1;
  }

  Surveyed<CheckReport> last;
};

TEST_F(Report, ASoundFabricHasNoneAndStillSaysWhatWasNotChecked) {
  EXPECT_EQ(Lines(), "");
  EXPECT_TRUE(Omits("cable optics") && Omits("adaptive routing") && Omits("multicast members"));
  EXPECT_FALSE(Omits("credit loops") || Omits("multicast"));
}

TEST_F(Report, NotesErrorsAndLinkDownsThatNoLongerRise) {
  ASSERT_OK(net.simulation.AddToCounter("leaf0001", 1, PortCountersExtended::kSymbolErrors, 7));
  ASSERT_OK(net.simulation.AddToCounter("node00005", 1, PortCountersExtended::kLinkDowns, 2));
  ASSERT_OK(net.simulation.AddToCounter("leaf0002", 3, PortCountersExtended::kVl15Dropped, 9));
  EXPECT_EQ(Lines(),
            "counted_errors: leaf0001 port 1 (to node00002 mlx5_0): SymbolErrorCounter 7\n"
            "counted_errors: node00005 mlx5_0 (to leaf0002 port 2): LinkDownedCounter 2\n");
}

TEST_F(Report, NotesAPortThatWaitsButNotOneThatIsBusy) {
  ASSERT_OK(net.simulation.SetLinkLoad("leaf0001", 3, {.percent = 50, .wait_percent = 20}));
  ASSERT_OK(net.simulation.SetLinkLoad("leaf0002", 3, {.percent = 90, .wait_percent = 1}));
  EXPECT_EQ(Lines(),
            "congestion: leaf0001 port 3 (to spine0000 port 2) waits about 20% of the time\n");
}

TEST_F(Report, NotesFirmwareThatDiffersOnlyAgainstAClearMajority) {
  int odd_count = 1;
  int answered = 0;
  net.tap = [&](Packet& mad) {
    if (mad.Get(Header::kClass) != kMellanoxClass || !IsReply(mad)) return true;
    const ByteSpan data = ByteSpan(mad.bytes).subspan(sizeof(uint64_t) * 3);
    // The switches have the lowest GUIDs, and are asked first.
    const bool is_odd = ++answered > 14 - odd_count;
    std::ranges::copy(GeneralInfo().Set(GeneralInfo::kExtendedMajor, is_odd ? 27 : 28).bytes,
                      data.begin());
    return true;
  };
  EXPECT_THAT(Lines(), testing::MatchesRegex("mixed_firmware: node0000. mlx5_0 runs 27.0.0\n"));
  std::tie(odd_count, answered) = std::pair(4, 0);
  EXPECT_EQ(Lines(), "");
}

TEST_F(Report, NotesALocalPortThatIsShutOut) {
  for (const char* node : {"node00000", "node00003"})
    Alter<PKeyTable>(node, 0, [](PKeyTable& table) { table.Put(0, 0x7FFF); });
  EXPECT_EQ(Lines(),
            "shut_out: node00000 mlx5_0 has the P_Keys 0x7fff; a limited member can talk "
            "only to full members\n");
  EXPECT_TRUE(Contains(last.result.notes.at(0).text, "from 1 of the 7 other"));
}

TEST_F(Report, PartitionsHideNoNameAndHostsThatTheyKeepApartAreNoted) {
  for (const char* node : {"node00003", "node00005"})
    Alter<PKeyTable>(node, 0, [](PKeyTable& table) { table.Put(0, 0x7FFF); });
  EXPECT_EQ(Lines("node0000[2-3]"), "");
  EXPECT_EQ(
      Lines("node0000[2-5]"),
      "shut_out: node00003 and node00005 share no partition in which either is a full member\n");
  const Port limited = Must(net.fabric.OpenPort({}, "node00003"));
  EXPECT_EQ(Must(ListNodes(limited)).nodes.size(), 14U);
}

TEST_F(Report, WithHostsItSeesTheirLinksAndNoOthers) {
  ASSERT_OK(net.simulation.SetLinkWidth("node00004", 1, LinkWidth::k1x));
  for (const PortNumber port : {3, 4})
    ASSERT_OK(net.simulation.SetLinkWidth("leaf0003", port, LinkWidth::k1x));
  net.Settle();
  const auto slow = [&](const char* hosts) {
    Lines(hosts);
    return std::ranges::count(last.result.findings, Finding::Kind::kLinkRate, &Finding::kind);
  };
  EXPECT_EQ(slow(""), 3);
  EXPECT_EQ(slow("node0000[0-3]"), 0);
  EXPECT_EQ(last.map.nodes.size(), 8U);
  EXPECT_TRUE(Omits("the rest of the subnet") && Omits("credit loops"));
  EXPECT_EQ(slow("node00004"), 1);
  EXPECT_EQ(slow("node0000[6-7]"), 0);
  EXPECT_GE(slow("node00002,node00007"), 1);
  EXPECT_ERROR(CheckSubnet(net.port, {.hosts = "node00008"}), kNotFound, "did you mean");
}

TEST_F(Report, WithHostsItStillFindsASharedLidAndNoManager) {
  ASSERT_OK(net.simulation.SetLid("node00001", map.port({NodeCalled(map, "node00007"), 1}).lid));
  EXPECT_TRUE(Contains(Lines("node00004,node00007"), "duplicate_lid"));
  ASSERT_OK(net.simulation.StopManager());
  EXPECT_EQ(Lines("node00004"), "manager\n");
}

class ReportOnWideLeaves : public Report {
 protected:
  ReportOnWideLeaves() : Report("sim:fat-tree:12:2") {}
};

TEST_F(ReportOnWideLeaves, WithHostsALinkIsStillComparedWithItsNeighbors) {
  EXPECT_EQ(Lines("node00020"), "");
  const NodeIndex leaf = last.map.port({NodeCalled(last.map, "node00020"), 1}).peer.node;
  EXPECT_EQ(std::ranges::count_if(last.map.nodes[leaf].ports,
                                  [](const SubnetPort& port) { return bool{port.peer}; }),
            12);
  EXPECT_LT(last.map.nodes.size(), map.nodes.size() / 4);
}

TEST_F(Report, WithHostsItFindsAHoleBetweenThem) {
  const Lid lid = map.port({NodeCalled(map, "node00007"), 1}).lid;
  Forward("leaf0001", Raw(lid), 0xFF);
  EXPECT_EQ(Lines("node00002,node00007"), "forwarding_hole @ leaf0001 0\n");
  EXPECT_EQ(Lines("node00004,node00007"), "");
  Forward("leaf0003", Raw(lid), 0xFF);
  EXPECT_THAT(Lines("node00004,node00007"), testing::StartsWith("forwarding_hole @ leaf0003 0\n"));
}

class Multicast : public Report {
 protected:
  Multicast() {
    for (const char* host : {"node00000", "node00002", "node00003", "node00006"}) {
      const Port& port = ports.emplace_back(Must(Port::Open(Must(net.fabric.OpenAl(host)))));
      const SaClient& sa = clients.emplace_back(Must(port.OpenSaClient()));
      memberships.push_back(Must(sa.Join(SaQuery<McMemberRecord>().Where(
          McMemberRecord::kMgid, Gid{0xFF12'401B'FFFF'0000, Guid{0xFFFF'FFFF}}))));
    }
    net.Settle();
  }

  void Mask(std::string_view node, uint16_t set, uint16_t cleared) {
    Alter<MulticastForwardingTable>(node, 0, [&](auto& table) {
      table.Put(0, static_cast<uint16_t>((table.At(0) | set) & ~cleared));
    });
  }

  std::deque<Port> ports;
  std::deque<SaClient> clients;
  std::vector<Membership> memberships;
};

TEST_F(Multicast, AMemberThatItsSwitchLeavesOutIsFoundWithTheKey) {
  EXPECT_EQ(Lines("", 1), "");
  Mask("leaf0001", 0, 1 << 2);
  EXPECT_EQ(Lines("", 1), "multicast_hole @ node00003 mlx5_0 1\n");
  EXPECT_FALSE(Omits("multicast members"));
}

TEST_F(Multicast, ABranchThatIsCutOffIsFoundWithoutTheKey) {
  Mask("leaf0003", 0, 1 << 3 | 1 << 4);
  EXPECT_EQ(Lines(), "multicast_hole @ node00006 mlx5_0 1\n");
}

TEST_F(Multicast, ATreeThroughBothSpinesLoops) {
  for (const char* leaf : {"leaf0000", "leaf0001"}) Mask(leaf, 1 << 3 | 1 << 4, 0);
  for (const char* spine : {"spine0000", "spine0001"}) Mask(spine, 1 << 1 | 1 << 2, 0);
  EXPECT_THAT(Lines(), testing::MatchesRegex("multicast_loop @ [a-z0-9]+ [1-4]\n"));
}

TEST_F(Report, PathsThatTurnAtLeavesMakeACreditLoopUnlessTheirVlsDiffer) {
  const auto lid_of = [&](const char* host) {
    return Raw(map.port({NodeCalled(map, host), 1}).lid);
  };
  const auto route = [&](const char* host,
                         std::initializer_list<std::pair<const char*, PortNumber>> hops) {
    for (const auto& [node, port] : hops) Forward(node, lid_of(host), port);
  };
  route("node00006", {{"leaf0001", 3}, {"spine0000", 3}, {"leaf0002", 4}, {"spine0001", 4}});
  EXPECT_EQ(Lines(), "");
  route("node00000", {{"leaf0002", 4}, {"spine0001", 2}, {"leaf0001", 3}, {"spine0000", 1}});
  EXPECT_EQ(Lines(), "credit_loop @ leaf0001 3 @ spine0000 3 @ leaf0002 4 @ spine0001 2\n");
  Alter<SlToVlTable>("leaf0001", 4 << 8 | 3, [](SlToVlTable& table) { table.Put(0, 1); });
  EXPECT_EQ(Lines(), "");
  ASSERT_OK(net.simulation.StopManager());
  EXPECT_TRUE(Contains(Lines(), "possible_credit_loop: leaf0001 port 3 (to spine0000 port 2)"));
}

TEST_F(Report, PathCountsAgreeWithWalkingEachPair) {
  const auto [found, counts] = Must(CountPaths(net.port, "node0000[0-2,5]"));
  std::map<PortRef, uint64_t> expected;
  for (const PortRef from : counts.ports) {
    for (const PortRef to : counts.ports) {
      for (PortRef out = from; from != to;) {
        ++expected[out];
        const NodeIndex next = found.port(out).peer.node;
        if (next == to.node) break;
        out = {next, Must(smp.Get<LinearForwardingTable>(To(found.nodes[next].description), 0))
                         .At(Raw(found.port(to).lid))};
      }
    }
  }
  std::map<PortRef, uint64_t> counted;
  for (const PathCounts::Link& link : counts.links) counted[link.from] = link.path_count;
  EXPECT_EQ(counted, expected);
  EXPECT_EQ(counts.path_count, 12U);
  EXPECT_TRUE(std::ranges::is_sorted(counts.links, std::greater(), &PathCounts::Link::path_count));
  ASSERT_EQ(counts.tiers.size(), 4U);
  EXPECT_EQ(counts.tiers[1].link_count, 6U);
  EXPECT_DOUBLE_EQ(counts.tiers[1].paths_mean, 10.0 / 6);

  Forward("leaf0000", Raw(found.port(counts.ports[3]).lid), 0xFF);
  EXPECT_EQ(Must(CountPaths(net.port, "node0000[0-2,5]")).result.broken_path_count, 2U);
  EXPECT_ERROR(CountPaths(net.port, "leaf0000"), kInvalidArgument, "is a switch");
}

}  // namespace
}  // namespace madrigal::testing_support
