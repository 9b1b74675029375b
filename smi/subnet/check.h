// What a check of a subnet finds. CheckSubnet(), in ca/survey.h, checks a live one.
#pragma once

#include <string_view>

#include "madrigal/smi/subnet/names.h"

namespace madrigal {

struct Finding {
  // A note is suspect, but may be meant.
  enum class Severity : uint8_t { kError, kWarning, kNote };
  // Later releases may add kinds. Only the severity tells a note from a fault.
  enum class Kind : uint8_t {
    kManager,
    kDuplicateGuid,
    kDuplicateLid,
    kNoLid,
    kNoAnswer,
    kForwardingLoop,
    kForwardingHole,
    kCreditLoop,
    kMulticastLoop,
    kMulticastHole,
    kPortState,
    kLinkRate,
    kCounterRising,
    kMtu,
    kPartition,
    kSlowerThanNeighbors,
    kCounterSaturated,
    kPossibleCreditLoop,
    kShutOut,
    kWrongRail,
    kFewerUplinks,
    kFewerAdapters,
    kCountedErrors,
    kCongestion,
    kMixedFirmware,
    kSameName,
    kUnnamed,
  };

  Severity severity = Severity::kError;
  Kind kind = Kind::kManager;
  // Each stands for its cable too, if it has one. Port 0 stands for its whole switch.
  std::vector<PortRef> ports{};
  std::string text{};  // What is wrong there.
  // A note groups cases of one kind, and has a line for each. The text is safe for a terminal.
  std::vector<std::string> details{};

  auto operator<=>(const Finding&) const = default;
};

// As in reports and JSON: "error", "link_rate".
std::string ToString(Finding::Severity severity);
std::string ToString(Finding::Kind kind);

struct CheckReport {
  struct Omission {
    std::string check{};
    std::string reason{};
    std::vector<PortRef> ports{};  // If only these were left out.
  };

  std::vector<Finding> findings{};  // Worst first.
  std::vector<Finding> notes{};
  std::vector<Omission> not_checked{};
  // Of what was looked at.
  size_t node_count = 0;
  size_t cable_count = 0;
};

// Checks all that needs nothing but the map. With `hosts`, as for SubnetNames::FindNodes(), it
// looks only at those and at the links on the shortest paths between them.
absl::StatusOr<CheckReport> CheckSubnetMap(const SubnetMap& map, std::string_view hosts = {},
                                           const NameMap& names = {});

}  // namespace madrigal
