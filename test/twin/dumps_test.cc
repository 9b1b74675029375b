// Other tools' dumps: what each holds beyond its cables, and what becomes of a damaged one.

#include <regex>

#include "madrigal/smi/subnet/formats/topology_file.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/test/operation/each_command.h"
#include "madrigal/test/samples/samples.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;

std::string Sample(const std::string& name) {
  return ReadWholeFile(SamplePath("topology/" + name));
}

std::string Edited(const std::string& name, const char* pattern, const char* replacement = "") {
  std::string text = std::regex_replace(Sample(name), std::regex(pattern), replacement);
  EXPECT_NE(text, Sample(name)) << pattern;
  return text;
}

// Both outputs.
std::string Shown(const std::string& command, const std::string& text) {
  const Finished run =
      RunScript("madrigal " + command + " --fabric sim:" + WriteTestFile("dump", text));
  return run.out + run.err;
}

TEST(DbCsv, GivesItsCountersPartitionsManagerAndFirmwareButNoKey) {
  const std::string text = Sample("ibdiagnet.db_csv");
  const std::string report = Shown("check", text);
  EXPECT_TRUE(Contains(report, "counter_saturated"));
  EXPECT_TRUE(Contains(report, "3 nodes, 2 cables: 0 errors, 2 warnings"));
  EXPECT_TRUE(Contains(report, "the only host in partition 0x0042"));
  EXPECT_TRUE(Contains(Shown("smpquery pkeys 5", text), "0: 0x7fff 0x8042 0x0000"));
  EXPECT_TRUE(Contains(Shown("saquery SMIR", text), "Priority..............12"));
  EXPECT_TRUE(Contains(Shown("ibstat", text), "16.35.1012"));
  EXPECT_FALSE(Contains(Shown("smpquery -K portinfo 1", text), "5ec2e7"));
}

TEST(DbCsv, WhatARowOrACellLacksIsNotTakenForHealthy) {
  const auto check_without = [](const char* pattern, const char* replacement = "") {
    return Shown("check", Edited("ibdiagnet.db_csv", pattern, replacement));
  };
  EXPECT_TRUE(Contains(check_without(".*21,1,0x0+,0xfe80.*\n"), "PortInfo"));
  EXPECT_TRUE(Contains(check_without(".*,49152,.*\n"), "SwitchInfo"));
  EXPECT_TRUE(Contains(check_without(",65535,", ",N/A,"), "no_answer"));
  EXPECT_FALSE(Contains(
      Shown("smpquery pkeys 2", Edited("ibdiagnet.db_csv", ".*01,0,0,0,0x7fff,1\n")), "0xffff"));
}

TEST(Dumps, ADamagedOneIsRefusedWithItsCause) {
  const std::string listing = Sample("iblinkinfo.txt");
  const std::pair<std::string, const char*> cases[] = {
      {Edited("ibdiagnet.db_csv", "END_PKEY"), "cut short in the table 'PKEY'"},
      {Edited("ibdiagnet.db_csv", "START_LINKS[^]*"), "has no table LINKS"},
      {Edited("ibdiagnet.db_csv", ",LID,", ",Other,"), "f:12: the table has no column LID"},
      {Edited("ibdiagnet.db_csv", "(.*21,1,0x0+,0xfe80.*\n)", "$1$1"),
       "a row for this port already"},
      {Edited("ibdiagnet.db_csv", ",65535,", ",65536,"), "does not fit its 16 bits"},
      {Edited("ibdiagnet.net_dump", "NLID", "Other"), "no column 'NLID'"},
      {listing + Edited("iblinkinfo.txt", "Active", "Init"), "listed twice"},
      {"Switch1 layout\nSTART_here\n", "iblinkinfo (with or without -l), ibdiagnet's .db_csv"}};
  for (const auto& [text, cause] : cases)
    EXPECT_TRUE(Contains(std::string(ParseSavedFabric("f", text).status().message()), cause));
}

TEST(Dumps, ALogThatAlsoHoldsOtherCommandsOutputIsReadForItsTopology) {
  for (const std::string& before : {Sample("iblinkinfo.txt"), std::string("START_TIME\n"),
                                    std::string("Switch01 [standalone: master] # show\n")}) {
    const Snapshot saved = Must(ParseSavedFabric("f", before + Sample("port-list.txt")));
    EXPECT_EQ(saved.topology.nodes().size(), 2U) << before;
    EXPECT_FALSE(Must(ParseSavedFabric("f", before + Sample("ibnetdiscover.txt"))).has_state());
  }
}

