#include "madrigal/al/base/scanner.h"

#include <gtest/gtest.h>

namespace madrigal::internal {
namespace {

TEST(Scanner, FieldsAreTakenWithTheBlanksAroundThem) {
  Scanner scanner(" Switch\t36  \"S-1 a\" [7] # rest");
  EXPECT_EQ(scanner.Word(), "Switch");
  EXPECT_EQ(scanner.Number(), 36U);
  EXPECT_EQ(scanner.Enclosed('"', '"'), "S-1 a");
  EXPECT_EQ(scanner.Enclosed('[', ']'), "7");
  EXPECT_EQ(scanner.rest(), "# rest");
  EXPECT_TRUE(scanner.ok());
}

TEST(Scanner, ATryThatFindsNothingTakesNothingAndIsNoFailure) {
  Scanner scanner("(12 open");
  EXPECT_FALSE(scanner.Skip("(13"));
  EXPECT_FALSE(scanner.Skip("(12 open and more"));
  EXPECT_EQ(scanner.Number(), std::nullopt);
  EXPECT_EQ(scanner.Enclosed('(', ')'), std::nullopt);
  EXPECT_EQ(scanner.Enclosed('[', 'n'), std::nullopt);
  EXPECT_EQ(scanner.rest(), "(12 open");
  EXPECT_TRUE(scanner.ok());
}

TEST(Scanner, ExactStepsLeaveBlanksAlone) {
  Scanner scanner("conn[0xfF] (007) -> a->b()) end");
  EXPECT_EQ(scanner.Until("["), "conn");
  EXPECT_EQ(scanner.Hex(), 255U);
  EXPECT_EQ(scanner.Expect("]").rest(), " (007) -> a->b()) end");
  EXPECT_EQ(scanner.Blanks().Expect("(").Decimal(), 7U);
  EXPECT_EQ(scanner.digits(), 3U);
  EXPECT_EQ(scanner.After("->").Until("())"), " a->b");
  EXPECT_EQ(scanner.rest(), " end");
  EXPECT_TRUE(scanner.ok());
}

TEST(Scanner, AFailureOutlastsLaterSteps) {
  using Step = void (*)(Scanner&);
  for (const Step step : std::initializer_list<Step>{[](Scanner& scanner) { scanner.Expect("y"); },
                                                     [](Scanner& scanner) { scanner.After("z!"); },
                                                     [](Scanner& scanner) { scanner.Decimal(); },
                                                     [](Scanner& scanner) { scanner.Hex(); }}) {
    Scanner scanner("z 1");
    step(scanner);
    EXPECT_EQ(scanner.Word(), "z");
    EXPECT_FALSE(scanner.ok());
  }
  Scanner blank(" \t");
  EXPECT_EQ(blank.Word(), "");
  EXPECT_FALSE(blank.ok());
}

TEST(Scanner, NumbersThatDoNotFitAreRefused) {
  struct Case {
    std::string_view text;
    std::optional<uint64_t> field, decimal, hex;
  };
  for (const Case& each : std::initializer_list<Case>{
           {"=10,", 10, 10, 16},
           {"= 0x10", 16, 0, 16},
           {"=12ab", {}, 12, 0x12AB},
           {"=-1", {}, {}, {}},
           {"=", {}, {}, {}},
           {"=0xffffffffffffffff", UINT64_MAX, 0, UINT64_MAX},
           {"=0x10000000000000000", {}, 0, {}},
           {"=999999999999999999", 999'999'999'999'999'999, 999'999'999'999'999'999, {}},
           {"=99999999999999999999", {}, {}, {}}}) {
    EXPECT_EQ(Scanner(each.text).Expect("=").Number(), each.field) << each.text;
    EXPECT_EQ(DecimalAfter(each.text, "="), each.decimal) << each.text;
    EXPECT_EQ(HexAfter(each.text, "="), each.hex) << each.text;
  }
  EXPECT_EQ(Scanner("12ab").Number(16), 0x12ABU);
}

TEST(Scanner, AMarkThatIsMissingGivesNothing) {
  EXPECT_EQ(WordAfter("state: up now", ":"), "up");
  EXPECT_EQ(WordAfter("state up", ":"), "");
  EXPECT_EQ(DecimalAfter("12", "="), std::nullopt);
  EXPECT_EQ(WordAfter({}, ":"), "");
}

}  // namespace
}  // namespace madrigal::internal
