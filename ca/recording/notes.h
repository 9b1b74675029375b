// What a trace holds of the dealings between an AL and its provider: enough to play the provider's
// part again. Each is a record of one trace point, with its name and its encoded members. A
// released note grows only by its tail, as codec.h describes.
#pragma once

#include "madrigal/al/trace/internal/record.h"
#include "madrigal/ca/encoding/conversions.h"

namespace madrigal::v1 {

struct Capabilities {
  bool applies_hop_rules = false;
  bool tracks_requests = false;
  Duration expiry_grace{};
  bool reports_send_completion = false;
  internal::ChangeReports change_reports{};
  uint64_t requests_in_flight_max = UINT64_MAX;
  uint32_t tid_stamp = 0;
  std::optional<PortNumber> carrier_port;
  MADRIGAL_FIELDS(m.applies_hop_rules, m.tracks_requests, m.expiry_grace, m.reports_send_completion,
                  m.change_reports, m.requests_in_flight_max, m.tid_stamp, m.carrier_port)
};

}  // namespace madrigal::v1

namespace madrigal::internal {

template <typename To>
To CopyCapabilities(const auto& value) {
  return {.applies_hop_rules = value.applies_hop_rules,
          .tracks_requests = value.tracks_requests,
          .expiry_grace = value.expiry_grace,
          .reports_send_completion = value.reports_send_completion,
          .change_reports = value.change_reports,
          .requests_in_flight_max = value.requests_in_flight_max,
          .tid_stamp = value.tid_stamp,
          .carrier_port = value.carrier_port};
}

inline v1::Capabilities ToV1(const Capabilities& value) {
  return CopyCapabilities<v1::Capabilities>(value);
}
inline Capabilities FromV1(const v1::Capabilities& value) {
  return CopyCapabilities<Capabilities>(value);
}

}  // namespace madrigal::internal

namespace madrigal::recording {

using internal::EncodedStatus;

inline constexpr const char* kNoteFormat = "note name={} data={}";

// ALs and queue pairs are numbered across the process.
struct AlOpened {
  static constexpr std::string_view kName = "al_opened";
  uint32_t al = 0;
  std::string from;
  std::optional<PortNumber> port;
  MADRIGAL_FIELDS(m.al, m.from, m.port)
};

struct CasListed {
  static constexpr std::string_view kName = "cas_listed";
  uint32_t al = 0;
  EncodedStatus outcome;
  std::vector<std::string> names;
  MADRIGAL_FIELDS(m.al, m.outcome, m.names)
};

struct CaOpened {
  static constexpr std::string_view kName = "ca_opened";
  uint32_t al = 0;
  std::string ca;
  EncodedStatus outcome;
  bool attributes_go_stale = false;
  MADRIGAL_FIELDS(m.al, m.ca, m.outcome, m.attributes_go_stale)
};

struct CaQueried {
  static constexpr std::string_view kName = "ca_queried";
  uint32_t al = 0;
  std::string ca;
  EncodedStatus outcome;
  v1::CaAttributes attributes;
  MADRIGAL_FIELDS(m.al, m.ca, m.outcome, m.attributes)
};

struct CaChanged {
  static constexpr std::string_view kName = "ca_changed";
  uint32_t al = 0;
  std::string ca;
  internal::DeviceEvent event{};
  PortNumber port = 0;
  MADRIGAL_FIELDS(m.al, m.ca, m.event, m.port)
};

struct QpOpened {
  static constexpr std::string_view kName = "qp_opened";
  uint32_t al = 0;
  std::string ca;
  PortNumber port = 0;
  QpType type{};
  EncodedStatus outcome;
  uint32_t qp = 0;
  uint32_t number = 0;  // On the wire.
  v1::Capabilities capabilities;
  bool has_target_windows = false;  // Its services kept few requests in flight to each target.
  MADRIGAL_FIELDS(m.al, m.ca, m.port, m.type, m.outcome, m.qp, m.number, m.capabilities)
  MADRIGAL_TAIL(m.has_target_windows)
};

// It names its own end too, since a trace can begin after the queue pair was opened.
struct RecordedMad {
  static constexpr std::string_view kName = "mad";
  uint32_t qp = 0;
  bool outgoing = false;
  Lid own_lid{};
  Gid own_gid;
  uint32_t own_number = 0;
  v1::Address peer;
  Duration response_timeout{};
  ByteView mad;
  MADRIGAL_FIELDS(m.qp, m.outgoing, m.own_lid, m.own_gid, m.own_number, m.peer, m.response_timeout,
                  m.mad)
};

// The provider has ended a send: with `failure`, or by expiry if `failure` is OK.
struct SendEnded {
  static constexpr std::string_view kName = "send_ended";
  uint32_t qp = 0;
  uint32_t tid_low = 0;
  EncodedStatus failure;
  MADRIGAL_FIELDS(m.qp, m.tid_low, m.failure)
};

inline bool IsNote(const trace::Record& record) {
  return std::string_view(record.header.point->format) == kNoteFormat &&
         record.values.size() >= 2 && std::holds_alternative<std::string>(record.values[0]) &&
         std::holds_alternative<trace::Bytes>(record.values[1]);
}

// Calls `visit` with the note in a record that IsNote(), if it is of a kind that this version
// knows. Returns false if the note is damaged.
template <typename Visitor>
bool VisitNote(const trace::Record& record, Visitor&& visit) {
  const auto try_as = [&]<typename Note>(const Note& /*kind*/) {
    if (std::get<std::string>(record.values[0]) != Note::kName) return true;
    const std::optional<Note> note =
        internal::Decode<Note>(std::get<trace::Bytes>(record.values[1]));
    if (note) visit(*note);
    return note.has_value();
  };
  return try_as(RecordedMad()) && try_as(SendEnded()) && try_as(AlOpened()) &&
         try_as(CasListed()) && try_as(CaOpened()) && try_as(CaQueried()) && try_as(CaChanged()) &&
         try_as(QpOpened());
}

}  // namespace madrigal::recording
