// No envelope, and no compression, changes what is found in a log.

#include <random>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "madrigal/al/base/text.h"
#include "madrigal/test/replay/reports.h"
#include "madrigal/test/samples/samples.h"
#include "madrigal/tools/replay/readers/any_log.h"

namespace madrigal::testing_support {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// "{}" is the line, and "{json}" the line as a JSON string.
constexpr std::string_view kEnvelopes[] = {
    "Feb  3 08:14:02 cn1 app[991]: {}",
    "Feb  3 08:14:02 cn1 app: {}",
    "Feb 03 08:14:02.123456 cn1.example.org kernel: {}",
    "2026-02-03T08:14:02.123456+01:00 cn1 app[991]: {}",
    "2026-02-03T08:14:02-0500 cn1 app: {}",
    "<13>1 2026-02-03T08:14:02.5Z cn1 app 991 - - {}",
    "Tue 2026-02-03 08:14:02 CET cn1 app[991]: {}",
    "1770106442.123456 cn1 app[991]: {}",
    "f\u00e9vr. 03 08:14:02 cn1 app[991]: {}",
    "     Feb 03 08:14:02 cn1 app[991]: {}",
    R"({"__REALTIME_TIMESTAMP":"1770106442123456","_HOSTNAME":"cn1","MESSAGE":{json}})",
    "[  548.063411] {}",
    "[  548.063411][ T1234] {}",
    "[Tue Feb  3 08:14:02 2026] {}",
    "[Di Feb  3 08:14:02 2026] {}",
    "[Feb 3 08:14] {}",
    "[  +0.000012] {}",
    "2026-02-03T08:14:02,123456+00:00 {}",
    "<4>[  548.063411] {}",
    "kern  :warn  : [  548.063411] {}",
    "Feb  3 08:14:02 cn1 kernel: [  548.063411] {}",
    "> {}",
    "> > {}",
    ">>{}",
    "    {}",
    "\t{}",
    "/var/log/messages-20260203:{}",
    "[1,12]<stdout>:{}",
    "[1,12]<stderr>: {}",
    "Tue Feb  3 08:14:02 2026[1,12]<stderr>:{}",
    " 12: {}",
    "[12] {}",
    "[rank12]: {}",
    "[default0]:{}",
    "(Worker pid=333, ip=192.0.2.7) {}",
    "cn1: {}",
    "2026-02-03T08:14:02.123456789Z stderr F {}",
    "[pod/train-0/worker] 2026-02-03T08:14:02.123456789Z {}",
    "train-1  | {}",
    "Epoch 1:  10%|#   | 1/10 [00:01<00:09,  1.0s/it]{}",
    R"({"log":{json},"stream":"stderr","time":"2026-02-03T08:14:02.123456789Z"})",
};

std::string Wrapped(std::string_view text, std::string_view envelope) {
  const bool is_json = envelope.find("{json}") != std::string_view::npos;
  const std::string_view hole = is_json ? "{json}" : "{}";
  std::string wrapped;
  for (const std::string_view line : internal::Split(text.substr(0, text.rfind('\n')), '\n')) {
    wrapped.append(envelope).replace(
        wrapped.size() - envelope.size() + envelope.find(hole), hole.size(),
        is_json ? json(std::string(line) + "\n").dump() : std::string(line));
    wrapped += '\n';
  }
  return wrapped;
}

std::vector<std::string> TextSamplePaths() {
  std::vector<std::string> paths;
  for (const std::string_view format : replay::FormatNames()) {
    if (format != "madrigal" && format != "pcap")
      std::ranges::copy(SamplesOf(format), std::back_inserter(paths));
  }
  const std::optional<std::string> inputs = CorpusPath("cases/inputs");
  if (!inputs) return paths;
  for (const auto& entry : std::filesystem::directory_iterator(*inputs)) {
    if (entry.path().extension() == ".log" || entry.path().stem() == "opensm-quoted")
      paths.push_back(entry.path());
  }
  return paths;
}

void ExpectSameFindings(const json& wrapped, const json& bare) {
  EXPECT_EQ(Headlines(wrapped), Headlines(bare));
  for (const char* key : {"format", "records", "mads", "connections", "objects"})
    EXPECT_EQ(wrapped.value(key, json()), bare.value(key, json())) << key;
}

TEST(Envelopes, EachSampleGivesTheSameFindingsInEach) {
  for (const std::string& path : TextSamplePaths()) {
    const json bare = ReportOf({path});
    ASSERT_FALSE(Headlines(bare).empty()) << path;
    for (const std::string_view envelope : kEnvelopes) {
      SCOPED_TRACE(fmt::format("{} in {}", path, envelope));
      ExpectSameFindings(ReportOfText(Wrapped(ReadWholeFile(path), envelope)), bare);
    }
  }
}

TEST(Envelopes, MayBeNested) {
  for (const std::string& path : TextSamplePaths()) {
    // Seeded by the sample, so that its envelopes do not depend on which other samples there are.
    const std::string name = std::filesystem::path(path).filename();
    std::seed_seq seed(name.begin(), name.end());
    std::mt19937 random(seed);
    const json bare = ReportOf({path});
    for (int count = 0; count < 8; ++count) {
      const std::string_view inner = kEnvelopes[random() % std::size(kEnvelopes)];
      const std::string_view outer = kEnvelopes[random() % std::size(kEnvelopes)];
      // grep and journalctl write for people, and no program wraps their output.
      if (inner.starts_with("/var") || inner.starts_with("f\u00e9vr")) continue;
      SCOPED_TRACE(fmt::format("{} in {} in {}", path, inner, outer));
      ExpectSameFindings(ReportOfText(Wrapped(Wrapped(ReadWholeFile(path), inner), outer)), bare);
    }
  }
}

TEST(Envelopes, NoReaderLooksInsideAJsonStringThatFollowsAPrefix) {
  for (const std::string& path : TextSamplePaths()) {
    SCOPED_TRACE(path);
    const std::string in_json = Wrapped(ReadWholeFile(path), R"({"log":{json}})");
    for (const char* outer : {"[rank12]: {}", "Feb  3 08:14:02 cn1 app: {}#012"})
      ExpectSameFindings(ReportOfText(Wrapped(in_json, outer)), ReportOf({path}));
  }
}

TEST(Envelopes, AMessageMayHoldSeveralLinesAndALineSeveralRecords) {
  const std::string path = SamplePath("libvma/bad-accounting.log");  // Line 1 has two records.
  const std::string text = ReadWholeFile(path);
  const json bare = ReportOf({path});
  const std::string in_json = json{{"log", text}}.dump() + "\n";
  for (const std::string_view outer : kEnvelopes) {
    SCOPED_TRACE(outer);
    ExpectSameFindings(ReportOfText(Wrapped(in_json, outer)), bare);
  }
  const std::string in_syslog = absl::StrReplaceAll(text, {{"\n", "#012"}});
  ExpectSameFindings(ReportOfText("Feb  3 08:14:02 cn1 app[991]: " + in_syslog + "\n"), bare);
}

TEST(Envelopes, JsonMayHoldColoursAndCarriageReturnsAndTheJournalWritesThemAsBytes) {
  const std::string path = SamplePath("nccl/retries.log");
  const std::string text = "working\r" + Wrapped(ReadWholeFile(path), "\x1B[36m{}\x1B[0m\r");
  const json journals{{"__REALTIME_TIMESTAMP", "1770106442123456"},
                      {"MESSAGE", std::vector<uint8_t>(text.begin(), text.end())}};
  for (const json& line : {json{{"log", text}}, journals})
    ExpectSameFindings(ReportOfText(line.dump()), ReportOf({path}));
}

TEST(Envelopes, GiveTheHostAndTheTime) {
  const auto place_of = [](std::string_view envelope) {
    const json report = ReportOfText(Wrapped("ib0: post_send failed\n", envelope));
    return report["facts"].value("hosts", "") + " " +
           report["findings"][0]["evidence"][0]["time"].dump();
  };
  EXPECT_EQ(place_of("Feb  3 08:14:02 cn1 kernel: [  548.063411] {}"), R"(cn1 "08:14:02")");
  EXPECT_EQ(place_of("2026-02-03T08:14:02.120+01:00 cn1 app: {}"), R"(cn1 "08:14:02.120")");
  EXPECT_EQ(place_of("cn2: [  548.063411] {}"), R"(cn2 "548.063411")");
  EXPECT_EQ(place_of("[rank3]:[2026-02-03 08:14:02] {}"), R"( "08:14:02")");
  EXPECT_EQ(place_of("job.out:Feb  3 08:14:02 cn1 app[1]: 10%|#| 1/10 [00:01<00:09]{}"),
            R"(cn1 "08:14:02")");
  EXPECT_EQ(place_of("> {}"), " null");
}

TEST(Envelopes, LinesThatAMailHasBrokenAreJoinedAgain) {
  for (const char* name : {"opensm/new-year", "lustre/syslog", "nccl/retries", "open-mpi/retries",
                           "infiniband-diags/timeouts"}) {
    const std::string path = SamplePath(fmt::format("{}.log", name));
    const std::string broken = OutputOf({"fold", "-s", "-w", "76", path});
    EXPECT_EQ(Headlines(ReportOfText(Wrapped(broken, "> {}"))), Headlines(ReportOf({path})))
        << name;
  }
}

TEST(Envelopes, ProseIsNotJoinedToALineThatNoMailHasBroken) {
  const std::string removal =
      "Feb 03 10:00:05 104150 [1A2B56C0] 0x02 -> f: Removed port with GUID:0x2c9 LID range [12, "
      "12] of node:cn05\n";
  std::string mail = removal + "Any idea why this happens?\n" + std::string(70, 'x') + "\n";
  mail.append(20, '\n');
  EXPECT_THAT(Headlines(ReportOfText(mail)),
              ElementsAre("error node_gone: cn05 (LID 12) left the subnet"));
}

TEST(Envelopes, SyslogsNewlinesAreNewlines) {
  EXPECT_THAT(
      Headlines(ReportOfText(
          "Feb  3 09:00:01 sm1 OpenSM[22]: f: ERR 5410: Send completed with error (IB_TIMEOUT) -- "
          "dropping#012#011#011#011Class 0x4, Method 0x1, Attr 0x12, TID 0x5, LID 9#012\n")),
      ElementsAre("error unanswered: 1 request got no response from LID 9: Get(PortCounters)"));
}

TEST(Compression, EachKindReadsAsThePlainFile) {
  for (const char* sample : {"lustre/syslog.log", "pcap/rmpp.pcap", "madrigal/no-route.trace"}) {
    for (const char* program : {"gzip", "zstd", "xz", "bzip2"}) {
      EXPECT_EQ(ReportOfText(OutputOf({program, "-cf", SamplePath(sample)})),
                ReportOf({SamplePath(sample)}))
          << program << " " << sample;
    }
  }
}

TEST(Compression, AFileThatBreaksOffKeepsItsStartAndSaysSo) {
  std::string text;
  for (int line = 0; line < 40'000; ++line)
    text += fmt::format("ib0: post_send failed, error {}\n", line * 7919);
  for (const char* program : {"gzip", "zstd"}) {
    const std::string packed = OutputOf({program, "-c", WriteTestFile("plain", text)});
    const std::string report =
        OutputOf(Madrigal("replay " + WriteTestFile("cut", packed.substr(0, packed.size() / 2))));
    EXPECT_TRUE(report.starts_with("The file cannot be unpacked past line ")) << report;
    EXPECT_THAT(report, HasSubstr("error: ib0: post_send failed"));
    const Finished run = RunToEnd(Madrigal("replay " + WriteTestFile("cut", packed.substr(0, 40))));
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("is compressed, and cannot be unpacked"));
  }
}

}  // namespace
}  // namespace madrigal::testing_support
