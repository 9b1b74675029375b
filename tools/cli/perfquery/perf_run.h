// One run of perfquery, once its target and ports are known.
#pragma once

#include "madrigal/tools/cli/perfquery/perf_details.h"
#include "madrigal/tools/cli/stock/target.h"

namespace madrigal::cli {

struct PerfRun {
  const Invocation& invocation;
  const StockSession& session;
  const PerfClient& perf;
  const Target& target;
  const Address address;
  ClassPortInfo capabilities;
  std::vector<PortNumber> ports;
  bool summed = false;  // The ports are read one by one and shown as one.
  std::optional<uint64_t> reset_mask;
  Json& readings;

  const SendOptions& send() const { return session.smp_options.send; }
  bool Supports(uint16_t bits) const {
    return (capabilities.Get(ClassPortInfo::kCapabilityMask) & bits) != 0;
  }
  bool reads() const { return !invocation.arguments().Has("Reset_only"); }
  bool resets() const { return !reads() || invocation.arguments().Has("reset_after_read"); }
};

// PortCounters, or with -x PortCountersExtended.
absl::Status RunCounters(const PerfRun& run);
absl::Status RunDetail(const PerfRun& run, const PerfDetail& detail);

}  // namespace madrigal::cli
