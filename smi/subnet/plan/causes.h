// Finds what several of a plan's rows that are not met have in common.
#pragma once

#include "madrigal/smi/subnet/plan/end_finder.h"

namespace madrigal::internal {

// A planned cable, with the ports that its ends mean.
struct FoundCable {
  std::array<FoundEnd, 2> ends;
  std::string rate;
  std::vector<uint32_t> rows;  // A plan may list a cable from each of its ends.
  bool is_in_place = false;
  bool is_unseen = false;
};

// A sentence for each node that is absent, replaced or wholly miswired.
std::vector<std::string> CommonCausesOf(const std::vector<FoundCable>& cables, const SubnetMap& map,
                                        const PortNames& names);

}  // namespace madrigal::internal
