// What Cq, Mr, Srq and RcQp do on every provider. A test program names its providers with
// INSTANTIATE_TEST_SUITE_P(Name, RcContract, ...).
#pragma once

#include "madrigal/test/verbs/rc_end.h"

namespace madrigal::testing_support {

// Two ports of one Fabric whose loop has no thread of its own. An address may be left empty if it
// is the port's LID.
struct RcPorts {
  Port near;
  Port far;
  Address to_near{};
  Address to_far{};
  std::shared_ptr<void> server{};  // It is kept until the ports have been closed.
};

struct RcSetting {
  std::string name;
  std::function<RcPorts()> open;
  // It differs from adapters in some errors. Each test that asks this says how.
  bool is_soft_roce = false;
};

inline void PrintTo(const RcSetting& setting, std::ostream* out) { *out << setting.name; }

class RcContract : public testing::TestWithParam<RcSetting> {
 protected:
  static bool is_soft_roce() { return GetParam().is_soft_roce; }

  // Both ends get the same settings, but for the PSNs, which are swapped.
  void Connect(const RcEnd& on_near, const RcEnd& on_far, RcConnectOptions connection = {}) const {
    connection.peer = ports.to_far;
    EXPECT_OK(on_near.ConnectTo(on_far, connection));
    connection.peer = ports.to_near;
    std::swap(connection.send_psn, connection.receive_psn);
    EXPECT_OK(on_far.ConnectTo(on_near, connection));
  }

  std::shared_ptr<void> server;
  RcPorts ports = [this] {
    RcPorts opened = GetParam().open();
    server = std::move(opened.server);
    return opened;
  }();
  RcEnd near{ports.near};
  RcEnd far{ports.far};
};

}  // namespace madrigal::testing_support
