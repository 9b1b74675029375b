// A cold fabric that OpenSM brings up through the kernel.
#pragma once

#include "madrigal/test/kernel/wire/programs.h"
#include "madrigal/test/kernel/wire/rig.h"

namespace madrigal::testing_support {

class KernelOpenSm {
 public:
  // `launch` runs opensm. `settings` are lines of its configuration file, and `partitions` is its
  // file of those. Returns once the subnet is up.
  explicit KernelOpenSm(const CommandLine& launch, const std::string& settings = "",
                        const std::string& partitions = "Default=0x7fff, ipoib : ALL=full;");

  std::string Log() const { return ReadWholeFile(folder_ + "/log"); }

 private:
  const std::string folder_ = NewFolder();
  Process process_;
};

// The device under test is wire0, on kHost. Another, wire1, is for the manager.
struct ColdRig : Rig {
  static constexpr const char* kHost = "node00001";
  static constexpr const char* kManagerHost = "node00007";

  ColdRig() : Rig("demo", Manager::kNone) {
    Plug("wire0", kHost);
    Plug("wire1", kManagerHost);
  }

  std::string GuidOf(const std::string& node) const { return ToString(PortOf(node).guid); }
  // Straight on the kernel.
  CommandLine OpenSmOnWire1() const { return Stock("opensm -g " + GuidOf(kManagerHost)); }
};

// A file of the device's first port in sysfs, without its line's end.
std::string ReadPortFile(const std::string& device, const std::string& name);

}  // namespace madrigal::testing_support
