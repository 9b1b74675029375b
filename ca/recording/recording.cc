#include "madrigal/ca/recording/recording.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/file_reader.h"
#include "madrigal/al/trace/internal/stored_events.h"
#include "madrigal/mad/rmpp/internal/packets.h"
#include "madrigal/mad/wire/internal/keys.h"

namespace madrigal::recording {
namespace {

using namespace internal;

// A recording comes from someone else, and commands print a provider's words as they are.
void Sanitize(std::string& text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, '?');
}

void Sanitize(v1::CaAttributes& ca) {
  for (std::string* text : {&ca.name, &ca.model, &ca.firmware_version, &ca.hardware_version})
    Sanitize(*text);
  for (v1::PortAttributes& port : ca.ports) Sanitize(port.link_layer_name);
}

template <typename Note>
Note Sanitized(Note note) {
  if constexpr (requires { note.ca; }) Sanitize(note.ca);
  if constexpr (requires { note.attributes; }) Sanitize(note.attributes);
  if constexpr (requires { note.outcome; }) Sanitize(note.outcome.message);
  if constexpr (requires { note.failure; }) Sanitize(note.failure.message);
  if constexpr (requires { note.names; }) {
    for (std::string& name : note.names) Sanitize(name);
  }
  return note;
}

class Loader {
 public:
  explicit Loader(Recording& recording) : recording_(recording) {}

  size_t damaged() const { return damaged_; }

  void NoteLostRecords() {
    for (auto& [number, qp] : qps_) qp.recording->may_lack_tries = true;
  }

  void Take(const trace::Record& record) {
    now_ = record.header.unix_time_ns;
    if (IsNote(record)) {
      if (!VisitNote(record, [this](const auto& note) { (*this)(Sanitized(note)); })) ++damaged_;
    } else {
      TakeEvent(record);
    }
  }

  void operator()(const AlOpened& note) {
    auto attachment = std::ranges::find(recording_.attachments, note.from,
                                        &decltype(recording_.attachments)::value_type::first);
    RecordedAttachment& recording =
        attachment != recording_.attachments.end()
            ? attachment->second
            : recording_.attachments.emplace_back(note.from, RecordedAttachment{note.port}).second;
    attachments_[note.al] = &recording;
    opened_at_.try_emplace(&recording, now_);
  }
  void operator()(const CasListed& note) {
    if (attachments_.contains(note.al)) attachments_[note.al]->listings.Add(note);
  }
  void operator()(const CaOpened& note) {
    if (RecordedCa* ca = CaOf(note)) ca->openings.Add(note);
  }
  void operator()(const CaQueried& note) {
    if (RecordedCa* ca = CaOf(note)) ca->queries.Add(note);
  }
  void operator()(const CaChanged& note) {
    if (RecordedCa* ca = CaOf(note))
      ca->changes.push_back({Since(opened_at_[attachments_[note.al]]), note, ca->queries.size()});
  }
  void operator()(const QpOpened& note) {
    RecordedCa* const ca = CaOf(note);
    if (ca == nullptr) return;
    RecordedQp& qp = ca->qps[{note.port, note.type}];
    qp.openings.Add(note);
    qps_[note.qp] = {.recording = &qp,
                     .opening = qp.openings.size(),
                     .al_opened_at = opened_at_[attachments_[note.al]]};
  }

  void operator()(const RecordedMad& note) {
    latest_answer_ = nullptr;
    const auto qp = qps_.find(note.qp);
    if (qp == qps_.end()) return;
    const Packet packet = Packet::FromBytes(note.mad);
    if (note.outgoing) return TakeTry(qp->second, packet, FromV1(note.peer));
    Cue cue{.delay = Since(qp->second.al_opened_at),
            .mad = {note.mad.begin(), note.mad.end()},
            .from = FromV1(note.peer)};
    if (IsResponse(packet.bytes)) {
      latest_answer_ = AddOutcome(note.qp, TidLowOf(packet.bytes), std::move(cue));
    } else {
      qp->second.recording->requests.push_back(std::move(cue));
    }
  }

  // An expiry counts only where it led to a retry or a timeout, which have records of their own.
  void operator()(const SendEnded& note) {
    latest_answer_ = nullptr;
    if (const absl::Status failure = ToStatus(note.failure); !failure.ok())
      AddOutcome(note.qp, note.tid_low, {.kind = Cue::Kind::kFailure, .failure = failure});
  }

