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

std::string FindingText(size_t number, const LogFinding& finding, size_t evidence_max,
                        size_t bytes_max) {
  std::string text =
      fmt::format("{:>2}. {}: {}\n", number, ToString(finding.severity), Escaped(finding.summary));
  for (const Evidence& evidence :
       std::span(finding.evidence).first(std::min(evidence_max, finding.evidence.size()))) {
    const std::string time = TimeOf(evidence.moment);
    text += fmt::format("      {}{}{}  {}{}\n", time, time.empty() ? "" : "  ",
                        ToString(evidence.moment.position),
                        Escaped(std::string_view(evidence.text).substr(0, bytes_max)),
                        evidence.text.size() > bytes_max ? "..." : "");
  }
  return text;
}

Json CountsJson(const std::map<std::string, uint64_t>& counts) {
  Json object = Json::Object();
  for (const auto& [name, count] : counts) object.Set(name, count);
  return object;
}

Json FindingJson(const LogFinding& finding) {
  Json evidence = Json::Array();
  for (const Evidence& each : finding.evidence)
    evidence.Append(MomentJson(each.moment).Set("text", each.text));
  return Json::Object()
      .Set("severity", ToString(finding.severity))
      .Set("kind", finding.kind)
      .Set("summary", finding.summary)
      .Set("evidence", std::move(evidence));
}

}  // namespace

std::vector<std::pair<std::string, std::string>> Summarise(const Model& model) {
  std::vector<std::pair<std::string, std::string>> lines;
  lines.emplace_back("Format", model.format_title);
  const std::string strays =
      model.stray_count() > 0
          ? fmt::format(", and {} not understood", Some(model.stray_count(), "line"))
          : "";
  lines.emplace_back("Records", Grouped(model.record_count()) +
                                    IfAny(model.damaged_count(), "more damaged") + strays);
  if (model.first().time && model.last().time)
    lines.emplace_back("Time",
                       fmt::format("{} to {} ({})", TimeOf(model.first()), TimeOf(model.last()),
                                   ToText(Between(model.first(), model.last()))));
  for (const Fact& fact : model.facts()) lines.emplace_back(fact.label, fact.value);
  if (HasMads(model.transactions.counts()))
    lines.emplace_back("MADs", DescribeMads(model.transactions.counts()));
  if (const Connections& connections = model.connections; connections.peer_count() > 0) {
    lines.emplace_back(
        "Connections",
        fmt::format("{} accepted, {} timed out, with {}", Grouped(connections.accepted()),
                    Grouped(connections.timed_out()), Some(connections.peer_count(), "peer")));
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

std::string ReportText(const Model& model, bool whole) {
  const std::vector<LogFinding>& findings = model.findings();
  std::string text = findings.empty() ? "No findings.\n" : "Findings\n";
  const size_t shown = whole ? findings.size() : std::min(findings.size(), kFindingsOnScreen);
  for (size_t index = 0; index < shown; ++index)
    text += FindingText(index + 1, findings[index], whole || index == 0 ? SIZE_MAX : kLaterEvidence,
                        whole ? SIZE_MAX : kEvidenceBytes);
  if (shown < findings.size())
    text += fmt::format("    and {} more, which --all shows\n", findings.size() - shown);
  text += "\nSummary\n";
  for (const auto& [label, value] : Summarise(model))
    text += fmt::format("    {:<13}{}\n", label, Escaped(value));
  return text;
}

Json MomentJson(const Moment& moment) {
  const Position& position = moment.position;
  Json object = Json::Object().Set("position", ToString(position));
  if (position.line > 0) {
    object.Set("line", position.line).Set("column", position.column);
  } else {
    object.Set("record", position.record);
  }
  object.Set("time", moment.time ? Json(TimeOf(moment)) : Json::Null());
  return object;
}

Json ReportJson(const Model& model) {
  Json findings = Json::Array();
  for (const LogFinding& finding : model.findings()) findings.Append(FindingJson(finding));
  Json facts = Json::Object();
  for (const Fact& fact : model.facts()) facts.Set(fact.key, fact.value);
  Json report = Json::Object()
                    .Set("format", model.format)
                    .Set("records", model.record_count())
                    .Set("damaged", model.damaged_count())
                    .Set("not_understood", model.stray_count())
                    .Set("findings", std::move(findings))
                    .Set("facts", std::move(facts));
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

}  // namespace madrigal::replay
