// Writes what stands in one box of a picture.
#pragma once

#include "madrigal/smi/subnet/graph/blocks.h"
#include "madrigal/smi/subnet/graph/layout.h"
#include "madrigal/smi/subnet/graph/legend.h"

namespace madrigal::internal {

// What boxes tell of their switches.
struct Facts {
  const SubnetMap& map;
  const SubnetNames& names;
  Marks marks;
};

struct CableCounts {
  size_t up = 0;
  size_t within = 0;
};

// Names the block's switches in columns of at most `rows_max`. With 0 it names only the first, the
// last and a few that are marked.
Box BoxOf(const SwitchBlock& block, CableCounts cables, const Facts& facts, size_t rows_max);

}  // namespace madrigal::internal