 private:
  struct Sent {
    Try* attempt = nullptr;
    int64_t time = 0;
    const Tries* siblings = nullptr;
    bool is_renewed = false;
  };

  struct OpenQp {
    RecordedQp* recording = nullptr;
    size_t opening = 0;
    int64_t al_opened_at = 0;
    std::map<TidLow, Sent> by_tid;
    // No retry, since playback leaves a retry out if it cancels the request a moment sooner.
    Sent latest;
    bool notes_overdues = false;
    Try* before_repeats = nullptr;  // While the latest tries are repeats that had no event.
  };

  void TakeTry(OpenQp& qp, const Packet& packet, const Address& to) {
    const std::optional<std::string> identity = IdentityOfTry(packet.bytes, to);
    if (!identity) return;
    Tries& tries = qp.recording->tries[*identity];
    const bool is_like_an_open_try = !tries.all.empty() && CanBeRepeatedBy(qp, tries.all.back());
    Try& attempt = tries.all.emplace_back(Try{.opening = qp.opening});
    Sent& before = qp.by_tid[TidLowOf(packet.bytes)];
    // A libibumad client may use a TID again for another request.
    if (before.siblings == &tries && (before.is_renewed || !HasEnded(*before.attempt))) {
      AddCue(before.attempt->outcomes, before, {.kind = Cue::Kind::kExpiry});
      before.attempt->retry = &attempt;
      attempt.keeps_tid = !before.is_renewed;
      before = {&attempt, now_, &tries};
      return;
    }
    attempt.is_repeat = is_like_an_open_try;
    if (attempt.is_repeat && !qp.notes_overdues) {
      InferOverdue(qp);
    } else {
      qp.before_repeats = nullptr;
    }
    qp.latest = before = {&attempt, now_, &tries};
  }

  static bool CanBeRepeatedBy(const OpenQp& qp, const Try& attempt) {
    return attempt.opening == qp.opening && attempt.outcomes.empty() && !attempt.is_repeat;
  }

  // Release 1.0 wrote no such event, but its sweeps too repeated each request that was overdue.
  void InferOverdue(OpenQp& qp) {
    if (qp.before_repeats == nullptr ||
        qp.before_repeats->overdues.back().order + 1 != cue_count_) {
      qp.before_repeats = qp.latest.attempt;
      AddCue(qp.before_repeats->overdues, qp.latest, {.kind = Cue::Kind::kOverdue});
    }
    ++qp.before_repeats->overdues.back().overdue_count;
  }

  static bool HasEnded(const Try& attempt) {
    if (attempt.outcomes.empty()) return false;
    const Cue& last = attempt.outcomes.back();
    const MadStatus status = MadStatusOf(Packet::FromBytes(last.mad).bytes);
    return last.kind != Cue::Kind::kPacket || (Raw(status) & Raw(MadStatus::kBusy)) == 0;
  }

  // The stored events that tell what timers did.
  void TakeEvent(const trace::Record& record) {
    namespace stored = trace::stored;
    const std::string_view name = trace::EventName(record.header.point->format);
    const auto number = [&](size_t index) {
      const auto* value =
          index < record.values.size() ? std::get_if<uint64_t>(&record.values[index]) : nullptr;
      return value != nullptr ? static_cast<uint32_t>(*value) : 0;
    };
    if (name == stored::kUnmatched.name() && latest_answer_ != nullptr) {
      // The response came too late for its request. Played back, it might be in time.
      std::exchange(latest_answer_, nullptr)->outcomes.pop_back();
    } else if (name == stored::kTimeout.name()) {
      AddOutcome(number(1), number(0), {.kind = Cue::Kind::kExpiry});
    } else if (name == stored::kRenew.name()) {
      TakeRenewal(number(1), number(0), number(2));
    } else if (name == stored::kOverdue.name()) {
      TakeOverdue(number(1), number(0));
    }
  }

  void TakeRenewal(uint32_t qp, TidLow spent, TidLow next) {
    const Sent* const sent = FindSent(qp, spent);
    if (sent == nullptr) return;
    (qps_[qp].by_tid[next] = *sent).is_renewed = true;
  }

  void TakeOverdue(uint32_t number, size_t count) {
    const auto qp = qps_.find(number);
    if (qp == qps_.end() || qp->second.latest.attempt == nullptr) return;
    qp->second.notes_overdues = true;
    const Sent& latest = qp->second.latest;
    AddCue(latest.attempt->overdues, latest, {.kind = Cue::Kind::kOverdue, .overdue_count = count});
  }

