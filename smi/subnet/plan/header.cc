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
  std::optional<size_t> end;  // Unless only the column's place tells.
};

// In lower case, with nothing but letters and digits.
std::map<std::string, Heading> KnownHeadings() {
  constexpr std::string_view kEnds[] = {"from source src start local a enda aend sidea aside 1",
                                        "to destination dest dst end target remote peer b z endb "
                                        "bend zend sideb bside zside 2"};
  constexpr std::pair<std::string_view, Content> kNouns[] = {
      {"device node name host switch devicename nodename hostname switchname", Content::kNode},
      {"port portnumber portnum portno interface adapter hca switchport hostport", Content::kPort}};
  std::map<std::string, Heading> headings;
  for (const std::string_view word : Words("rate speed linkrate linkspeed"))
    headings.emplace(word, Heading{Content::kRate});
  for (const auto& [nouns, content] : kNouns) {
    for (const std::string_view noun : Words(nouns)) {
      if (noun != "name") headings.emplace(noun, Heading{content});
      for (size_t end = 0; end < 2; ++end) {
        for (const std::string_view word : Words(kEnds[end])) {
          headings.emplace(std::string(word).append(noun), Heading{content, end});
          headings.emplace(std::string(noun).append(word), Heading{content, end});
          if (word.size() > 1) headings.emplace(word, Heading{Content::kNode, end});
        }
      }
    }
  }
  return headings;
}

std::optional<Heading> HeadingIn(std::string_view cell) {
  static const std::map<std::string, Heading> headings = KnownHeadings();
  // "Speed (Gb/s)" has a unit, and NVIDIA's files begin with "#Fields:".
  std::string key = absl::AsciiStrToLower(std::string(SplitOnce(cell, '(').first));
  std::erase_if(key, [](char each) { return !absl::ascii_isalnum(static_cast<uint8_t>(each)); });
  if (key.starts_with("fields")) key.erase(0, 6);
  const auto found = headings.find(key);
  return found != headings.end() ? std::optional(found->second) : std::nullopt;
}

void Take(std::optional<size_t>& column, size_t place) { column = column.value_or(place); }

}  // namespace

std::optional<PlanColumns> ColumnsInHeader(const std::vector<std::string>& row) {
  PlanColumns columns;
  std::vector<std::pair<size_t, Content>> endless;
  for (size_t place = 0; place < row.size(); ++place) {
    const std::optional<Heading> heading = HeadingIn(row[place]);
    if (!heading) continue;
    if (heading->content == Content::kRate) {
      Take(columns.rate, place);
    } else if (heading->end) {
      PlanColumns::End& end = columns.ends[*heading->end];
      Take(heading->content == Content::kNode ? end.node : end.port, place);
    } else {
      endless.emplace_back(place, heading->content);
    }
  }
  auto& [from, to] = columns.ends;
  for (const auto& [place, content] : endless) {
    if (content == Content::kNode) Take(from.node ? to.node : from.node, place);
  }
  if (!from.node || !to.node) return std::nullopt;
  // A plain "Port" belongs to the node before it.
  PlanColumns::End& left = *from.node < *to.node ? from : to;
  PlanColumns::End& right = *from.node < *to.node ? to : from;
  for (const auto& [place, content] : endless) {
    if (content == Content::kPort) Take(place > right.node ? right.port : left.port, place);
  }
  return from.port || to.port ? std::optional(columns) : std::nullopt;
}

}  // namespace madrigal::internal
