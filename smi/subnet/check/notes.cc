#include "madrigal/smi/subnet/check/notes.h"

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {

void SortByText(std::vector<Case>& cases) { std::ranges::sort(cases, IsBeforeByName, &Case::text); }

void AddNote(Finding::Kind kind, std::string text, std::vector<Case> cases, CheckReport& report) {
  if (cases.empty()) return;
  Finding& note = report.notes.emplace_back(
      Finding{.severity = Finding::Severity::kNote, .kind = kind, .text = std::move(text)});
  for (Case& each : cases) {
    note.ports.insert(note.ports.end(), each.ports.begin(), each.ports.end());
    note.details.push_back(std::move(each.text));
  }
}

std::string SomeOf(std::vector<std::string> names) {
  constexpr size_t kNamedMax = 8;
  std::ranges::sort(names, IsBeforeByName);
  if (names.size() <= kNamedMax) return Join(names, ", ");
  const size_t more = names.size() - kNamedMax;
  names.resize(kNamedMax);
  return fmt::format("{} and {} more", Join(names, ", "), more);
}

}  // namespace madrigal::internal
