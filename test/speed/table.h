// The benchmark's table, and its ways of measuring.
#pragma once

#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {

// One measurement, of which less is better.
using Probe = std::function<double()>;

// Each of these throws if the program fails.
Finished Succeeding(const CommandLine& command);
Probe WallTimeOf(const CommandLine& command);
Probe FigurePrintedBy(const CommandLine& command);
Probe Known(double figure);

struct Comparison {
  std::string work;
  Probe ours;
  std::string peer_name;
  Probe peer;
  // The least that the peer's figure divided by ours should be. 0 if the row only informs.
  double target = 0;
  enum class Unit : uint8_t { kTime, kRate, kByteRate, kBytes, kCount } unit = Unit::kTime;
  int runs = 5;
};

// In Markdown, a row at a time.
class Table {
 public:
  Table();

  // Runs the two in turn, so that a busy moment falls on both, and prints their medians.
  void Add(const Comparison& comparison);
  int misses() const { return misses_; }

 private:
  int misses_ = 0;
};

double MedianOf(const Probe& probe, int runs);

}  // namespace madrigal::testing_support
