// libFuzzer's entry points. MADRIGAL_FUZZ_TARGET names the target; without it they are listed.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "madrigal/test/fuzz/targets.h"
#include "madrigal/test/support/process.h"

namespace {

madrigal::fuzz::Target chosen;

void WriteSeeds(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  int number = 0;
  for (const std::string& seed : chosen.seeds())
    std::ofstream(folder / ("seed-" + std::to_string(++number)), std::ios::binary) << seed;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* const name = std::getenv("MADRIGAL_FUZZ_TARGET");
  for (const madrigal::fuzz::Target& target : madrigal::fuzz::AllTargets()) {
    if (name == nullptr) std::cout << target.name << "\n";
    if (name != nullptr && target.name == name) chosen = target;
  }
  if (name != nullptr && !chosen.run) std::cerr << "there is no target " << name << "\n";
  if (!chosen.run) std::exit(name == nullptr ? 0 : 2);
  WriteSeeds(madrigal::testing_support::TestFolder() + "/corpus");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen.run({data, size});
  return 0;
}
