#include "madrigal/mad/internal/reassemblies.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/internal/dispatcher.h"

namespace madrigal::internal {
namespace {

// A finished transfer stays to repeat its final ACK, for as long as in Linux.
constexpr Duration kLinger = std::chrono::seconds(10);
constexpr size_t kFinishedMax = 4096;

}  // namespace

Reassemblies::Entry::Entry(Reassemblies& owner, const TransferKey& key, const Incoming& first,
                           const RmppOptions& options)
    : key(key),
      first(Packet::FromBytes(first.packet)),
      from(first.from),
      idle_timeout(options.idle_timeout),
      receiver(options.message_bytes_max),
      stalled([&owner, this] { owner.OnStalled(*this); }),
      forgotten([&owner, this] { owner.Erase(*this); }, Task::Kind::kBackground) {}

void Reassemblies::OnData(const Incoming& segment) {
  TRACE_CALL(kMad);
  const TransferKey key = TransferKey::OfReceived(segment.packet, segment.from);
  const auto found = entries_.find(key);
  Entry* const entry = found != entries_.end() ? &found->second : Begin(key, segment);
  if (entry == nullptr) return;
  if (key.ours && !entry->linked() && dispatcher_.FindRequester(segment.packet) == nullptr) {
    // The request has been cancelled, so spare the sender its retries.
    dispatcher_.Answer(MakeRefusal(segment.packet, RmppStatus::kNoResources), segment.from);
    return Erase(*entry);
  }
  const RmppReceiver::Step step = entry->receiver.OnSegment(segment.packet);
  if (step.answer) dispatcher_.Answer(*step.answer, segment.from);
  if (step.refused != RmppStatus::kNormal)
    return Break(*entry, RmppError("this end", step.refused));
  if (step.completed) return Complete(*entry);
  if (step.progressed) dispatcher_.loop().ScheduleTimeout(entry->stalled, entry->idle_timeout);
}

Reassemblies::Entry* Reassemblies::Begin(const TransferKey& key, const Incoming& first) {
  if (!Read(first.packet, RmppHeader::kFirst)) return nullptr;
  if (key.ours) {
    TidHolder* requester = dispatcher_.FindRequester(first.packet);
    if (requester == nullptr) {
      dispatcher_.Route(first);  // Which counts it.
      return nullptr;
    }
    requester->OnResponseBegun();
    return &entries_.try_emplace(key, *this, key, first, requester->rmpp_options()).first->second;
  }
  const DispatchClient* responder = dispatcher_.FindResponder(first.packet);
  if (responder == nullptr) {
    dispatcher_.Route(first);  // Which answers it.
    return nullptr;
  }
  if (unfinished_counts_[responder] >= responder->rmpp_options().reassemblies_max) {
    TRACE_STORED(kRmppStop, key.tid, "too many reassemblies");
    dispatcher_.Answer(MakeRefusal(first.packet, RmppStatus::kNoResources), first.from);
    ++dispatcher_.counters().broken_transfers;
    return nullptr;
  }
  ++unfinished_counts_[responder];
  Entry& entry =
      entries_.try_emplace(key, *this, key, first, responder->rmpp_options()).first->second;
  entry.responder = responder;
  return &entry;
}

void Reassemblies::Complete(Entry& entry) {
  if (finished_count_ == kFinishedMax) Erase(finished_.front());
  if (entry.responder != nullptr) --unfinished_counts_[std::exchange(entry.responder, nullptr)];
  entry.stalled.Cancel();
  finished_.PushBack(entry);
  ++finished_count_;
  dispatcher_.loop().Schedule(entry.forgotten, kLinger);
  std::vector<uint8_t> message = entry.receiver.TakeMessage();
  TRACE_STORED(kRmppComplete, entry.key.tid, message.size());
  dispatcher_.Route({entry.first.bytes, message.size(), entry.from, &message});
}

void Reassemblies::OnRefusal(const Incoming& refusal) {
  const auto found = entries_.find(TransferKey::OfReceived(refusal.packet, refusal.from));
  if (found == entries_.end() || found->second.linked()) return;
  const RmppStatus status = Read(refusal.packet, RmppHeader::kStatus);
  const absl::Status cause = RmppError("the peer", status);
  // A sender that has run out of retries has met loss, which asking again may get past.
  Break(found->second, status == RmppStatus::kTooManyRetries
                           ? absl::DeadlineExceededError(cause.message())
                           : cause);
}

void Reassemblies::OnTurnAround(const Incoming& ack) {
  const auto found = entries_.find(TransferKey::OfReceived(ack.packet, ack.from));
  if (found != entries_.end() && found->second.linked()) {
    found->second.reply_window = Read(ack.packet, RmppHeader::kLengthOrWindow);
  }
}

uint32_t Reassemblies::ReplyWindowFor(const TransferKey& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() && !key.ours ? found->second.reply_window : 1;
}

void Reassemblies::OnStalled(Entry& entry) {
  dispatcher_.Answer(MakeRefusal(entry.first.bytes, RmppStatus::kTookTooLong), entry.from);
  Break(entry, absl::DeadlineExceededError("the RMPP response stalled part of the way through"));
}

void Reassemblies::Break(Entry& entry, const absl::Status& cause) {
  TRACE_STORED(kRmppBroken, entry.key.tid, Message(cause));
  ++dispatcher_.counters().broken_transfers;
  TidHolder* requester = entry.key.ours ? dispatcher_.FindRequester(entry.first.bytes) : nullptr;
  Erase(entry);
  if (requester != nullptr) requester->OnResponseBroken(cause);
}

void Reassemblies::Erase(Entry& entry) {
  if (entry.linked()) --finished_count_;
  if (entry.responder != nullptr) --unfinished_counts_[entry.responder];
  entries_.erase(TransferKey(entry.key));
}

void Reassemblies::Forget(const DispatchClient& client) {
  if (unfinished_counts_.erase(&client) == 0) return;
  std::erase_if(entries_, [&](const auto& each) { return each.second.responder == &client; });
}

}  // namespace madrigal::internal
