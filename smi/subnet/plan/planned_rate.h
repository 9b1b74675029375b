#pragma once

#include "madrigal/mad/wire/link.h"

namespace madrigal::internal {

// A rate as a plan gives it: "4xNDR", "NDR", "HDR100", "400G", "400 Gb/s", or 400000 in Mb/s.
struct PlannedRate {
  static std::optional<PlannedRate> Parse(std::string_view text);

  bool IsMetBy(LinkRate rate) const;

  double gbps = 0;
  std::optional<LinkRate> exact{};
};

}  // namespace madrigal::internal
