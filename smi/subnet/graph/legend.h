// Turns a check's report into a picture's colours, and into the words that explain them.
#pragma once

#include <map>

#include "madrigal/smi/subnet/check.h"
#include "madrigal/smi/subnet/graph/label.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

struct Marking {
  Mark mark = Mark::kNone;
  std::string kind{};  // Of the first finding that gave the mark.
};

class Marks {
 public:
  Marks(const SubnetMap& map, const CheckReport& report);

  // Both ends of a cable have its mark, and a node has the worst of its ports'.
  Mark Of(PortRef ref) const;
  const Marking& Of(NodeIndex node) const { return nodes_[node]; }

 private:
  std::map<PortRef, Mark> ports_;
  std::vector<Marking> nodes_;
};

struct Legend {
  std::string table;
  double height = 0;
};

Legend LegendOf(const SubnetMap& map, const SubnetNames& names, const CheckReport& report);

}  // namespace madrigal::internal
