#include "madrigal/smi/subnet/plan/header.h"

#include <algorithm>
#include <map>

#include <absl/strings/ascii.h>

#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

enum class Content : uint8_t { kNode, kPort, kRate };

struct Heading {
  Content content;
  std::optional<size_t> end{};  // As in "from" and "to port".
  std::string_view role{};      // Otherwise this may tell the end, as in "host" and "host port".
};

using Headings = std::map<std::string, Heading>;

// `noun` alone, and with each word for an end before it and after it.
void AddWithEnds(std::string_view noun, const Heading& heading, Headings& headings) {
  constexpr std::string_view kEnds[] = {
      "from source src start local a enda aend sidea aside 1",
      "to destination dest dst end target remote peer b z endb bend zend sideb bside zside 2"};
  if (noun != "name") headings.emplace(noun, heading);
  for (size_t end = 0; end < 2; ++end) {
    for (const std::string_view word : Words(kEnds[end])) {
      headings.emplace(std::string(word).append(noun), Heading{heading.content, end});
      headings.emplace(std::string(noun).append(word), Heading{heading.content, end});
      if (word.size() > 1) headings.emplace(word, Heading{Content::kNode, end});
    }
  }
}

// In lower case, with nothing but letters and digits.
Headings KnownHeadings() {
  constexpr std::pair<std::string_view, std::string_view> kRoles[] = {
      {"switch", "switch"}, {"leaf", "leaf"},   {"spine", "spine"}, {"core", "core"},
      {"host", "host"},     {"server", "host"}, {"node", "host"},   {"device", "device"}};
  Headings headings;
  for (const std::string_view word : Words("rate speed bandwidth linkrate linkspeed"))
    headings.emplace(word, Heading{Content::kRate});
  AddWithEnds("name", {Content::kNode}, headings);
  for (const std::string_view noun : Words("port portnumber portnum portno interface"))
    AddWithEnds(noun, {Content::kPort}, headings);
  for (const std::string_view noun : Words("adapter hca"))
    AddWithEnds(noun, {.content = Content::kPort, .role = "host"}, headings);
  for (const auto& [noun, role] : kRoles) {
    for (const char* suffix : {"", "name"})
      AddWithEnds(std::string(noun) + suffix, {.content = Content::kNode, .role = role}, headings);
    AddWithEnds(std::string(noun) + "port", {.content = Content::kPort, .role = role}, headings);
  }
  return headings;
}

std::optional<Heading> HeadingIn(std::string_view cell) {
  static const Headings headings = KnownHeadings();
  // "Speed (Gb/s)" has a unit, and NVIDIA's files begin with "#Fields:".
  std::string key = absl::AsciiStrToLower(std::string(SplitOnce(cell, '(').first));
  std::erase_if(key, [](char each) { return !absl::ascii_isalnum(static_cast<uint8_t>(each)); });
  if (key.starts_with("fields")) key.erase(0, 6);
  const auto found = headings.find(key);
  return found != headings.end() ? std::optional(found->second) : std::nullopt;
}

void Take(std::optional<size_t>& column, size_t place) { column = column.value_or(place); }

using Placed = std::vector<std::pair<size_t, Heading>>;

// Places the columns whose headings name no end. Returns false if an end has no node.
bool PlaceTheRest(const Placed& rest, PlanColumns& columns) {
  std::multimap<std::string_view, PlanColumns::End*> by_role;
  for (const auto& [place, heading] : rest) {
    PlanColumns::End& end = columns.ends[columns.ends[0].node ? 1 : 0];
    if (heading.content != Content::kNode || end.node) continue;
    end.node = place;
    by_role.emplace(heading.role, &end);
  }
  auto& [from, to] = columns.ends;
  if (!from.node || !to.node) return false;
  // Unless its role tells, a port belongs to the node before it.
  PlanColumns::End& left = from.node < to.node ? from : to;
  PlanColumns::End& right = from.node < to.node ? to : from;
  for (const bool has_role : {true, false}) {
    for (const auto& [place, heading] : rest) {
      if (heading.content != Content::kPort || (by_role.count(heading.role) == 1) != has_role)
        continue;
      PlanColumns::End& by_place = place > right.node ? right : left;
      Take((has_role ? *by_role.find(heading.role)->second : by_place).port, place);
    }
  }
  return true;
}

}  // namespace

std::optional<PlanColumns> ColumnsInHeader(const std::vector<std::string>& row) {
  PlanColumns columns;
  Placed rest;
  for (size_t place = 0; place < row.size(); ++place) {
    const std::optional<Heading> heading = HeadingIn(row[place]);
    if (!heading) continue;
    if (heading->content == Content::kRate) {
      Take(columns.rate, place);
    } else if (heading->end) {
      PlanColumns::End& end = columns.ends[*heading->end];
      Take(heading->content == Content::kNode ? end.node : end.port, place);
    } else {
      rest.emplace_back(place, *heading);
    }
  }
  if (!PlaceTheRest(rest, columns) || (!columns.ends[0].port && !columns.ends[1].port))
    return std::nullopt;
  return columns;
}

}  // namespace madrigal::internal
