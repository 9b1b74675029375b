// A reader of the daemon's log who has stopped holds up neither its clients nor its end.

#include <csignal>

#include <nlohmann/json.hpp>

#include "madrigal/test/operation/shell.h"
#include "madrigal/test/operation/stalled_pipe.h"

namespace madrigal::testing_support {
namespace {

class BlockedLog : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(WaitFor([&] { return std::filesystem::exists(socket_); }));
  }

  std::string Ask(const std::string& arguments) const {
    return OutputOf(Script("madrigal --fabric daemon:" + socket_ + " " + arguments));
  }
  uint64_t LinesDropped() const {
    return nlohmann::json::parse(Ask("ctl status --json")).at("log_lines_dropped");
  }
  // Returns all that the log has had.
  std::string ReadUntil(std::string_view text) const {
    std::string lines;
    EXPECT_TRUE(WaitFor([&] { return (lines += log_.Read()).find(text) != std::string::npos; }));
    return lines;
  }

  const StalledPipe log_;
  const std::string socket_ = NewFolder() + "/socket";
  const std::string config_ = WriteTestFile("traps.toml", "[[subscription]]\ntrap = 'all'\n");
  Process daemon_{
      Script("exec madrigald --socket " + socket_ + " --config " + config_ + " 2>" + log_.path())};
};

TEST_F(BlockedLog, StallsNoClientAndLosesNothingIfTheReaderComesBack) {
  ASSERT_TRUE(WaitFor([&] { return Contains(Ask("ctl status"), "all traps: registered"); }));
  Ask("ctl link down node00007 1");
  daemon_.Signal(SIGHUP);
  EXPECT_TRUE(Contains(Ask("smpquery nodedesc 2"), "leaf0000"));
  const std::string lines = ReadUntil(" trap ");
  EXPECT_LT(lines.find("serving demo"), lines.find(" trap "));
  EXPECT_EQ(LinesDropped(), 0U);
}

TEST_F(BlockedLog, DropsWhatDoesNotFitAndSaysHowMuch) {
  Ask("ctl trace all:reference");
  ASSERT_TRUE(WaitFor([&] {
    Ask("ibqueryerrors");
    return LinesDropped() > 0;
  }));
  Ask("ctl trace off");
  const std::string dropped = std::to_string(LinesDropped());
  EXPECT_TRUE(Contains(Ask("ctl status"), "Log:      " + dropped + " lines dropped\n"));
  ReadUntil(" " + dropped + " lines were dropped here");
}

// A daemon that had to be cut short would leave its socket behind.
TEST_F(BlockedLog, DoesNotKeepTheDaemonFromStoppingInGoodOrder) {
  Ask("ctl trace all:event");
  Ask("smpquery nodedesc 2");
  EXPECT_EQ(daemon_.Stop(SIGTERM).status, 0);
  EXPECT_FALSE(std::filesystem::exists(socket_));
}

}  // namespace
}  // namespace madrigal::testing_support
