// One fault that a check has found.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

struct Finding {
  enum class Severity : uint8_t { kError, kWarning };
  // Worst first.
  enum class Kind : uint8_t {
    kManager,
    kDuplicateGuid,
    kDuplicateLid,
    kNoAnswer,
    kForwardingLoop,
    kForwardingHole,
    kPortState,
    kLinkRate,
    kCounterRising,
    kMtu,
    kPartition,
    kSlowerThanNeighbors,
    kCounterSaturated,
  };

  Severity severity = Severity::kError;
  Kind kind = Kind::kManager;
  std::vector<PortRef> ports;  // Each stands for its cable too, if it has one.
  std::string text;            // What is wrong there.

  auto operator<=>(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

// As in reports and JSON: "error", "link_rate".
std::string_view NameOf(Finding::Severity severity);
std::string_view NameOf(Finding::Kind kind);

}  // namespace madrigal::internal
