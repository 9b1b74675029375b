#include "madrigal/tools/replay/output/report.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::replay {
namespace {

using cli::Json;
using internal::Escaped;
using internal::Join;

// The worst finding gets all its evidence, and the next ones less.
constexpr size_t kFindingsOnScreen = 6;
constexpr size_t kFilesOnScreen = 8;
constexpr size_t kLaterEvidence = 2;
constexpr size_t kEvidenceBytes = 200;

std::string ListCounts(const std::map<std::string, uint64_t>& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts)
    parts.push_back(fmt::format("{} {}", Grouped(count), name));
  return parts.empty() ? "" : " (" + Join(parts, ", ") + ")";
}

std::string IfAny(uint64_t count, std::string_view what) {
  return count > 0 ? fmt::format(", {} {}", Grouped(count), what) : "";
}

bool HasMads(const MadCounts& mads) {
  return mads.sent + mads.matched + mads.timed_out + mads.failed > 0;
}

std::string DescribeMads(const MadCounts& mads) {
  // A log at a low level has only the failures.
  if (mads.sent == 0) return Grouped(mads.timed_out) + " timed out" + IfAny(mads.failed, "failed");
  return fmt::format("{} sent ({} of them expect no answer), {} matched, {} timed out{}{}{}",
                     Grouped(mads.sent), Grouped(mads.expect_no_answer),
                     Some(mads.matched, "response"), Grouped(mads.timed_out),
                     IfAny(mads.failed, "failed"), IfAny(mads.retries, "sent again"),
                     IfAny(mads.pending, "still pending"));
}

std::string FindingText(const Sources& sources, std::string_view label, const LogFinding& finding,
                        size_t evidence_max, size_t bytes_max) {
  std::string text = fmt::format("{}{}\n", label, Escaped(finding.summary));
  for (const Evidence& evidence :
       std::span(finding.evidence).first(std::min(evidence_max, finding.evidence.size()))) {
    const std::string time = sources.When(evidence.moment);
    text += fmt::format("      {}{}{}  {}{}\n", time, time.empty() ? "" : "  ",
                        Escaped(sources.Where(evidence.moment.position)),
                        Escaped(std::string_view(evidence.text).substr(0, bytes_max)),
                        evidence.text.size() > bytes_max ? "..." : "");
  }
  return text;
}

std::string NumberedFindings(const Sources& sources, const std::vector<const LogFinding*>& findings,
                             bool whole) {
  std::string text = "Findings\n";
  const size_t shown = whole ? findings.size() : std::min(findings.size(), kFindingsOnScreen);
  for (size_t index = 0; index < shown; ++index) {
    text += FindingText(sources,
                        fmt::format("{:>2}. {}: ", index + 1, ToString(findings[index]->severity)),
                        *findings[index], whole || index == 0 ? SIZE_MAX : kLaterEvidence,
                        whole ? SIZE_MAX : kEvidenceBytes);
  }
  if (shown < findings.size())
    text += fmt::format("    and {} more, which --all shows\n", findings.size() - shown);
  return text;
}

// No finding may push these off the screen.
std::string Remarks(const Sources& sources, const std::vector<const LogFinding*>& remarks,
                    std::string_view indent, bool whole) {
  std::string text;
  const size_t shown = whole ? remarks.size() : std::min(remarks.size(), kFindingsOnScreen);
  for (size_t index = 0; index < shown; ++index) {
    LogFinding remark = *remarks[index];
    remark.summary += ".";
    text += FindingText(sources, indent, remark, SIZE_MAX, whole ? SIZE_MAX : kEvidenceBytes);
  }
  if (shown < remarks.size())
    text += fmt::format("{}There are {} more such remarks, which --all shows.\n", indent,
                        remarks.size() - shown);
  return text;
}

std::string SummaryText(const Sources& sources, bool whole) {
  std::string text;
  const size_t shown =
      whole ? sources.all().size() : std::min(sources.all().size(), kFilesOnScreen);
  for (const Source& source : std::span(sources.all()).first(shown)) {
    text += sources.are_several() ? fmt::format("\nSummary of {}\n", Escaped(source.name))
                                  : "\nSummary\n";
    for (const auto& [label, value] : Summarise(sources, *source.model))
      text += fmt::format("    {:<13}{}\n", label, Escaped(value));
  }
  if (shown < sources.all().size())
    text += fmt::format("\nThere are {}, which --all shows.\n",
                        Some(sources.all().size() - shown, "more file"));
  return text;
}

