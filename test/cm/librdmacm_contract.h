// What librdmacm does, by its own calls. A test program runs it on the real library and the kernel,
// or on the replacement, with INSTANTIATE_TEST_SUITE_P(Name, LibrdmacmContract, ...).
#pragma once

#include <functional>

#include <gtest/gtest.h>

namespace madrigal::testing_support {

struct LibrdmacmSetting {
  std::string name;
  // Readies the host, and returns an IPv4 address of its adapter.
  std::function<std::string()> open;
};

inline void PrintTo(const LibrdmacmSetting& setting, std::ostream* out) { *out << setting.name; }

class LibrdmacmContract : public testing::TestWithParam<LibrdmacmSetting> {};

}  // namespace madrigal::testing_support
