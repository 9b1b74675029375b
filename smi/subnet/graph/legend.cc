#include "madrigal/smi/subnet/graph/legend.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

constexpr size_t kFaultLinesMax = 9;
constexpr size_t kNoteLinesMax = 6;
constexpr double kRowHeight = 20;
constexpr double kTitleHeight = 50;
constexpr size_t kLettersMax = 170;

struct Line {
  Mark mark = Mark::kNone;
  std::string kind;
  std::string text;
};

// Notes on hosts' names say nothing of the switches, and would often colour them all.
Mark MarkOf(const Finding& finding) {
  if (finding.severity != Finding::Severity::kNote) return Mark::kFault;
  const bool is_on_names =
      finding.kind == Finding::Kind::kUnnamed || finding.kind == Finding::Kind::kSameName;
  return is_on_names ? Mark::kNone : Mark::kNote;
}

std::string PlaceOf(const SubnetMap& map, const SubnetNames& names, PortRef ref) {
  const auto name_of = [&](PortRef end) {
    const bool has_number = end.port != 0 && NeedsPortNumber(map, end);
    return names.NameOf(end.node) + (has_number ? fmt::format(" port {}", end.port) : "");
  };
  const PortRef peer = map.port(ref).peer;
  return name_of(ref) + (peer ? " to " + name_of(peer) : "");
}

Line LineOf(const SubnetMap& map, const SubnetNames& names, const Finding& finding) {
  Line line{MarkOf(finding), ToString(finding.kind), finding.text};
  if (line.mark == Mark::kNote) line.text += ": " + Join(finding.details, "; ");
  if (line.mark == Mark::kFault && !finding.ports.empty())
    line.text = PlaceOf(map, names, finding.ports[0]) + ": " + line.text;
  if (line.text.size() > kLettersMax) line.text = line.text.substr(0, kLettersMax) + "...";
  return line;
}

std::string RowOf(const Line& line) {
  return fmt::format(
      "\n    <tr><td align=\"left\" bgcolor=\"{}\">{}</td><td align=\"left\">{}</td></tr>",
      line.mark == Mark::kNone ? "#eceff1" : PaperOf(line.mark), Label(line.kind),
      Label(line.text));
}

// The kinds share the lines, so that a flood of one hides no other.
void AddRows(const SubnetMap& map, const SubnetNames& names, const std::vector<Finding>& findings,
             size_t lines_max, std::vector<std::string>& rows) {
  std::map<Finding::Kind, std::vector<const Finding*>> by_kind;
  for (const Finding& finding : findings) by_kind[finding.kind].push_back(&finding);
  for (const auto& [kind, alike] : by_kind) {
    const size_t share = std::max<size_t>(lines_max / by_kind.size(), 2);
    const size_t shown =
        findings.size() <= lines_max || alike.size() <= share ? alike.size() : share - 1;
    for (size_t at = 0; at < shown; ++at) rows.push_back(RowOf(LineOf(map, names, *alike[at])));
    if (shown < alike.size())
      rows.push_back(RowOf(
          {MarkOf(*alike[0]), ToString(kind),
           fmt::format("and {} more, which 'madrigal check --all' lists", alike.size() - shown)}));
  }
}

std::string TitleOf(const SubnetMap& map, const CheckReport& report) {
  const auto switches =
      static_cast<size_t>(std::ranges::count_if(map.nodes, &SubnetNode::is_switch));
  return fmt::format(
      "{}, {}, {}: {}{}", Counted(switches, "switch", "switches"),
      Counted(map.nodes.size() - switches, "other node", "other nodes"),
      Counted(CablesOf(map).size(), "cable", "cables"),
      report.findings.empty() ? "no fault" : Counted(report.findings.size(), "fault", "faults"),
      report.notes.empty() ? "" : ", " + Counted(report.notes.size(), "note", "notes"));
}

}  // namespace

Marks::Marks(const SubnetMap& map, const CheckReport& report) : nodes_(map.nodes.size()) {
  const auto add = [&](PortRef end, const Finding& finding) {
    if (!end) return;
    const Mark mark = MarkOf(finding);
    ports_[end] = std::max(ports_[end], mark);
    if (mark > nodes_[end.node].mark) nodes_[end.node] = {mark, ToString(finding.kind)};
  };
  for (const auto* list : {&report.findings, &report.notes}) {
    for (const Finding& finding : *list) {
      for (const PortRef ref : finding.ports) {
        add(ref, finding);
        add(map.port(ref).peer, finding);
      }
    }
  }
}

Mark Marks::Of(PortRef ref) const {
  const auto found = ports_.find(ref);
  return found != ports_.end() ? found->second : Mark::kNone;
}

Legend LegendOf(const SubnetMap& map, const SubnetNames& names, const CheckReport& report) {
  std::vector<std::string> rows;
  AddRows(map, names, report.findings, kFaultLinesMax, rows);
  AddRows(map, names, report.notes, kNoteLinesMax, rows);
  return {fmt::format(R"(<table border="0" cellspacing="2" cellpadding="2"><tr><td colspan="2">)"
                      R"(<font point-size="18">{}</font></td></tr>{}<tr><td></td></tr></table>)",
                      TitleOf(map, report), Join(rows, "")),
          kTitleHeight + kRowHeight * static_cast<double>(rows.size())};
}

}  // namespace madrigal::internal
