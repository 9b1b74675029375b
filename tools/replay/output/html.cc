#include <set>

#include <fmt/format.h>

#include "madrigal/tools/replay/output/exports.h"
#include "madrigal/tools/replay/output/markup.h"
#include "madrigal/tools/replay/output/page_style.h"
#include "madrigal/tools/replay/output/report.h"

namespace madrigal::replay {
namespace {

struct Section {
  std::string_view title;
  std::string body;
};

std::string Card(const std::string& content) {
  return R"(<div class="card">)" + content + "</div>\n";
}

std::string PlaceCells(const Moment& moment) {
  return fmt::format(R"(<td class="code faint">{}</td><td class="code faint">{}</td>)",
                     TimeOf(moment), ToString(moment.position));
}

std::string NoteOnFirst(size_t shown, uint64_t all, std::string_view more = "") {
  return shown < all ? fmt::format(R"(<p class="faint">Of {}, these are the first{}.</p>)",
                                   Grouped(all), more)
                     : "";
}

std::string DrawFindings(const Model& model) {
  std::string html = model.findings().empty() ? Card("No findings.") : "";
  for (const LogFinding& finding : model.findings()) {
    html += fmt::format(
        R"(<article class="card finding {0}"><h3><span class="tone">{0}</span> {1}</h3><table>)",
        ToString(finding.severity), Html(finding.summary));
    for (const Evidence& evidence : finding.evidence) {
      const std::string text =
          evidence.transaction != 0
              ? fmt::format(R"(<a href="#t{}">{}</a>)", evidence.transaction, Html(evidence.text))
              : Html(evidence.text);
      html +=
          fmt::format(R"(<tr>{}<td class="code">{}</td></tr>)", PlaceCells(evidence.moment), text);
    }
    html += "</table></article>\n";
  }
  return html;
}

std::string DrawSummary(const Model& model) {
  std::string html;
  for (const auto& [label, value] : Summarise(model))
    html += fmt::format("<dt>{}</dt><dd>{}</dd>", label, Html(value));
  return Card("<dl>" + html + "</dl>");
}

std::string DrawTransactions(const std::vector<LoggedTransaction>& transactions, uint64_t all) {
  std::string html =
      "<table><thead><tr><th>Sent<th>Where<th>TID<th>Request<th>Outcome<th>Took<th>Tries<th>Target "
      "and remarks</thead><tbody>\n";
  for (const LoggedTransaction& each : transactions) {
    const std::string size =
        each.response_bytes > 0 ? Some(each.response_bytes, "byte") + " by RMPP" : "";
    html += fmt::format(
        R"(<tr id="t{}">{}<td class="code">{:#x}</td><td>{}</td><td class="tone {}">{}</td><td>{}</td><td>{}</td>)"
        R"(<td>{} <span class="faint">{} {}</span></td></tr>)"
        "\n",
        each.number, PlaceCells(each.began), each.tid, Html(each.what), ToneOf(each),
        ToString(each.outcome), ToText(Between(each.began, each.ended)), each.tries,
        Html(each.target), size, Html(each.cause));
  }
  return Card(html + "</tbody></table>") +
         NoteOnFirst(transactions.size(), all, ", and those that a finding names");
}

std::string DrawEvents(const Events& events) {
  std::string html = "<table><thead><tr><th>Time<th>Where<th>Event<th>Record</thead><tbody>\n";
  size_t number = 0;
  for (const Event& event : events.kept()) {
    html += fmt::format(R"(<tr id="e{}">{}<td class="tone {}">{}</td><td class="code">{}</td></tr>)"
                        "\n",
                        ++number, PlaceCells(event.evidence.moment), ToneOf(event),
                        Html(event.name), Html(event.evidence.text));
  }
  return Card(html + "</tbody></table>") + NoteOnFirst(events.kept().size(), events.count());
}

class ObjectTree {
 public:
  explicit ObjectTree(std::vector<LoggedObject> objects) : objects_(std::move(objects)) {
    for (const LoggedObject& object : objects_) {
      const bool has_parent =
          std::ranges::binary_search(objects_, object.parent, {}, &LoggedObject::serial);
      children_[has_parent ? object.parent : 0].push_back(&object);
    }
  }

  size_t size() const { return objects_.size(); }

  // Objects that a damaged log has made each other's parents hang from no root, and are left out.
  std::string Draw(uint64_t parent = 0) {
    std::string html = "<ul>";
    for (const LoggedObject* object : children_[parent]) {
      html += children_.contains(object->serial)
                  ? fmt::format("<li><details open><summary>{}</summary>{}</details></li>\n",
                                Label(*object), Draw(object->serial))
                  : fmt::format("<li><div>{}</div></li>\n", Label(*object));
    }
    return html + "</ul>";
  }

 private:
  static std::string Label(const LoggedObject& object) {
    constexpr std::array<std::string_view, 3> kStates{R"(<span class="tone good">alive</span>)",
                                                      R"(<span class="tone warning">ending</span>)",
                                                      R"(<span class="faint">freed</span>)"};
    std::string remarks = Html(object.details);
    if (object.references_taken + object.references_released > 0)
      remarks +=
          fmt::format(" references +{} -{}", object.references_taken, object.references_released);
    if (object.count && object.state != LoggedObject::State::kFreed)
      remarks += fmt::format(", {} held", *object.count);
    return fmt::format(R"({} {} <span class="faint">{}</span>)", Html(ToString(object)),
                       kStates[Raw(object.state)], remarks);
  }

  const std::vector<LoggedObject> objects_;
  std::map<uint64_t, std::vector<const LoggedObject*>> children_;
};

std::vector<Section> SectionsOf(const Model& model) {
  const std::vector<LoggedTransaction> transactions = model.transactions.Kept();
  std::vector<Section> sections{{"Findings", DrawFindings(model)}, {"Summary", DrawSummary(model)}};
  if (!transactions.empty() || model.events.count() > 0)
    sections.push_back({"Timeline", Card(DrawTimeline(model, transactions))});
  if (!transactions.empty())
    sections.push_back(
        {"Transactions", DrawTransactions(transactions, model.transactions.count())});
  if (model.events.count() > 0) sections.push_back({"Events", DrawEvents(model.events)});
  if (ObjectTree tree(model.objects.Kept()); tree.size() > 0)
    sections.push_back({"Objects", Card(R"(<div class="tree">)" + tree.Draw() + "</div>") +
                                       NoteOnFirst(tree.size(), model.objects.met())});
  return sections;
}

class HtmlExport : public Export {
 public:
  HtmlExport(cli::OutputFile& file, std::string title) : file_(file), title_(std::move(title)) {}

  // The page has no script, and the policy forbids any script that a log might bring in.
  absl::Status Finish(const Model& model) override {
    const std::vector<Section> sections = SectionsOf(model);
    file_.Write(fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head><body><header><h1>{0} <small>{2}</small></h1><nav>)",
                            Html(title_), kPageStyle, model.format_title));
    for (const Section& section : sections)
      file_.Write(fmt::format(R"(<a href="#{0}">{0}</a>)", section.title));
    file_.Write("</nav></header><main>\n");
    for (const Section& section : sections)
      file_.Write(fmt::format(R"(<h2 id="{0}">{0}</h2>)"
                              "\n{1}",
                              section.title, section.body));
    file_.Write("</main></body></html>\n");
    return absl::OkStatus();
  }

 private:
  cli::OutputFile& file_;
  const std::string title_;
};

}  // namespace

std::unique_ptr<Export> MakeHtmlExport(cli::OutputFile& file, std::string title) {
  return std::make_unique<HtmlExport>(file, std::move(title));
}

}  // namespace madrigal::replay
