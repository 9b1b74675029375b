// What sending, cancelling, destroying and windows do on every provider. A test program names its
// providers with INSTANTIATE_TEST_SUITE_P(Name, ProviderContract, ...).
#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <gtest/gtest.h>

#include "madrigal/ca/fabric.h"

namespace madrigal::testing_support {

// Two ports of one Fabric whose loop has no thread of its own.
struct PortPair {
  Port near;
  Port far;
  Address to_far;
};

struct ContractSetting {
  std::string name;
  // Runs a test on new ports, at least once.
  std::function<void(absl::FunctionRef<void(const PortPair&)> test)> run;
  bool on_datagram_qps = false;
};

inline void PrintTo(const ContractSetting& setting, std::ostream* out) { *out << setting.name; }

// Each setting once on QP1 and once on datagram QPs.
std::vector<ContractSetting> OnBothKindsOfQp(std::vector<ContractSetting> settings);

class ProviderContract : public testing::TestWithParam<ContractSetting> {};

}  // namespace madrigal::testing_support
