#include "madrigal/smi/subnet/names/near_names.h"

#include <numeric>

#include "madrigal/al/base/scanner.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {
namespace {

// Levenshtein's: the fewest characters to insert, delete or replace.
size_t EditDistance(std::string_view one, std::string_view other) {
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char character : one) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      const size_t replaced = diagonal + (character == other[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> NearNames(std::string_view name,
                                        const std::vector<std::string_view>& known) {
  constexpr size_t kShownMax = 3;
  constexpr size_t kComparedBytesMax = 64;
  const std::string wanted = Folded(name).substr(0, kComparedBytesMax);
  const size_t distance_max = std::min<size_t>(wanted.size() / 2, 4);
  std::vector<std::pair<size_t, std::string_view>> near;
  for (const std::string_view candidate : known) {
    const std::string folded = Folded(candidate).substr(0, kComparedBytesMax);
    const size_t distance = EditDistance(wanted, folded);
    if (distance <= distance_max || (wanted.size() > 2 && Has(folded, wanted)))
      near.emplace_back(distance, candidate);
  }
  std::ranges::sort(near);
  near.erase(std::ranges::unique(near).begin(), near.end());
  std::vector<std::string_view> names;
  for (const auto& [distance, candidate] : near) {
    if (names.size() < kShownMax && distance == near[0].first) names.push_back(candidate);
  }
  return names;
}

}  // namespace madrigal::internal
