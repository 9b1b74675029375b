#include <regex>
#include <thread>

#include "madrigal/al/base/text.h"
#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/al/trace/internal/line.h"
#include "madrigal/al/trace/internal/ring.h"

namespace madrigal::trace {
namespace {

void Traced(int number) {
  TRACE_CALL(kMad);
  TRACE_EVENT(kMad, "hello number={:#x} text={}", number, "a\n\x1b");
}

class Trace : public testing::Test {
 protected:
  Trace() {
    SetOutput([this](std::string_view lines) { text += lines; });
  }
  ~Trace() override {
    Select("").IgnoreError();
    SetOutput(nullptr);
  }

  size_t LineCount() {
    Flush();
    return static_cast<size_t>(std::ranges::count(text, '\n'));
  }

  std::string text;
};

TEST_F(Trace, PrintsEntryEventAndExitInTheWindowsStyle) {
  ASSERT_OK(Select("smi, mad"));
  Traced(255);
  Flush();
  const std::string start =
      R"(\d{8} \S+ \d+ \d+ \d+ \d+ \d\d\\\d\d\\\d{4}-\d\d:\d\d:\d\d:\d{3} \[MAD\] :Traced\(\))";
  EXPECT_TRUE(std::regex_match(text, std::regex(start + ":\\[\n" + start +
                                                R"( :hello number=0xff text=a\\x0a\\x1b)"
                                                "\n" +
                                                start + ":\\]\n")))
      << text;
}

TEST(ShortName, IsTheSameFromGccAndFromClang) {
  EXPECT_EQ(ShortName("void madrigal::internal::{anonymous}::Smi::Route(int)"), "Smi::Route");
  EXPECT_EQ(ShortName("void madrigal::internal::(anonymous namespace)::Smi::Route(int)"),
            "Smi::Route");
  EXPECT_EQ(ShortName("madrigal::Mad* madrigal::Pool::Take()"), "Pool::Take");
  EXPECT_EQ(ShortName("(anonymous namespace)::Mad *madrigal::Pool::Take()"), "Pool::Take");
}

TEST_F(Trace, FollowsTheSelectionWhileRunning) {
  Traced(1);
  EXPECT_EQ(LineCount(), 0U);
  ASSERT_OK(Select("all:event"));
  Traced(2);
  EXPECT_EQ(LineCount(), 1U);
  ASSERT_OK(Select("all,mad:off"));
  Traced(3);
  EXPECT_EQ(LineCount(), 1U);
}

TEST_F(Trace, APointThatIsOffEvaluatesNothing) {
  int evaluations = 0;
  TRACE_EVENT(kAl, "count={}", ++evaluations);
  EXPECT_EQ(evaluations, 0);
}

TEST_F(Trace, ABadSelectionListsTheChoices) {
  EXPECT_ERROR(Select("mad,nope"), kInvalidArgument, "'nope'; there are: al pnp mad smi ca");
  EXPECT_ERROR(Select("mad:loud"), kInvalidArgument, "level");
}

TEST_F(Trace, KeepsEveryRecordOfSeveralBusyThreads) {
  ASSERT_OK(Select("mad"));
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int thread = 0; thread < 3; ++thread) {
    threads.emplace_back([] {
      for (int number = 0; number < 12'000; ++number) Traced(number);
    });
  }
  threads.clear();
  EXPECT_EQ(LineCount(), 3U * 12'000 * 3);
}

TEST(TraceRing, CountsWhatDoesNotFitAndWrapsAround) {
  static constexpr Point kPoint{Component::kAl, Level::kEvent, "f()", ""};
  TraceRing ring(128, 0);
  for (uint64_t round = 0; round < 10; ++round) {
    for (int push = 0; push < 3; ++push) ring.Push({.point = &kPoint}, {round, "text"});
    std::vector<Record> records;
    ring.PopAll(records);
    ASSERT_EQ(records.size(), 2U);
    EXPECT_EQ(std::get<uint64_t>(records[1].values[0]), round);
    EXPECT_EQ(std::get<std::string>(records[1].values[1]), "text");
    EXPECT_EQ(ring.TakeDroppedCount(), 1U);
  }
}

}  // namespace
}  // namespace madrigal::trace