std::map<std::string, uint64_t> RecordsByFormat(std::span<const Source> sources) {
  std::map<std::string, uint64_t> records;
  for (const Source& source : sources) {
    for (const FormatShare& share : source.model->formats)
      records[std::string(share.format.name)] += share.records;
  }
  return records;
}

Json CountsJson(const std::map<std::string, uint64_t>& counts) {
  Json object = Json::Object();
  for (const auto& [name, count] : counts) object.Set(name, count);
  return object;
}

Json FindingJson(const Sources& sources, const LogFinding& finding) {
  Json evidence = Json::Array();
  for (const Evidence& each : finding.evidence)
    evidence.Append(MomentJson(sources, each.moment, sources.spans_days()).Set("text", each.text));
  return Json::Object()
      .Set("severity", ToString(finding.severity))
      .Set("kind", finding.kind)
      .Set("summary", finding.summary)
      .Set("evidence", std::move(evidence));
}

// `format` is the one with the most records.
Json TotalsJson(Json report, std::span<const Source> sources) {
  const auto total = [&](uint64_t (Model::*count)() const) {
    uint64_t sum = 0;
    for (const Source& source : sources) sum += (*source.model.*count)();
    return sum;
  };
  const std::map<std::string, uint64_t> formats = RecordsByFormat(sources);
  const auto most =
      std::ranges::max_element(formats, {}, [](const auto& each) { return each.second; });
  report.Set("format", most != formats.end() ? Json(most->first) : Json::Null());
  if (formats.size() > 1) report.Set("formats", CountsJson(formats));
  report.Set("records", total(&Model::record_count))
      .Set("damaged", total(&Model::damaged_count))
      .Set("not_understood", total(&Model::stray_count));
  if (const uint64_t unrelated = total(&Model::unrelated_count)) report.Set("unrelated", unrelated);
  return report;
}

std::string DescribeSpan(const Sources& sources, const Model& model) {
  const Duration length = Between(model.first(), model.last());
  return fmt::format("{} to {} ({})", sources.When(model.first()), sources.When(model.last()),
                     model.spans_days() ? RoughlyInWords(length) : ToText(length));
}

