#include "madrigal/smi/subnet/plan/causes.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {
namespace {

// A node or host that the plan names.
struct Suspect {
  std::string name;
  bool is_absent = false;
  size_t planned_count = 0;
  std::set<size_t> unmet{};  // Its cables.
  // Where the far ends of those lead instead, as far as they are in the subnet.
  std::set<NodeIndex> stand_ins{};
  bool is_silent = false;
};

// A host that is absent with all its adapters is one suspect.
std::string AbsentName(const std::string& name, const PortNames& names) {
  const std::string host(SplitOnce(name, ' ').first);
  return names.nodes().NodesCalled(host).empty() ? host : name;
}

std::vector<Suspect> SuspectsIn(const std::vector<FoundCable>& cables, const SubnetMap& map,
                                const PortNames& names) {
  std::map<std::string, Suspect> by_name;
  for (size_t place = 0; place < cables.size(); ++place) {
    for (size_t side = 0; side < 2; ++side) {
      const FoundEnd& end = cables[place].ends[side];
      const bool is_absent = !end.absent_name.empty();
      if (!is_absent && !end.port()) continue;
      const std::string name =
          is_absent ? AbsentName(end.absent_name, names) : names.nodes().NameOf(end.port().node);
      Suspect& suspect = by_name.try_emplace(Folded(name), Suspect{name, is_absent}).first->second;
      ++suspect.planned_count;
      if (cables[place].is_in_place) continue;
      suspect.unmet.insert(place);
      suspect.is_silent = suspect.is_silent || cables[place].is_unseen;
      if (const PortRef far = cables[place].ends[1 - side].port())
        suspect.stand_ins.insert(map.port(far).peer.node);
    }
  }
  std::vector<Suspect> suspects;
  for (auto& [key, suspect] : by_name) {
    if (suspect.unmet.size() == suspect.planned_count && !suspect.stand_ins.empty())
      suspects.push_back(std::move(suspect));
  }
  return suspects;
}

// Nothing if the one row says as much.
std::optional<std::string> CauseAt(const Suspect& suspect, const PortNames& names) {
  const std::string cables = Counted(suspect.unmet.size(), "planned cable", "planned cables");
  const bool has_one_stand_in = suspect.stand_ins.size() == 1;
  const NodeIndex stand_in = *suspect.stand_ins.begin();
  const bool is_replaced = has_one_stand_in && stand_in != PortRef::kNoNode &&
                           names.nodes().NameOf(stand_in) != suspect.name;
  if (is_replaced && suspect.is_absent)
    return fmt::format("{} was replaced or renamed: {} is in its place ({})", Quoted(suspect.name),
                       names.Of(stand_in), cables);
  if (suspect.unmet.size() < 2) return std::nullopt;
  if (suspect.is_absent && suspect.is_silent)
    return fmt::format("{} does not answer ({})", Quoted(suspect.name), cables);
  if (is_replaced)
    return fmt::format("{} is in the place of {} ({})", names.Of(stand_in), Quoted(suspect.name),
                       cables);
  if (!suspect.is_absent)
    return fmt::format("no cable of {} is as planned ({})", Quoted(suspect.name), cables);
  return fmt::format("{} is {} ({})", Quoted(suspect.name),
                     has_one_stand_in ? "off or cut off" : "not there under that name", cables);
}

}  // namespace

std::vector<std::string> CommonCausesOf(const std::vector<FoundCable>& cables, const SubnetMap& map,
                                        const PortNames& names) {
  std::vector<Suspect> suspects = SuspectsIn(cables, map, names);
  std::ranges::stable_sort(suspects, std::greater(),
                           [](const Suspect& suspect) { return suspect.unmet.size(); });
  std::vector<std::string> causes;
  std::set<size_t> explained;
  for (const Suspect& suspect : suspects) {
    const auto is_explained = [&](size_t place) { return explained.contains(place); };
    if (std::ranges::all_of(suspect.unmet, is_explained)) continue;
    std::optional<std::string> cause = CauseAt(suspect, names);
    if (!cause) continue;
    causes.push_back(*std::move(cause));
    explained.insert(suspect.unmet.begin(), suspect.unmet.end());
  }
  return causes;
}

}  // namespace madrigal::internal
