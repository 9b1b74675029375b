// What the checks share for writing notes.
#pragma once

#include "madrigal/smi/subnet/check.h"
#include "madrigal/smi/subnet/check/scope.h"
#include "madrigal/smi/subnet/names/port_names.h"

namespace madrigal::internal {

// What is being checked.
struct Subject {
  const SubnetMap& map;
  Scope scope;
  const PortNames names{map};
};

// One line of a note.
struct Case {
  std::vector<PortRef> ports;
  std::string text;
};

void SortByText(std::vector<Case>& cases);
// Adds nothing if there is no case.
void AddNote(Finding::Kind kind, std::string text, std::vector<Case> cases, CheckReport& report);

// The first few of `names`, and how many more there are.
std::string SomeOf(std::vector<std::string> names);

// The value that three fifths of `counts` have, with its count. Fewer are no clear majority.
template <typename Counts>
const Counts::value_type* MajorityIn(const Counts& counts) {
  size_t total = 0;
  for (const auto& [value, count] : counts) total += count;
  const auto most = std::ranges::find_if(
      counts, [&](const Counts::value_type& entry) { return entry.second * 5 >= total * 3; });
  return most != counts.end() ? &*most : nullptr;
}

}  // namespace madrigal::internal
