// What a connection manager does on the wire. The subject is the kernel's or ours, and its peers
// are ours and a test that makes its MADs by hand. So where both subjects pass, they agree.
#pragma once

#include "madrigal/ca/fabric.h"
#include "madrigal/test/cm/cm_driver.h"

namespace madrigal::testing_support {

inline constexpr char kSubjectNode[] = "node00003";

struct ManagerStage {
  std::shared_ptr<void> rig;  // It is kept until the rest has been closed.
  Fabric fabric;              // An embedded "demo".
  Port subject;               // Of kSubjectNode.
};

struct ManagerSetting {
  std::string name;
  std::function<ManagerStage()> open;
};

inline void PrintTo(const ManagerSetting& setting, std::ostream* out) { *out << setting.name; }

class ManagerContract : public testing::TestWithParam<ManagerSetting> {
 protected:
  const ManagerStage stage = GetParam().open();
  CmDriver subject{stage.subject};
  CmDriver ours{Must(stage.fabric.OpenPort({}, "node00006"))};
};

}  // namespace madrigal::testing_support
