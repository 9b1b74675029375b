// The fuzz targets. Each takes any bytes, and throws if the code under test breaks a promise.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "madrigal/al/types.h"

namespace madrigal::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string name;
  std::function<void(ByteView input)> run;
  // Valid inputs to start from.
  std::function<Seeds()> seeds;
};

std::vector<Target> MadTargets();
Target SocketTarget();
Target BurstTarget();
Target CmTarget();
std::vector<Target> FileTargets();
std::vector<Target> LogTargets();

inline std::vector<Target> AllTargets() {
  std::vector<Target> all;
  for (const std::vector<Target>& some :
       {MadTargets(), {SocketTarget(), BurstTarget(), CmTarget()}, FileTargets(), LogTargets()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace madrigal::fuzz