TEST(NetDump, OneSwitchsTableDoesNotMakeTheNextSwitchAnAdapter) {
  const Snapshot saved =
      Must(ParseSavedFabric("f", Edited("ibdiagnet.net_dump", "\n\"MF0;south[^]*")));
  EXPECT_EQ(saved.topology.nodes().size(), 2U);
  ASSERT_EQ(saved.topology.map().gaps.size(), 1U);
  EXPECT_EQ(saved.topology.map().gaps[0].port, (PortRef{0, 3}));
}

TEST(NetDump, AHostMayBeNamedLikeASwitch) {
  EXPECT_EQ(Must(ParseSavedFabric("f", Edited("ibdiagnet.net_dump", "gpu1", "Quantum01")))
                .topology.nodes()
                .size(),
            3U);
}

TEST(LinkInfo, GivesTheStatesAndWhatASlowLinkCouldBeEvenWhenQuotedInAMail) {
  for (const std::string& text :
       {Sample("iblinkinfo.txt"), Edited("iblinkinfo.txt", "(.+)", "> $1")}) {
    EXPECT_TRUE(Contains(Shown("check", text), "runs at 1xFDR, but both ends support 4xFDR"));
    EXPECT_TRUE(Contains(Shown("iblinkinfo", text), "Down/Disabled"));
  }
}

TEST(LinkInfo, APasteThatBeginsInTheMiddleOfANodeLosesOnlyThatNodesLines) {
  const Snapshot saved = Must(ParseSavedFabric("f", Edited("iblinkinfo.txt", "^CA: a mlx5_0:\n")));
  EXPECT_EQ(CablesOf(saved.topology.map()).size(), 2U);
  EXPECT_TRUE(Contains(saved.topology.warnings().at(0), "f:1: skipped a port"));
}

TEST(Dumps, ThoseOfTheCorpusGiveTheirNodesAndRates) {
  const std::optional<std::string> folder = CorpusPath("cases/inputs");
  if (!folder) GTEST_SKIP() << "needs the corpus";
  for (const auto& [name, lines, rate] : {std::tuple("tabs-lost.topo", 4U, "4x HDR"),
                                          {"subnet.lst", 2U, "4x EDR"},
                                          {"iblinkinfo.txt", 2U, "4x QDR"},
                                          {"fdr10-ports.txt", 2U, "4x FDR10"}}) {
    const std::string text = ReadWholeFile(*folder + "/" + name);
    EXPECT_EQ(CountOf(Shown("ibnetdiscover -p", text), std::string(rate) + " - "), lines) << name;
  }
}

TEST(MadeUpParts, EachCommandThatShowsOneSaysSoAndNoneDoesOnASnapshot) {
  // What each command's sample call shows that a plain topology lacks.
  const std::map<std::string, std::string> lacking{{"perfquery", "counters"},
                                                   {"ibqueryerrors", "counters"},
                                                   {"ibtracert", "routes"},
                                                   {"ibportstate", "port states"},
                                                   {"ibstat", "firmware"},
                                                   {"iblinkinfo", "port states"},
                                                   {"doctor", "managers"},
                                                   {"check", "partitions"},
                                                   {"snapshot", "VL tables"},
                                                   {"exec", "routes"},
                                                   {"ctl", ""},
                                                   {"smpquery", ""},
                                                   {"saquery", ""},
                                                   {"ibnetdiscover", ""},
                                                   {"routes", "routes"},
                                                   {"partitions", "partitions"},
                                                   {"cables", ""},
                                                   {"diff", ""},
                                                   {"graph", ""},
                                                   {"top", "counters"},
                                                   {"events", ""}};
  const std::vector<SampleCall> calls = CallsThatUseAFabric();
  OutputOf(Script("madrigal snapshot whole.snapshot"));
  const DaemonProcess plain("--fabric sim:saved.topo");
  const DaemonProcess whole("--fabric sim:whole.snapshot");
  for (const SampleCall& call : calls) {
    SCOPED_TRACE(call.name);
    const std::string warnings = RunToEnd(ScriptOn(plain, call.With())).err;
    EXPECT_EQ(bool{Contains(warnings, "these are made up")}, !lacking.at(call.name).empty());
    EXPECT_TRUE(Contains(warnings, lacking.at(call.name)));
    EXPECT_FALSE(Contains(RunToEnd(ScriptOn(whole, call.With())).err, "made up"));
  }
}

}  // namespace
}  // namespace madrigal::testing_support
