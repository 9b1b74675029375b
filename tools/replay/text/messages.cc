#include "madrigal/tools/replay/text/messages.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/tools/replay/model/completion.h"

namespace madrigal::replay {
namespace {

std::optional<PortNumber> PortIn(const Holes& holes, Hole hole) {
  const std::optional<uint64_t> number = holes.Number(hole);
  return number && *number <= UINT8_MAX ? std::optional(static_cast<PortNumber>(*number))
                                        : std::nullopt;
}

// "leaf3" or "leaf3 port 7".
Place PlaceCalled(std::string_view name) {
  constexpr std::string_view kMark = " port ";
  const size_t at = name.rfind(kMark);
  const std::optional<uint64_t> port = at != std::string_view::npos
                                           ? internal::ParseNumber(name.substr(at + kMark.size()))
                                           : std::nullopt;
  if (!port || *port > UINT8_MAX) return {.name = std::string(name)};
  return {.name = std::string(name.substr(0, at)), .port = static_cast<PortNumber>(*port)};
}

Place SubjectIn(const Holes& holes) {
  Place place = PlaceCalled(holes.Text(Hole::kName));
  place.address = holes.Text(holes.Has(Hole::kNid) ? Hole::kNid : Hole::kAddress);
  place.route = holes.Text(Hole::kRoute);
  place.guid = Guid{holes.Number(Hole::kGuid).value_or(0)};
  if (const uint64_t lid = holes.Number(Hole::kLid).value_or(0); lid <= Raw(kLastUnicastLid))
    place.lid = Lid{static_cast<uint16_t>(lid)};
  if (holes.Has(Hole::kPort)) place.port = PortIn(holes, Hole::kPort);
  return place;
}

std::string DetailIn(const Holes& holes) {
  if (const auto status = holes.Number(Hole::kStatus)) return DescribeCompletionStatus(*status);
  if (const auto syndrome = holes.Number(Hole::kSyndrome)) return DescribeSyndrome(*syndrome);
  return std::string(holes.Text(Hole::kDetail));
}

struct Label {
  Meaning meaning;
  std::string_view name;
  std::optional<Severity> severity{};
};

// For the table of events. A reader notes the manager's states and the traps itself.
constexpr Label kLabels[] = {
    {Meaning::kLinkDown, "link down", Severity::kError},
    {Meaning::kLinkUp, "link up"},
    {Meaning::kLinkFlapped, "link flapped", Severity::kWarning},
    {Meaning::kNodeLeft, "node left", Severity::kError},
    {Meaning::kNodeSilent, "node silent", Severity::kError},
    {Meaning::kNodeJoined, "node joined"},
    {Meaning::kAdapterFailure, "adapter failed", Severity::kError},
    {Meaning::kDuplicateGuid, "duplicate GUID", Severity::kError},
    {Meaning::kLinkTrouble, "link trouble", Severity::kWarning},
    {Meaning::kLinkAltered, "link trouble", Severity::kWarning},
    {Meaning::kEviction, "evicted", Severity::kError},
    {Meaning::kManagerExited, "manager exited", Severity::kWarning},
    {Meaning::kManagerPortUp, "manager's port up"},
    {Meaning::kManagerPortDown, "manager's port down", Severity::kError},
    {Meaning::kManagerMoved, "manager moved", Severity::kError},
    {Meaning::kConnectionRestored, "connection restored"},
    {Meaning::kRejection, "rejected", Severity::kError},
    {Meaning::kErrorCompletion, "error completion", Severity::kError},
    {Meaning::kPeerTimeout, "timed out", Severity::kError},
    {Meaning::kConnectionLost, "connection lost", Severity::kError},
    {Meaning::kPeerFailure, "peer failed", Severity::kError},
};

}  // namespace

MessageTable::MessageTable(std::span<const LogMessage> messages) : messages_(messages) {
  patterns_.reserve(messages.size());
  for (const LogMessage& message : messages) {
    const char first = message.pattern[0];
    for (size_t byte = 0; byte < by_first_byte_.size(); ++byte) {
      if (first == '*' || first == '{' || first == static_cast<char>(byte))
        by_first_byte_[byte].push_back(static_cast<uint16_t>(patterns_.size()));
    }
    patterns_.emplace_back(message.pattern);
  }
}

const LogMessage* MessageTable::Find(std::string_view text, Holes& holes) const {
  for (const uint16_t index : by_first_byte_[text.empty() ? 0 : static_cast<uint8_t>(text[0])]) {
    if (patterns_[index].Match(text, holes)) return &messages_[index];
  }
  return nullptr;
}

bool MessageTable::Knows(std::string_view text) const {
  Holes holes;
  return Find(text, holes) != nullptr;
}

Reporter ReporterOf(std::string_view program, const Line& line) {
  return {program, ShortName(line.envelope.host), /*is_host_implied=*/true};
}

std::optional<Teller::Told> Teller::Tell(const MessageTable& table, std::string_view text,
                                         const LogRecord& record, Reporter reporter) {
  Holes holes;
  const LogMessage* const message = table.Find(text, holes);
  if (message == nullptr) return std::nullopt;
  return Tell(*message, holes, record, std::move(reporter));
}

Teller::Told Teller::Tell(const LogMessage& message, const Holes& holes, const LogRecord& record,
                          Reporter reporter) {
  if (message.meaning == Meaning::kUnanswered) TellUnanswered(holes, record, message.sentence);
  if (message.meaning == Meaning::kHarmless || message.meaning == Meaning::kUnanswered) return {};
  if (message.meaning > Meaning::kError)
    return {TellIncident(message, holes, record, std::move(reporter))};
  const Severity severity =
      message.meaning == Meaning::kError ? Severity::kError : Severity::kWarning;
  if (message.sentence.empty()) return TellProblem(record, severity, record.text);
  Holes all = holes;
  if (!all.Has(Hole::kDevice)) all.Set(Hole::kDevice, reporter.device);
  return TellProblem(record, severity, Filled(message.sentence, all));
}

Incident* Teller::TellIncident(const LogMessage& message, const Holes& holes,
                               const LogRecord& record, Reporter reporter) {
  if (holes.Has(Hole::kHost)) {
    reporter.host = holes.Text(Hole::kHost);
    reporter.is_host_implied = false;
  }
  if (holes.Has(Hole::kDevice)) reporter.device = holes.Text(Hole::kDevice);
  if (holes.Has(Hole::kOwnPort)) reporter.port = PortIn(holes, Hole::kOwnPort);
  Incident* const incident = model_.incidents.Note(
      record,
      {.meaning = message.meaning,
       .sentence = message.sentence,
       .subject = SubjectIn(holes),
       .far = PlaceCalled(holes.Text(Hole::kFar)),
       .reporter = std::move(reporter),
       .detail = DetailIn(holes),
       .count = std::clamp<uint64_t>(holes.Number(Hole::kCount).value_or(1), 1, UINT32_MAX)});
  if (const Label* const label = std::ranges::find(kLabels, message.meaning, &Label::meaning);
      label != std::end(kLabels))
    model_.events.Note(record, label->name, label->severity);
  return incident;
}

Teller::Told Teller::TellProblem(const LogRecord& record, Severity severity,
                                 std::string_view summary) {
  return {.problem = model_.events.NoteProblem(record, severity, summary)};
}

void Teller::TellUnanswered(const Holes& holes, const LogRecord& record, std::string_view what) {
  const Transactions::Key key{UINT64_MAX, 0};
  const std::optional<uint64_t> attribute = holes.Number(Hole::kAttribute);
  const std::string request = attribute ? DescribeRequest(Raw(ManagementClass::kSubnetLidRouted),
                                                          Raw(Method::kGet), *attribute)
                                        : std::string(what);
  const std::string target = holes.Has(Hole::kRoute)
                                 ? fmt::format("directed route {}", holes.Text(Hole::kRoute))
                                 : fmt::format("LID {}", holes.Number(Hole::kLid).value_or(0));
  // Each repeat is a transaction, so a line may stand for only so many.
  constexpr uint64_t kRepeatsMax = 100;
  for (uint64_t repeat = 0; repeat < std::min(record.times, kRepeatsMax); ++repeat) {
    model_.transactions.Begin(key, record, request, target);
    model_.transactions.End(key, record, LoggedTransaction::Outcome::kTimedOut);
  }
}

void Teller::AddSkipped(const Told& told, uint64_t count) {
  count = std::min<uint64_t>(count, UINT32_MAX);
  if (told.incident != nullptr) told.incident->skipped += count;
  if (told.problem) model_.events.AddSkipped(*told.problem, count);
}

std::string DescribeRequest(uint64_t management_class, uint64_t method, uint64_t attribute) {
  Packet mad;
  mad.Set(Header::kClass, static_cast<ManagementClass>(static_cast<uint8_t>(management_class)))
      .Set(Header::kMethod, static_cast<Method>(static_cast<uint8_t>(method)))
      .Set(Header::kAttribute, AttributeId{static_cast<uint16_t>(attribute)});
  return internal::DescribeOperation(mad.bytes);
}

}  // namespace madrigal::replay
