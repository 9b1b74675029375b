#include "madrigal/tools/replay/readers/own_trace.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/file_reader.h"
#include "madrigal/al/trace/internal/line.h"
#include "madrigal/ca/recording/notes.h"
#include "madrigal/tools/replay/programs/own_events.h"
#include "madrigal/tools/replay/readers/packet_tracker.h"

namespace madrigal::replay {
namespace {

using namespace internal;
using namespace recording;

WirePacket OnTheWire(const RecordedMad& note) {
  const Packet mad = Packet::FromBytes(note.mad);
  const bool has_gids = note.peer.global.has_value();
  const WirePacket::End own{note.peer.lid == kPermissiveLid ? kPermissiveLid : note.own_lid,
                            has_gids ? std::optional(note.own_gid) : std::nullopt, note.own_number};
  const WirePacket::End peer{
      note.peer.lid, has_gids ? std::optional(note.peer.global->gid) : std::nullopt, note.peer.qp};
  return {note.outgoing ? own : peer,
          note.outgoing ? peer : own,
          note.peer.q_key,
          note.peer.p_key,
          note.peer.sl,
          mad};
}

class TraceReader {
 public:
  explicit TraceReader(Model& model) : model_(model), events_(model), tracker_(model) {}

  void Take(const trace::Record& stored) {
    ++position_.record;
    stored_ = &stored;
    if (IsNote(stored)) {
      if (!VisitNote(stored, *this)) model_.NoteDamaged(position_, "a note that makes no sense");
      return;
    }
    const trace::RecordKind kind = stored.header.kind;
    const bool is_call = kind == trace::RecordKind::kEntry || kind == trace::RecordKind::kExit;
    text_ = is_call ? "" : trace::FormatEvent(stored);
    LogRecord& record = Begin(!is_call                            ? LogRecord::Kind::kEvent
                              : kind == trace::RecordKind::kEntry ? LogRecord::Kind::kEntry
                                                                  : LogRecord::Kind::kExit,
                              stored.header.point->function);
    if (!is_call) events_.Take(record, stored.header.point->level == trace::Level::kError);
    model_.End();
  }

  void Finish() { tracker_.Finish(); }

  void operator()(const RecordedMad& note) {
    WirePacket packet = OnTheWire(note);
    const bool asked_here = note.outgoing != IsResponse(packet.mad.bytes);
    // A request is recorded before the provider stamps the upper half of its TID. Request and
    // response both get the known stamp, or else 0, so that their TIDs match.
    if (asked_here)
      packet.mad.Set(Header::kTid,
                     uint64_t{events_.StampOf(note.qp)} << 32 | TidLowOf(packet.mad.bytes));
    const uint64_t tid = packet.mad.Get(Header::kTid);
    text_ = fmt::format("{} {}", note.outgoing ? "sent" : "received", Describe(packet));
    LogRecord& record = Begin();
    record.packet = &packet;
    record.tid = tid;
    // The provider owns the upper half of our TIDs, and a peer's are told apart by its address.
    const Transactions::Key key =
        asked_here
            ? Transactions::Key(note.qp, tid & UINT32_MAX)
            : Transactions::Key(uint64_t{Raw(note.peer.lid) | 0x10000U} << 47 | note.qp, tid);
    if (events_.has_own_cm()) tracker_.cm().LeaveFindingsToOthers();
    tracker_.Take(record, {key, note.outgoing, asked_here,
                           note.outgoing ? std::optional(note.response_timeout > Duration::zero())
                                         : std::nullopt});
    model_.End();
  }

  void operator()(const CaChanged& note) {
    constexpr std::array<std::string_view, 4> kNames{"port changed", "port down",
                                                     "client reregister", "ca removed"};
    const std::string name(kNames[Raw(note.event) % kNames.size()]);
    text_ = fmt::format("{} port {}: {}", note.ca, note.port, name);
    const LogRecord& record = Begin();
    if (note.event != DeviceEvent::kPortChanged) model_.events.NoteChange(record, name);
    model_.End();
  }