Json WithFigures(Json report, const Sources& sources, const Model& model) {
  Json facts = Json::Object();
  for (const Fact& fact : model.facts()) facts.Set(fact.key, fact.value);
  if (sources.spans_days() && HasDate(model.first()))
    facts.Set("time", DescribeSpan(sources, model));
  report.Set("facts", std::move(facts));
  if (const MadCounts& mads = model.transactions.counts(); HasMads(mads)) {
    report.Set("mads", Json::Object()
                           .Set("sent", mads.sent)
                           .Set("expect_no_answer", mads.expect_no_answer)
                           .Set("retries", mads.retries)
                           .Set("matched", mads.matched)
                           .Set("timed_out", mads.timed_out)
                           .Set("failed", mads.failed)
                           .Set("pending", mads.pending));
  }
  if (const Connections& connections = model.connections; connections.peer_count() > 0) {
    report.Set("connections", Json::Object()
                                  .Set("accepted", connections.accepted())
                                  .Set("timed_out", connections.timed_out())
                                  .Set("peers", connections.peer_count()));
  }
  if (const Requests& requests = model.requests; requests.received() > 0) {
    report.Set("requests", Json::Object()
                               .Set("received", requests.received())
                               .Set("answered", requests.answered())
                               .Set("kinds", CountsJson(requests.counts_by_name())));
  }
  if (const Objects& objects = model.objects; objects.met() > 0) {
    report.Set("objects", Json::Object()
                              .Set("seen", objects.met())
                              .Set("made", objects.made())
                              .Set("freed", objects.freed())
                              .Set("kinds", CountsJson(objects.made_by_kind())));
  }
  return report;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> Summarise(const Sources& sources,
                                                           const Model& model) {
  std::vector<std::pair<std::string, std::string>> lines;
  lines.emplace_back("Format", TitleOf(model));
  const std::string strays =
      model.stray_count() > 0
          ? fmt::format(", and {} not understood", Some(model.stray_count(), "line"))
          : "";
  lines.emplace_back("Records", Grouped(model.record_count()) +
                                    IfAny(model.damaged_count(), "more damaged") + strays);
  if (model.unrelated_count() > 0)
    lines.emplace_back("Passed over", Some(model.unrelated_count(), "line") + " of other programs");
  if (model.first().time && model.last().time)
    lines.emplace_back("Time", DescribeSpan(sources, model));
  for (const Fact& fact : model.facts()) lines.emplace_back(fact.label, fact.value);
  if (HasMads(model.transactions.counts()))
    lines.emplace_back("MADs", DescribeMads(model.transactions.counts()));
  if (const Connections& connections = model.connections; connections.peer_count() > 0) {
    lines.emplace_back(
        "Connections",
        fmt::format("{} accepted, {} timed out, with {}{}", Grouped(connections.accepted()),
                    Grouped(connections.timed_out()), Some(connections.peer_count(), "peer"),
                    connections.AsSeen()));
  }
  if (const Requests& requests = model.requests; requests.received() > 0) {
    lines.emplace_back(
        "Requests",
        fmt::format("{} received, {} answered{}", Grouped(requests.received()),
                    Grouped(requests.answered()), ListCounts(requests.counts_by_name())));
  }
  if (const Objects& objects = model.objects; objects.met() > 0) {
    lines.emplace_back("Objects",
                       fmt::format("{} seen, {} freed, {} made{}", Grouped(objects.met()),
                                   Grouped(objects.freed()), Grouped(objects.made()),
                                   ListCounts(objects.made_by_kind())));
  }
  if (const Calls& calls = model.calls; calls.count() > 0) {
    lines.emplace_back("Calls", fmt::format("{}, of {} on {}", Grouped(calls.count()),
                                            Some(calls.function_count(), "function"),
                                            Some(calls.thread_count(), "thread")));
  }
  return lines;
}

std::string DescribeNoFindings(const Sources& sources) {
  std::vector<FormatShare> shares;
  for (const Source& source : sources.all()) {
    for (const FormatShare& share : source.model->formats) {
      const auto same = std::ranges::find(
          shares, share.format.title, [](const FormatShare& each) { return each.format.title; });
      (same != shares.end() ? *same : shares.emplace_back(FormatShare{share.format})).records +=
          share.records;
    }
  }
  std::string text = "No findings.";
  for (const auto& [format, records] : shares) {
    text += fmt::format(" {} of the {} {} examined for {}.", Some(records, "record"), format.title,
                        records == 1 ? "was" : "were", format.examined_for);
  }
  uint64_t skipped = 0;
  for (const Source& source : sources.all())
    skipped += source.model->stray_count() + source.model->damaged_count();
  if (skipped > 0)
    text += fmt::format(" {} could not be understood, which --skipped lists.",
                        Some(skipped, "more line"));
  return text;
}

std::string ReportText(const Story& story, bool whole) {
  const Sources& sources = story.sources();
  std::vector<const LogFinding*> unexamined;
  std::vector<const LogFinding*> doubts;
  std::vector<const LogFinding*> others;
  for (const LogFinding& finding : story.findings())
    (IsOnWhatWasNotExamined(finding) ? unexamined
     : IsOnWhatIsUnsure(finding)     ? doubts
                                     : others)
        .push_back(&finding);
  std::string text = Remarks(sources, unexamined, "", whole);
  if (!others.empty())
    text += (text.empty() ? "" : "\n") + NumberedFindings(sources, others, whole);
  if (text.empty()) text = DescribeNoFindings(sources) + "\n";
  if (!doubts.empty()) text += "\nUnsure\n" + Remarks(sources, doubts, "    ", whole);
  return text + SummaryText(sources, whole);
}

Json MomentJson(const Sources& sources, const Moment& moment, bool with_date) {
  const Position& position = moment.position;
  Json object = Json::Object();
  if (sources.are_several()) object.Set("file", sources.Of(moment).path);
  if (const std::string_view host = sources.HostOf(position); !host.empty())
    object.Set("host", host);
  object.Set("position", ToString(position));
  if (position.line > 0) {
    object.Set("line", position.line).Set("column", position.column);
  } else {
    object.Set("record", position.record);
  }
  if (with_date && HasDate(moment)) object.Set("date", DateOf(*moment.time));
  object.Set("time", moment.time ? Json(TimeOf(moment)) : Json::Null());
  return object;
}

Json ReportJson(const Story& story) {
  const Sources& sources = story.sources();
  Json findings = Json::Array();
  for (const LogFinding& finding : story.findings()) findings.Append(FindingJson(sources, finding));
  Json report = TotalsJson(Json::Object(), sources.all()).Set("findings", std::move(findings));
  if (std::ranges::all_of(story.findings(), IsOnWhatIsUnsure))
    report.Set("examined", DescribeNoFindings(sources));
  if (!sources.are_several())
    return WithFigures(std::move(report), sources, *sources.all()[0].model);
  Json files = Json::Array();
  for (const Source& source : sources.all()) {
    files.Append(WithFigures(TotalsJson(Json::Object().Set("file", source.path), {&source, 1}),
                             sources, *source.model));
  }
  return std::move(report).Set("facts", Json::Object()).Set("files", std::move(files));
}

}  // namespace madrigal::replay
