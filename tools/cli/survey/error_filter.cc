#include "madrigal/tools/cli/survey/error_filter.h"

#include <unistd.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_file.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr const char* kDefaultThresholds = "/etc/infiniband-diags/error_thresholds";

const std::vector<const CounterField*>& ReportedCounters() {
  static const std::vector<const CounterField*> counters = [] {
    std::vector<const CounterField*> all;
    all.reserve(kErrorCounters.size() + 1);
    for (const CounterField& counter : kErrorCounters) all.push_back(&counter);
    all.push_back(&PortCountersExtended::kTransmitWait);
    return all;
  }();
  return counters;
}

const CounterField* CounterCalled(std::string_view label) {
  const auto counter = std::ranges::find(ReportedCounters(), label, &CounterField::label);
  return counter != ReportedCounters().end() ? *counter : nullptr;
}

}  // namespace

absl::StatusOr<ErrorFilter> ErrorFilter::Of(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments();
  ErrorFilter filter;
  // In the order of the command line, which is the order that the stock tool lists them in.
  for (const auto& [option, value] : arguments.given()) {
    const std::string_view name = option.name;
    if (name == "suppress-common" && arguments.Has(name))
      filter.suppressed_.push_back(PortCountersExtended::kReceiveSwitchRelayErrors.label);
    if (name != "suppress" || !arguments.Has(name)) continue;
    for (const std::string_view label : Split(value, ',')) {
      const CounterField* counter = CounterCalled(label);
      if (counter != nullptr) {
        filter.suppressed_.push_back(counter->label);
      } else {
        invocation.Warn("no error counter is called " + Quoted(label));
      }
    }
  }
  const std::optional<std::string> path = arguments.Value("threshold-file");
  if (path || access(kDefaultThresholds, F_OK) == 0)
    RETURN_IF_ERROR(filter.ReadThresholds(invocation, path.value_or(kDefaultThresholds)));
  return filter;
}

absl::Status ErrorFilter::ReadThresholds(const Invocation& invocation, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, size_t{1} << 20));
  thresholds_text_ = "Thresholds: ";
  return ForEachLine(path, text, [&](std::string_view line, int number) -> absl::Status {
    if (line.starts_with('#') || IsPasteDebris(line)) return absl::OkStatus();
    const auto [label, value] = SplitOnce(SplitOnce(line, '#').first, '=');
    const std::optional<uint64_t> threshold =
        Trim(value) == "-1" ? UINT64_MAX : ParseCNumber(std::string(Trim(value)));
    if (!threshold)
      return Error(Code::kInvalidArgument, "expected COUNTER=NUMBER in {}", Quoted(line));
    if (const CounterField* counter = CounterCalled(Trim(label))) {
      thresholds_[counter->label] = *threshold;
      thresholds_text_ += fmt::format("[{} = {}]", counter->label, *threshold);
    } else {
      invocation.Warn(fmt::format("{}:{}: no error counter is called {}", Escaped(path), number,
                                  Quoted(Trim(label))));
    }
    return absl::OkStatus();
  });
}

std::vector<NamedCount> ErrorFilter::ErrorsIn(const PortReading& reading) const {
  std::vector<NamedCount> errors;
  for (const CounterField* counter : ReportedCounters()) {
    const std::optional<CounterValue> count = reading.Find(*counter);
    if (!count || count->value == 0 || std::ranges::count(suppressed_, counter->label) > 0)
      continue;
    const auto threshold = thresholds_.find(counter->label);
    if (threshold == thresholds_.end() || count->value > threshold->second)
      errors.push_back({counter, *count});
  }
  return errors;
}

}  // namespace madrigal::cli
