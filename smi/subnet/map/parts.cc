#include "madrigal/smi/subnet/parts.h"

#include <bit>

#include "madrigal/al/base/text.h"

namespace madrigal {

using namespace internal;

std::string DescribeParts(FabricParts parts) {
  constexpr std::string_view kNames[] = {"LIDs",
                                         "link rates",
                                         "port states",
                                         "supported rates",
                                         "port settings",
                                         "managers",
                                         "routes",
                                         "partitions",
                                         "VL tables",
                                         "counters",
                                         "firmware versions",
                                         "SA registrations"};
  static_assert(std::ssize(kNames) == std::popcount(FabricPart::kAll));
  std::vector<std::string> names;
  for (size_t bit = 0; bit < std::size(kNames); ++bit) {
    if ((parts >> bit & 1) != 0) names.emplace_back(kNames[bit]);
  }
  if (names.size() < 2) return Join(names, "");
  const std::string last = std::move(names.back());
  names.pop_back();
  return Join(names, ", ") + " and " + last;
}

}  // namespace madrigal
