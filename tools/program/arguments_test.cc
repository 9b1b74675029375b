#include "madrigal/tools/program/arguments.h"

#include <gmock/gmock.h>

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::cli {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

absl::StatusOr<Arguments> ParseWords(std::vector<std::string> words, bool stop_at_operand = false) {
  const std::vector<Option> options{{"all", 'a'},
                                    {"allow", 'l'},
                                    {"count", 'n', "NUMBER"},
                                    {"number", 'n', "NUMBER"},
                                    {"wait", 0, "SECONDS"},
                                    {.name = "verbose", .letter = 'v', .does_nothing = true}};
  return Arguments::Parse(options, std::move(words), stop_at_operand);
}

TEST(Arguments, TakesEverySpellingOfTheStockTools) {
  for (const std::vector<std::string>& words :
       std::vector<std::vector<std::string>>{{"-a", "-n", "5", "x"},
                                             {"-an5", "x"},
                                             {"x", "--all", "--count=5"},
                                             {"--cou", "5", "x", "--all"},
                                             {"-n1", "-an5", "--", "x"}}) {
    const Arguments arguments = Must(ParseWords(words));
    EXPECT_TRUE(arguments.Has("all"));
    EXPECT_EQ(arguments.Value("count"), "5");
    EXPECT_FALSE(arguments.Has("number")) << "the first option with a letter has it";
    EXPECT_THAT(arguments.operands(), ElementsAre("x"));
  }
}

TEST(Arguments, LeavesTheOptionsOfAProgramThatItRunsAlone) {
  EXPECT_THAT(Must(ParseWords({"-a", "ls", "-z"}, /*stop_at_operand=*/true)).operands(),
              ElementsAre("ls", "-z"));
}

TEST(Arguments, AMistakeIsAUsageErrorThatQuotesTheOption) {
  const std::pair<const char*, const char*> cases[] = {{"-z", "'-z' is unknown"},
                                                       {"--al", "'--al' is unknown or ambiguous"},
                                                       {"-an", "'-n' needs a value"},
                                                       {"--wait", "'--wait' needs a value"}};
  for (const auto& [word, message] : cases) {
    const absl::Status error = ParseWords({word}).status();
    EXPECT_ERROR(error, kInvalidArgument, message);
    EXPECT_TRUE(IsUsageError(error)) << word;
  }
}

TEST(Arguments, ANumberIsReadAsCDoesAndMustBeInItsRange) {
  const auto read = [](const char* text) {
    return Must(ParseWords({"-n", text})).Number("count", 16, 1);
  };
  for (const char* text : {"16", "0x10", "020"}) EXPECT_EQ(Must(read(text)), 16U) << text;
  for (const char* text : {"0", "17", "", "x", "1x", "-1", "18446744073709551617"}) {
    EXPECT_ERROR(read(text), kInvalidArgument, "--count needs a number from 1 to 16");
    EXPECT_TRUE(IsUsageError(read(text).status())) << text;
  }
  EXPECT_EQ(Must(Must(ParseWords({})).Number("count", 16)), std::nullopt);
}

TEST(Arguments, SecondsMayHaveAFraction) {
  const auto read = [](const char* text) {
    return Must(ParseWords({"--wait", text})).Seconds("wait", 2s);
  };
  EXPECT_EQ(Must(read("0.25")), 250ms);
  EXPECT_EQ(Must(Must(ParseWords({})).Seconds("wait", 2s)), 2s);
  for (const char* text : {"0", "86401", "nan", "1s", ""})
    EXPECT_TRUE(IsUsageError(read(text).status())) << text;
}

TEST(Arguments, AnOptionIsUnreadUntilTheCommandAsksForItOrItWinsAChoice) {
  const Arguments arguments = Must(ParseWords({"-a", "-l", "-n1", "-v"}));
  EXPECT_THAT(arguments.Unread(), ElementsAre("all", "allow", "count"));
  EXPECT_EQ(arguments.LastOf({"allow", "all"}), "allow");
  EXPECT_OK(arguments.Number("count", 1));
  EXPECT_THAT(arguments.Unread(), ElementsAre("all"));
  EXPECT_TRUE(arguments.Has("all"));
  EXPECT_THAT(arguments.Unread(), IsEmpty());
}

}  // namespace
}  // namespace madrigal::cli
