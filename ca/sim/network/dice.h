#pragma once

#include <cstdint>
#include <random>

namespace madrigal::internal {

// The standard distributions differ between libraries, and a seed should not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  uint64_t Below(uint64_t end) { return random_() % end; }
  bool Chance(double percent) {
    constexpr uint64_t kSteps = 100'000'000;
    return percent > 0 && static_cast<double>(Below(kSteps)) < percent * (kSteps / 100.0);
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace madrigal::internal
