// A short, repeatable run of each target that needs no libFuzzer, and the inputs that once broke
// one.

#include <random>

#include <gtest/gtest.h>

#include "madrigal/al/base/text.h"
#include "madrigal/test/fuzz/support.h"

namespace madrigal::fuzz {
namespace {

constexpr uint32_t kMutantCount = 150;

std::string Mutated(std::string bytes, std::mt19937& random) {
  for (size_t left = 1 + random() % 8; left > 0 && !bytes.empty(); --left) {
    const size_t at = random() % bytes.size();
    const size_t kind = random() % 8;
    if (kind == 0) bytes.erase(at, random() % 40);
    if (kind == 1) bytes.insert(at, bytes.substr(random() % bytes.size(), random() % 200));
    if (kind == 2) bytes[at] = "\0\xFF\x7F\x1B\"<9\n"[random() % 8];
    if (kind > 2) bytes[at] = static_cast<char>(random());
  }
  return bytes;
}

class Fuzz : public testing::TestWithParam<Target> {
 protected:
  static void Run(const std::string& input) {
    const std::vector<uint8_t> bytes(input.begin(), input.end());  // With no slack, for ASan.
    EXPECT_NO_THROW(GetParam().run(bytes)) << internal::Escaped(input);
  }
};

TEST_P(Fuzz, SeedsAndTheirMutantsBreakNoPromise) {
  const Seeds seeds = GetParam().seeds();
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : Both(seeds, FoundSeeds(GetParam().name))) Run(seed);
  std::mt19937 random(1);
  for (uint32_t count = 0; count < kMutantCount; ++count)
    Run(Mutated(seeds[count % seeds.size()], random));
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzz, testing::ValuesIn(AllTargets()),
                         [](const auto& each) { return each.param.name; });

}  // namespace

void PrintTo(const Target& target, std::ostream* stream) { *stream << target.name; }

}  // namespace madrigal::fuzz
