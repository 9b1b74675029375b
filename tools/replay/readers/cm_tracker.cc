#include "madrigal/tools/replay/readers/cm_tracker.h"

#include <fmt/format.h>

#include "madrigal/mad/cm/engine/messages.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/tools/replay/readers/packet_tracker.h"

namespace madrigal::replay {
namespace {

using internal::CmMessageIn;

constexpr size_t kConnectionsMax = 50'000;
// Linux waits for a reply for about 4 s before it repeats a request.
constexpr Duration kReplyWait = std::chrono::seconds(5);

// The RDMA CM makes a service ID of a port space and a port.
std::string DescribeService(uint64_t service) {
  return service >> 24 == 1 ? fmt::format("port {}", service & 0xFFFF)
                            : fmt::format("service {:#x}", service);
}

}  // namespace

bool CmTracker::IsRepeat(const WirePacket& packet) {
  const auto ids = CmMessageIn<CmRtu>(packet.mad);
  const AttributeId message = packet.mad.Get(Header::kAttribute);
  if (latest_messages_.size() == 4 * kConnectionsMax) latest_messages_.clear();
  const Key sender{ToString(packet.from), ids.Get(CmRtu::kLocalId)};
  return std::exchange(latest_messages_[{sender, ids.Get(CmRtu::kRemoteId)}], message) == message;
}

void CmTracker::Take(const LogRecord& record, bool was_sent) {
  const WirePacket& packet = *record.packet;
  const auto ids = CmMessageIn<CmRtu>(packet.mad);  // Each message but a REQ has both.
  const Key as_asker{ToString(packet.from), ids.Get(CmRtu::kLocalId)};
  const AttributeId message = packet.mad.Get(Header::kAttribute);
  const bool is_repeat = was_sent && IsRepeat(packet);
  if (is_repeat && only_counts_ &&
      (message == CmReq::kId || message == CmRep::kId || message == CmDreq::kId)) {
    model_.events.NoteProblem(
        record, Severity::kWarning,
        fmt::format("{} got no answer to a {} from {} in time, and repeated it",
                    ToString(packet.from),
                    internal::AttributeName(internal::AttributeOfMad(packet.mad.bytes)),
                    ToString(packet.to)));
  }
  if (message == CmReq::kId) return TakeRequest(record, as_asker);
  if (message < CmReq::kId || message > CmDrep::kId) return;
  auto entry = connections_.find({ToString(packet.to), ids.Get(CmRtu::kRemoteId)});
  if (entry == connections_.end()) entry = connections_.find(as_asker);
  const bool is_known = entry != connections_.end();
  if (is_repeat && !is_known) return;
  if (message == CmRej::kId) return TakeReject(record, entry);
  if (message == CmRep::kId && !only_counts_ &&
      !(is_known && std::exchange(entry->second.is_accepted, true))) {
    model_.connections.Accepted(record, ToString(packet.to));
    model_.events.Note(record, "accepted");
  }
  if (!is_known) return;
  entry->second.is_answered = true;
  if (message == CmRtu::kId && !std::exchange(entry->second.is_established, true)) {
    ++established_;
    if (!only_counts_) model_.events.Note(record, "established");
  } else if (message == CmDreq::kId) {
    ++disconnected_;
    if (!only_counts_) model_.events.Note(record, "disconnected");
    connections_.erase(entry);
  }
}

void CmTracker::TakeRequest(const LogRecord& record, const Key& key) {
  if (const auto known = connections_.find(key); known != connections_.end()) {
    ++known->second.tries;
    return;
  }
  if (connections_.size() == kConnectionsMax) Abandon(connections_.begin());
  ++requested_;
  connections_[key] = {
      DescribeService(CmMessageIn<CmReq>(record.packet->mad).Get(CmReq::kServiceId)),
      PlaceOf(record.packet->to), Evidence::Of(record)};
  model_.events.Note(record, "connection requested");
}

void CmTracker::TakeReject(const LogRecord& record, Connections::iterator connection) {
  const WirePacket& packet = *record.packet;
  const RejectReason reason = CmMessageIn<CmRej>(packet.mad).Get(CmRej::kReason);
  const bool is_known = connection != connections_.end();
  // An end that gives up on a silent peer says so in a REJ.
  if (is_known && reason == RejectReason::kTimeout && !connection->second.is_answered)
    return Abandon(connection);
  if (is_known || !only_counts_) ++rejected_;
  if (!only_counts_) {
    model_.events.NoteProblem(
        record, Severity::kWarning,
        fmt::format("{} rejected a connection with {}{}: {}", ToString(packet.from),
                    ToString(packet.to), is_known ? " on " + connection->second.service : "",
                    internal::DescribeRejectReason(reason)));
  }
  if (is_known) connections_.erase(connection);
}

void CmTracker::Abandon(Connections::iterator connection) {
  const Connection& state = connection->second;
  const bool is_unanswered =
      !state.is_answered && (only_counts_ || state.tries > 1 ||
                             Between(state.request.moment, model_.last()) >= kReplyWait);
  if (is_unanswered) ++unanswered_;
  if (is_unanswered && !only_counts_) {
    model_.incidents.Note({.moment = state.request.moment, .text = state.request.text},
                          {.meaning = Meaning::kPeerTimeout,
                           .sentence = "Requests to connect to {peers} on {detail} got no answer",
                           .subject = state.listener,
                           .detail = state.service});
  }
  connections_.erase(connection);
}

void CmTracker::Finish() {
  while (!connections_.empty()) Abandon(connections_.begin());
  if (requested_ + rejected_ == 0) return;
  model_.SetFact(
      "cm", "CM",
      fmt::format("{} requested, {} established, {} rejected, {} unanswered, {} disconnected",
                  Some(requested_, "connection"), Grouped(established_), Grouped(rejected_),
                  Grouped(unanswered_), Grouped(disconnected_)));
}

}  // namespace madrigal::replay
