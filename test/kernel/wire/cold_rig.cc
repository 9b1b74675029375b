#include "madrigal/test/kernel/wire/cold_rig.h"

#include <fstream>

namespace madrigal::testing_support {
namespace {

// It sweeps only after a trap, and waits long for each answer.
constexpr const char* kPatience = "sweep_interval 0\ntransaction_timeout 5000\n";

CommandLine InFolder(const std::string& folder, const CommandLine& launch,
                     const std::string& settings, const std::string& partitions) {
  std::ofstream(folder + "/conf") << kPatience << settings;
  std::ofstream(folder + "/partitions") << partitions << '\n';
  return CommandLine{"OSM_CACHE_DIR=" + folder, "OSM_TMP_DIR=" + folder} + launch +
         CommandLine{"-e", "-d2",
                     "-f", folder + "/log",
                     "-F", folder + "/conf",
                     "-P", folder + "/partitions"};
}

}  // namespace

KernelOpenSm::KernelOpenSm(const CommandLine& launch, const std::string& settings,
                           const std::string& partitions)
    : process_(InFolder(folder_, launch, settings, partitions)) {
  if (!WaitFor([&] { return CountOf(Log(), "SUBNET UP") > 0; }))
    throw std::runtime_error("OpenSM did not bring the subnet up:\n" + process_.ErrorsSoFar() +
                             Log());
}

std::string ReadPortFile(const std::string& device, const std::string& name) {
  const std::string text = ReadWholeFile("/sys/class/infiniband/" + device + "/ports/1/" + name);
  return text.substr(0, text.find('\n'));
}

}  // namespace madrigal::testing_support
