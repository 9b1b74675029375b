// A command that changes the fabric guesses at no operand.

#include "madrigal/test/operation/shell.h"

namespace madrigal::testing_support {
namespace {

class MistypedOperand : public testing::Test {
 protected:
  MistypedOperand() { daemon_.Ctl("counter leaf0000 1 symbol_errors 4321"); }

  Finished Run(const std::string& arguments) const { return RunToEnd(daemon_.Ours(arguments)); }
  bool HasItsErrors() const { return Contains(Run("perfquery 2 1").out, "4321"); }

  const DaemonProcess daemon_{"--fabric demo"};
};

TEST_F(MistypedOperand, IsRefusedByACommandThatClearsOrSets) {
  const std::pair<std::string, std::string> cases[] = {
      {"perfquery -R 2nd-leaf 1", "2nd-leaf"},
      {"perfquery -r -a 2nd-leaf", "2nd-leaf"},
      {"perfquery -R 2 1st", "1st"},
      {"perfquery -R 2 1,3-4", "3-4"},
      {"perfquery -R 2 1-2-4", "1-2-4"},
      {"perfquery -R 2 1 0xffffz", "0xffffz"},
      {"perfquery -R 2 1 3 4", "4"},
      {"perfquery -R -G 0x0002c90200400000z 1", "0x0002c90200400000z"},
      {"ibqueryerrors -k -D 0,1st", "1st"},
      {"ibqueryerrors -K -D 0.1", "0.1"},
      {"ibqueryerrors -k -D 3,1", "3,1"},
      {"ibqueryerrors -k -G 2nd-leaf", "2nd-leaf"},
      {"ctl counter 2nd-leaf 1 symbol_errors 1", "2nd-leaf"},
      {"ctl link down leaf0000 1st", "1st"}};
  for (const auto& [arguments, operand] : cases) {
    const Finished run = Run(arguments);
    EXPECT_NE(run.status, 0) << arguments;
    EXPECT_EQ(run.out, "") << arguments;
    EXPECT_TRUE(Contains(run.err, "'" + operand + "'")) << arguments;
    ASSERT_TRUE(HasItsErrors()) << arguments;
  }
  EXPECT_EQ(Run("perfquery -R 0x2 1-2").status, 0);
  EXPECT_FALSE(HasItsErrors());
}

TEST_F(MistypedOperand, IsReadWithAWarningByACommandThatOnlyReads) {
  for (const char* arguments :
       {"perfquery 2nd-leaf 1", "perfquery 2 1st", "perfquery 2 1-2-4", "perfquery 2 1 3 4",
        "ibqueryerrors -D 0,1st", "ibqueryerrors -D 3,1"}) {
    const Finished run = Run(arguments);
    EXPECT_TRUE(Contains(run.out, "4321")) << arguments;
    EXPECT_TRUE(Contains(run.err, "warning: ")) << arguments;
  }
}

}  // namespace
}  // namespace madrigal::testing_support