  // A damaged file may hold any times.
  Duration Since(int64_t then) const {
    const uint64_t passed =
        now_ > then ? static_cast<uint64_t>(now_) - static_cast<uint64_t>(then) : 0;
    return Duration(std::min<uint64_t>(passed, kDurationMax.count()));
  }

  RecordedCa* CaOf(const auto& note) {
    return attachments_.contains(note.al) ? &attachments_[note.al]->cas[note.ca] : nullptr;
  }

  const Sent* FindSent(uint32_t number, TidLow tid_low) const {
    const auto qp = qps_.find(number);
    if (qp == qps_.end()) return nullptr;
    const auto sent = qp->second.by_tid.find(tid_low);
    return sent != qp->second.by_tid.end() ? &sent->second : nullptr;
  }

  Try* AddOutcome(uint32_t qp, TidLow tid_low, Cue cue) {
    const Sent* const sent = FindSent(qp, tid_low);
    if (sent == nullptr) return nullptr;
    AddCue(sent->attempt->outcomes, *sent, std::move(cue));
    return sent->attempt;
  }

  void AddCue(std::vector<Cue>& cues, const Sent& after, Cue cue) {
    cue.order = cue_count_++;
    cue.delay = Since(after.time);
    cues.push_back(std::move(cue));
  }

  Recording& recording_;
  size_t damaged_ = 0;
  int64_t now_ = 0;
  std::map<uint32_t, RecordedAttachment*> attachments_;
  std::map<const RecordedAttachment*, int64_t> opened_at_;
  std::map<uint32_t, OpenQp> qps_;
  uint64_t cue_count_ = 0;
  Try* latest_answer_ = nullptr;
};

}  // namespace

Try* Tries::NextFirst() {
  while (next < all.size() && (all[next].is_played || all[next].keeps_tid)) ++next;
  return next < all.size() ? &all[next] : nullptr;
}

std::optional<std::string> IdentityOfTry(ByteView mad, const Address& to) {
  if (IsResponse(mad)) return std::nullopt;
  if (IsRmpp(mad) && (RmppTypeOf(mad) != RmppType::kData || !Read(mad, RmppHeader::kFirst)))
    return std::nullopt;
  Packet packet = Packet::FromBytes(mad).Set(Header::kTid, 0);
  BlankKeys(packet.bytes);
  // The data of such a Get means nothing, and libibmad sends whatever its caller's buffer held.
  if (IsSmpClass(packet.Get(Header::kClass)) && packet.Get(Header::kMethod) == Method::kGet)
    std::ranges::fill(SmpData(ByteSpan(packet.bytes)), 0);
  std::vector<uint8_t> bytes(packet.bytes.begin(), packet.bytes.end());
  Encoder(bytes).Put(ToV1(to));
  return std::string(bytes.begin(), bytes.end());
}

absl::StatusOr<std::shared_ptr<Recording>> Recording::Load(const std::string& path) {
  ASSIGN_OR_RETURN(InputFile file, InputFile::Open(path));
  ASSIGN_OR_RETURN(const auto reader, trace::FileReader::Open(std::move(file)));
  auto recording = std::make_shared<Recording>();
  Loader loader(*recording);
  while (true) {
    ASSIGN_OR_RETURN(const trace::Record* const record, reader->Next());
    if (record == nullptr) break;
    loader.Take(*record);
  }
  if (recording->attachments.empty()) {
    return Error(Code::kFailedPrecondition,
                 "{} cannot be run again, since it does not hold the opening of an AL: {}",
                 Escaped(path),
                 reader->rotated_away() > 0
                     ? "its start has been lost to rotation; record with a larger --trace-size"
                     : "record from the start, with mad:event or more selected");
  }
  if (reader->ending() == trace::Ending::kCutShort ||
      loader.damaged() + reader->damaged() + reader->dropped() + reader->rotated_away() > 0) {
    loader.NoteLostRecords();
    recording->warnings.push_back(
        Escaped(path) + " is not the whole recording, so it may lack requests and answers");
  }
  return recording;
}

absl::StatusOr<RecordedAttachment*> Recording::Find(std::string_view from) {
  for (auto& [name, attachment] : attachments) {
    if (name == from) return &attachment;
  }
  const std::string& first = attachments.front().first;
  if (from.empty()) return &attachments.front().second;
  return Error(Code::kNotFound, "the recording was made from {}, not from {}",
               first.empty() ? "the default node" : Quoted(first), Quoted(from));
}

}  // namespace madrigal::recording
