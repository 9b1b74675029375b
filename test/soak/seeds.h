// The seeds that a soak runs, which MADRIGAL_SOAK_FIRST and MADRIGAL_SOAK_SEEDS can choose.
#pragma once

#include <iostream>

#include <absl/functional/function_ref.h>
#include <gtest/gtest.h>

namespace madrigal::testing_support {

inline void ForEachSeed(uint64_t usual_count, absl::FunctionRef<void(uint64_t seed)> run) {
  const auto from_environment = [](const char* name, uint64_t otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoull(value) : otherwise;
  };
  const uint64_t first = from_environment("MADRIGAL_SOAK_FIRST", 1);
  const uint64_t count = from_environment("MADRIGAL_SOAK_SEEDS", usual_count);
  for (uint64_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    // A crash leaves no failure message, so the seed is also the last thing on standard error.
    std::cerr << "\rseed " << seed << " ";
    SCOPED_TRACE(testing::Message() << "MADRIGAL_SOAK_FIRST=" << seed << " MADRIGAL_SOAK_SEEDS=1");
    run(seed);
  }
}

}  // namespace madrigal::testing_support
