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

  void Take(const trace::Record& record) {
    now_ = record.header.unix_time_ns;
    if (IsNote(record)) {
      if (!VisitNote(record, [this](const auto& note) { (*this)(Sanitized(note)); })) ++damaged_;
    } else if (trace::EventName(record.header.point->format) == trace::stored::kUnmatched.name() &&
               latest_answer_ != nullptr) {
      // The response came too late for its request. Played back in virtual time, it might be in
      // time.
      std::exchange(latest_answer_, nullptr)->pop_back();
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
    qps_[note.qp] = {&qp, opened_at_[attachments_[note.al]]};
  }

  void operator()(const RecordedMad& note) {
    latest_answer_ = nullptr;
    const auto qp = qps_.find(note.qp);
    if (qp == qps_.end()) return;
    const Packet packet = Packet::FromBytes(note.mad);
    if (note.outgoing) {
      if (const std::optional<std::string> identity =
              IdentityOfTry(packet.bytes, FromV1(note.peer)))
        tries_[{note.qp, TidLowOf(packet.bytes)}] = {&qp->second.first->tries[*identity].Add({}),
                                                     now_};
      return;
    }
    Arrival arrival{Since(qp->second.second),
                    Arrival::Kind::kPacket,
                    {note.mad.begin(), note.mad.end()},
                    FromV1(note.peer)};
    if (IsResponse(packet.bytes)) {
      latest_answer_ = Attach(note.qp, TidLowOf(packet.bytes), std::move(arrival));
    } else {
      qp->second.first->requests.push_back(std::move(arrival));
    }
  }

  void operator()(const SendEnded& note) {
    latest_answer_ = nullptr;
    const absl::Status failure = ToStatus(note.failure);
    Attach(note.qp, note.tid_low,
           {.kind = failure.ok() ? Arrival::Kind::kExpiry : Arrival::Kind::kFailure,
            .failure = failure});
  }

 private:
  // A damaged file may hold any times.
  Duration Since(int64_t then) const {
    const uint64_t passed =
        now_ > then ? static_cast<uint64_t>(now_) - static_cast<uint64_t>(then) : 0;
    return Duration(std::min<uint64_t>(passed, kDurationMax.count()));
  }

  RecordedCa* CaOf(const auto& note) {
    return attachments_.contains(note.al) ? &attachments_[note.al]->cas[note.ca] : nullptr;
  }

  Try* Attach(uint32_t qp, TidLow tid_low, Arrival arrival) {
    const auto found = tries_.find({qp, tid_low});
    if (found == tries_.end()) return nullptr;
    const auto [arrivals, sent_at] = found->second;
    arrival.delay = Since(sent_at);
    arrivals->push_back(std::move(arrival));
    return arrivals;
  }

  Recording& recording_;
  size_t damaged_ = 0;
  int64_t now_ = 0;
  std::map<uint32_t, RecordedAttachment*> attachments_;
  std::map<const RecordedAttachment*, int64_t> opened_at_;
  std::map<uint32_t, std::pair<RecordedQp*, int64_t /*when its AL was opened*/>> qps_;
  std::map<std::pair<uint32_t, TidLow>, std::pair<Try*, int64_t /*when it was sent*/>> tries_;
  Try* latest_answer_ = nullptr;
};

}  // namespace

std::optional<std::string> IdentityOfTry(ByteView mad, const Address& to) {
  if (IsResponse(mad)) return std::nullopt;
  if (IsRmpp(mad) && (RmppTypeOf(mad) != RmppType::kData || !Read(mad, RmppHeader::kFirst)))
    return std::nullopt;
  Packet packet = Packet::FromBytes(mad).Set(Header::kTid, 0);
  BlankKeys(packet.bytes);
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
      loader.damaged() + reader->damaged() + reader->dropped() + reader->rotated_away() > 0)
    recording->warnings.push_back(
        Escaped(path) + " is not the whole recording, so requests may go unanswered that were not");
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