  void operator()(const QpOpened& note) {
    if (note.capabilities.tid_stamp != 0) events_.NoteStamp(note.capabilities.tid_stamp, note.qp);
    TakeCall(fmt::format("opened a queue pair on {} port {}", note.ca, note.port), note.outcome);
  }
  void operator()(const AlOpened& note) {
    TakeCall("opened an AL" + (note.from.empty() ? "" : " on " + note.from), {});
  }
  void operator()(const CasListed& note) {
    TakeCall("listed " + Some(note.names.size(), "adapter"), note.outcome);
  }
  void operator()(const CaOpened& note) { TakeCall("opened " + note.ca, note.outcome); }
  void operator()(const CaQueried& note) { TakeCall("queried " + note.ca, note.outcome); }
  // The MAD service records the request's outcome in an event of its own.
  void operator()(const SendEnded& note) {
    text_ = fmt::format("the provider ends TID {:#x}: {}", note.tid_low,
                        note.failure.ok() ? "no response" : note.failure.message);
    Begin().tid = note.tid_low;
    model_.End();
  }

 private:
  LogRecord& Begin(LogRecord::Kind kind = LogRecord::Kind::kEvent, std::string_view function = {}) {
    return model_.Begin(position_, Time{Duration(stored_->header.unix_time_ns), 6},
                        {static_cast<uint32_t>(stored_->thread_id)}, kind, function, text_);
  }

  void TakeCall(const std::string& what, const internal::EncodedStatus& outcome) {
    text_ = outcome.ok() ? what : outcome.message;
    const LogRecord& record = Begin();
    if (!outcome.ok()) model_.events.NoteProblem(record, Severity::kError, text_);
    model_.End();
  }

  Model& model_;
  OwnEvents events_;
  PacketTracker tracker_;
  Position position_;
  const trace::Record* stored_ = nullptr;
  std::string text_;
};

void NoteWhatIsMissing(const trace::FileReader& reader, Model& model) {
  const auto note = [&](Severity severity, std::string summary) {
    model.AddFinding({severity, "incomplete", std::move(summary)});
  };
  if (reader.damaged() > 0)
    model.NoteDamaged({model.record_count() + 1}, "what is left of a record", reader.damaged());
  if (reader.ending() == trace::Ending::kCutShort)
    note(Severity::kWarning,
         "The trace has no end: its program crashed, was killed or is still running");
  if (model.record_count() == 0) note(Severity::kWarning, "The trace has no records");
  if (reader.dropped() > 0)
    note(Severity::kWarning, Some(reader.dropped(), "record") + " dropped while recording");
  if (reader.rotated_away() > 0)
    note(Severity::kNote, Some(reader.rotated_away(), "earlier record") + " lost to rotation");
  // The missing records may be releases, so a leak cannot be proved.
  if (reader.dropped() + reader.damaged() > 0) return;
  if (reader.ending() == trace::Ending::kStopped) model.end = LogEnd::kAtRest;
  if (reader.ending() == trace::Ending::kExited) model.end = LogEnd::kExited;
}

class TraceFileReader : public LogReader {
 public:
  TraceFileReader(std::unique_ptr<trace::FileReader> file, Model& model)
      : file_(std::move(file)), model_(model) {
    const trace::StartBlock& start = file_->start();
    model.SetFact("program", "Program",
                  fmt::format("{}, pid {}{}", start.program, start.pid,
                              start.keeps_keys ? ", with its keys" : ""));
  }

  absl::StatusOr<bool> Step() override {
    ASSIGN_OR_RETURN(const trace::Record* const record, file_->Next());
    if (record != nullptr) {
      interpreter_.Take(*record);
      return true;
    }
    interpreter_.Finish();
    NoteWhatIsMissing(*file_, model_);
    return false;
  }

 private:
  const std::unique_ptr<trace::FileReader> file_;
  Model& model_;
  TraceReader interpreter_{model_};
};

}  // namespace

absl::StatusOr<std::unique_ptr<LogReader>> OpenOwnTrace(InputFile file, Model& model) {
  ASSIGN_OR_RETURN(auto reader, trace::FileReader::Open(std::move(file)));
  return std::make_unique<TraceFileReader>(std::move(reader), model);
}

}  // namespace madrigal::replay
