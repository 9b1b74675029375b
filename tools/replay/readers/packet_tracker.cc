#include "madrigal/tools/replay/readers/packet_tracker.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/mad/wire/smp.h"

namespace madrigal::replay {
namespace {

using namespace internal;
using Outcome = LoggedTransaction::Outcome;

// Past either limit, the unfinished transfers are forgotten.
constexpr size_t kTransfersMax = 4096;
constexpr uint64_t kSegmentsHeldMax = 350'000;

bool MethodExpectsResponse(ByteView mad) { return MethodOf(mad) != Method::kSend; }

std::string TargetOf(const WirePacket& packet) {
  return IsDirected(packet.mad.bytes) ? DescribeTarget(packet.mad.bytes, {.lid = packet.to.lid})
                                      : ToString(packet.to);
}

}  // namespace

std::string ToString(const WirePacket::End& end) {
  return end.gid && end.lid == Lid{0} ? madrigal::ToString(*end.gid)
                                      : fmt::format("LID {}", Raw(end.lid));
}

Place PlaceOf(const WirePacket::End& end) {
  return end.gid && end.lid == Lid{0} ? Place{.address = ToString(end)} : Place{.lid = end.lid};
}

std::string Describe(const WirePacket& packet) {
  const ByteView mad = packet.mad.bytes;
  const bool is_response = IsResponse(mad);
  std::string text =
      fmt::format("{} {} {}, TID {:#x}", DescribeOperation(mad),
                  is_response && !IsDirected(mad) ? "from"
                  : is_response                   ? "by"
                                                  : "to",
                  is_response && !IsDirected(mad) ? ToString(packet.from) : TargetOf(packet),
                  Read(mad, Header::kTid));
  if (MadStatusOf(mad) != MadStatus::kOk)
    text += ", " + DescribeStatus(ClassOf(mad), MadStatusOf(mad));
  if (!IsRmpp(mad)) return text;
  constexpr std::array<std::string_view, 5> kTypes{"?", "segment", "ACK", "STOP", "ABORT"};
  return fmt::format("{}, RMPP {} {}", text,
                     kTypes[Raw(RmppTypeOf(mad)) < kTypes.size() ? Raw(RmppTypeOf(mad)) : 0],
                     Read(mad, RmppHeader::kSegment));
}

void PacketTracker::Take(const LogRecord& record, const Context& context) {
  const ByteView mad = record.packet->mad.bytes;
  MadCounts& counts = model_.transactions.counts();
  // ibsim has no RMPP, and delivers such a MAD with its RMPP version still 0.
  const bool is_rmpp = IsRmpp(mad) && Read(mad, RmppHeader::kVersion) != 0;
  const bool begins =
      !is_rmpp || (RmppTypeOf(mad) == RmppType::kData && Read(mad, RmppHeader::kFirst));
  const bool is_request = begins && !IsResponse(mad) &&
                          (is_rmpp ? MethodExpectsResponse(mad)
                                   : context.expects_response.value_or(MethodExpectsResponse(mad)));
  if (context.sent_here) ++counts.sent;
  if (context.sent_here && !is_request) ++counts.expect_no_answer;
  if (begins) NoteMeaning(record, context);
  if (is_request) TakeRequest(record, context);
  if (is_rmpp) return TakeSegment(record, context);
  if (IsResponse(mad)) TakeResponse(record, context, 0);
}

void PacketTracker::TakeRequest(const LogRecord& record, const Context& context) {
  const WirePacket& packet = *record.packet;
  if (!context.asked_here) {
    const uint64_t channel = context.key.first ^ context.key.second;
    if (model_.requests.IsWaiting(channel)) return;
    model_.requests.Received(record, channel);
    return model_.requests.Name(DescribeOperation(packet.mad.bytes));
  }
  std::string what = DescribeOperation(packet.mad.bytes);
  const LoggedTransaction* const earlier = model_.transactions.Find(context.key);
  if (earlier != nullptr && earlier->what == what)
    return model_.transactions.Retry(context.key, record);
  model_.transactions.Begin(context.key, record, std::move(what), TargetOf(packet));
}

void PacketTracker::TakeResponse(const LogRecord& record, const Context& context, uint64_t size) {
  if (!context.asked_here) return model_.requests.Answered(context.key.first ^ context.key.second);
  LoggedTransaction* const transaction = model_.transactions.Find(context.key);
  if (transaction == nullptr) return;
  const ByteView mad = record.packet->mad.bytes;
  const MadStatus status = MadStatusOf(mad);
  const bool refuses = status != MadStatus::kOk && status != MadStatus::kRedirect;
  if (refuses) transaction->cause = DescribeStatus(ClassOf(mad), status);
  if ((Raw(status) & Raw(MadStatus::kBusy)) != 0) return;
  transaction->response_bytes = size;
  model_.transactions.End(context.key, record, refuses ? Outcome::kRefused : Outcome::kAnswered);
}

void PacketTracker::TakeSegment(const LogRecord& record, const Context& context) {
  const ByteView mad = record.packet->mad.bytes;
  if (const RmppStatus fault = CheckRmppHeader(mad); fault != RmppStatus::kNormal)
    return NoteRefusal(record, fault);
  if (RmppTypeOf(mad) == RmppType::kStop || RmppTypeOf(mad) == RmppType::kAbort)
    return NoteRefusal(record, Read(mad, RmppHeader::kStatus));
  const std::pair key(context.key, IsResponse(mad));
  if (RmppTypeOf(mad) != RmppType::kData ||
      (!Read(mad, RmppHeader::kFirst) && !transfers_.contains(key)))
    return;
  if (transfers_.size() > kTransfersMax || segments_held_ > kSegmentsHeldMax) {
    transfers_.clear();
    segments_held_ = 0;
  }
  Transfer& transfer = transfers_[key];
  const RmppReceiver::Step step = transfer.receiver.OnSegment(mad);
  if (LoggedTransaction* transaction =
          context.asked_here ? model_.transactions.Find(context.key) : nullptr) {
    if (!step.progressed) ++transaction->repeated_segments;
    if (key.second && !transaction->latency)
      transaction->latency = Between(transaction->last_try, record.moment);
  }
  transfer.segments += step.progressed ? 1 : 0;
  segments_held_ += step.progressed ? 1 : 0;
  if (step.refused != RmppStatus::kNormal) NoteRefusal(record, step.refused);
  if (step.completed) {
    const uint64_t size = transfer.receiver.TakeMessage().size() - DataOffset(ClassOf(mad));
    model_.SetFact(
        "rmpp", "RMPP",
        fmt::format("{} put together from {}, with {} of data", Some(++messages_, "message"),
                    Some(message_segments_ += transfer.segments, "segment"),
                    Some(message_bytes_ += size, "byte")));
    if (key.second) TakeResponse(record, context, size);
  }
  if (step.completed || step.refused != RmppStatus::kNormal)
    segments_held_ -= transfers_.extract(key).mapped().segments;
}

void PacketTracker::NoteRefusal(const LogRecord& record, RmppStatus status) {
  const bool says_so = RmppTypeOf(record.packet->mad.bytes) == RmppType::kStop ||
                       RmppTypeOf(record.packet->mad.bytes) == RmppType::kAbort;
  const std::string who = says_so ? ToString(record.packet->from)
                                  : "A bad packet from " + ToString(record.packet->from);
  model_.events.NoteProblem(record, Severity::kError, Message(RmppError(who, status)),
                            "rmpp_abort");
}

void PacketTracker::NoteMeaning(const LogRecord& record, const Context& context) {
  const WirePacket& packet = *record.packet;
  const ByteView mad = packet.mad.bytes;
  const AttributeId attribute = Read(mad, Header::kAttribute);
  const Method method = MethodOf(mad);
  if (attribute == Notice::kId && (method == Method::kTrap || method == Method::kReport)) {
    model_.events.NoteChange(
        record, "trap " + DescribeNotice(Notice::FromBytes(mad.subspan(DataOffset(ClassOf(mad))))));
  } else if (IsSmpClass(ClassOf(mad)) && method == Method::kSet && attribute == PortInfo::kId) {
    if (PortInfo::FromBytes(SmpData(mad)).Get(PortInfo::kClientReregister))
      model_.events.NoteChange(record, "client reregister");
  } else if (ClassOf(mad) == ManagementClass::kCommunication) {
    cm_.Take(record, context.sent_here);
  }
}

}  // namespace madrigal::replay
