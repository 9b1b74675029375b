// A capture that Wireshark's tools have merged from links of several types reads whole.

#include <nlohmann/json.hpp>

#include "madrigal/test/operation/shell.h"
#include "madrigal/test/samples/samples.h"

namespace madrigal::testing_support {
namespace {

class MergedCapture : public testing::Test {
 protected:
  MergedCapture() {
    OutputOf(Script("cp " + SamplePath("pcap/rmpp.pcap") +
                    " roce.pcap && madrigal saquery -N --trace sa.trace && "
                    "madrigal replay sa.trace --pcap erf.pcap && "
                    "editcap -F pcap -T usb-linux roce.pcap usb.pcap"));
  }

  static nlohmann::json Report(const std::string& script) {
    return nlohmann::json::parse(OutputOf(Script(script + " | madrigal replay --json -")));
  }
};

TEST_F(MergedCapture, HasTheFramesAndAnswersOfBothItsParts) {
  const nlohmann::json roce = Report("cat roce.pcap");
  const nlohmann::json erf = Report("cat erf.pcap");
  // One section with two interfaces, and two sections with one each.
  for (const char* script :
       {"mergecap -w - roce.pcap erf.pcap", "(mergecap -w - roce.pcap; mergecap -w - erf.pcap)"}) {
    const nlohmann::json both = Report(script);
    for (const char* path : {"/records", "/mads/sent", "/mads/matched"}) {
      const nlohmann::json::json_pointer key(path);
      EXPECT_GT(erf.at(key), 0) << path;
      EXPECT_EQ(both.at(key), roce.at(key).get<int>() + erf.at(key).get<int>()) << script << path;
    }
    EXPECT_EQ(both["damaged"], 0) << script;
  }
}

TEST_F(MergedCapture, CountsTheFramesOfAnUnknownLinkAsNotUnderstood) {
  const nlohmann::json report = Report("mergecap -w - roce.pcap usb.pcap");
  EXPECT_EQ(report["records"], 14);
  EXPECT_EQ(report["not_understood"], 14);
}

TEST_F(MergedCapture, IsRefusedIfItHasNoOtherFrames) {
  const Finished run = RunScript("mergecap -w - usb.pcap | madrigal replay -");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(Contains(run.err, "is a capture of link type 189"));
}

}  // namespace
}  // namespace madrigal::testing_support
