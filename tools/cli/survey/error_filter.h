// Which error counters ibqueryerrors reports: those above their thresholds that are not suppressed.
#pragma once

#include <map>

#include "madrigal/ca/counter_sweep.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

struct NamedCount {
  const CounterField* counter;
  CounterValue count;
};

class ErrorFilter {
 public:
  // From -s, -c and --threshold-file.
  static absl::StatusOr<ErrorFilter> Of(const Invocation& invocation);

  std::vector<NamedCount> ErrorsIn(const PortReading& reading) const;

  // For the summary, in the stock tool's words.
  const std::string& thresholds_text() const { return thresholds_text_; }
  const std::vector<std::string_view>& suppressed() const { return suppressed_; }

 private:
  absl::Status ReadThresholds(const Invocation& invocation, const std::string& path);

  std::map<std::string_view, uint64_t> thresholds_;  // By label, like the suppressed.
  std::string thresholds_text_ = "(null)";
  std::vector<std::string_view> suppressed_;
};

}  // namespace madrigal::cli
