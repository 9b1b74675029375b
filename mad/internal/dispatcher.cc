#include "madrigal/mad/internal/dispatcher.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/internal/outgoing_transfer.h"
#include "madrigal/mad/internal/pool.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {

void Incoming::MoveInto(Mad& mad) const {
  if (reassembled != nullptr) return MadAccess::Assign(mad, std::move(*reassembled), from);
  MadAccess::Assign(mad, packet.first(size), from);
}

Dispatcher& Dispatcher::Of(SharedQpObject& qp) {
  Dispatcher* existing = qp.FindChild<Dispatcher>([](Dispatcher&) { return true; });
  return existing != nullptr ? *existing : Make<Dispatcher>(qp);
}

Dispatcher::Dispatcher(SharedQpObject& qp, const char* kind)
    : Object(kind, qp, Owner::kParent),
      channel_(qp.channel()),
      qp_type_(qp.type()),
      capabilities_(channel_.capabilities()),
      tids_(capabilities_.first_tid) {
  channel_.set_listener(this);
}

void Dispatcher::OnDestroying() {
  channel_.set_listener(nullptr);
  give_turns_.Cancel();
  reassemblies_.Clear();
}

absl::Status Dispatcher::RegisterMethods(DispatchClient& client,
                                         const MethodRegistration& registration) {
  TRACE_CALL(kMad);
  UnregisterAllMethods([&](const Responder& other) {
    return other.client == nullptr && other.registration.Overlaps(registration);
  });
  for (const Responder& responder : responders_) {
    if (responder.registration.Overlaps(registration)) {
      return Error(Code::kAlreadyExists,
                   "another MAD service already takes one of these methods of class {:#04x}",
                   registration.management_class);
    }
  }
  // Listed first, since requests and rival registrations can come while the provider waits.
  responders_.push_back({registration, &client});
  absl::Status status = CallProvider([&] { return channel_.RegisterMethods(registration); });
  if (!status.ok()) {
    std::erase_if(responders_, [&](const Responder& responder) {
      return responder.client == &client && responder.registration == registration;
    });
  }
  return status;
}

bool Dispatcher::UnregisterMethods(const MethodRegistration& registration) {
  const size_t before = responders_.size();
  UnregisterAllMethods([&](const Responder& responder) {
    return responder.client != nullptr && responder.registration == registration;
  });
  return responders_.size() < before;
}

void Dispatcher::RemoveClient(DispatchClient& client) {
  TRACE_CALL(kMad);
  client.Unlink();
  reassemblies_.Forget(client);
  UnregisterAllMethods([&](const Responder& responder) { return responder.client == &client; });
  const bool responders_remain = std::ranges::any_of(
      responders_, [](const Responder& each) { return each.client != nullptr; });
  if (!responders_remain) UnregisterAllMethods([](const Responder&) { return true; });
}

void Dispatcher::UnregisterAllMethods(absl::FunctionRef<bool(const Responder&)> matches) {
  std::erase_if(responders_, [&](const Responder& responder) {
    if (matches(responder)) channel_.UnregisterMethods(responder.registration);
    return matches(responder);
  });
}

absl::Status Dispatcher::RegisterAcksOf(ByteView response) {
  const Packet ack = MakeAck(response, 0, 0);
  if (std::ranges::any_of(
          responders_, [&](const Responder& each) { return Takes(each.registration, ack.bytes); }))
    return absl::OkStatus();
  MethodRegistration registration{Raw(ClassOf(response)), ack.Get(Header::kClassVersion),
                                  HasOui(ClassOf(response)) ? ack.Get(VendorHeader::kOui) : 0};
  registration.methods.set(Raw(MethodOf(ack.bytes)) % kResponseBit);
  RETURN_IF_ERROR(WithContext("the ACKs of a long response could not arrive",
                              channel_.RegisterMethods(registration)));
  responders_.push_back({registration, nullptr});
  return absl::OkStatus();
}

void Dispatcher::AskForTurn(DispatchClient& client) {
  if (!client.linked()) waiting_.PushBack(client);
  if (has_room() && !give_turns_.pending()) loop().Post(give_turns_);
}

void Dispatcher::NoteRequestEnded() {
  --in_flight_;
  Dispatcher::OnSlotsFreed();
}

void Dispatcher::OnSlotsFreed() {
  if (!waiting_.empty() && !give_turns_.pending()) loop().Post(give_turns_);
}

void Dispatcher::OnOverdue(size_t count) {
  if (!overdue_listeners_.empty()) overdue_listeners_.front().OnOverdue(count);
}

void Dispatcher::GiveTurns() {
  while (has_room() && !waiting_.empty()) waiting_.PopFront().OnTurn();
}

void Dispatcher::OnReceive(ByteView mad, const Address& from) {
  TRACE_CALL(kMad);
  std::optional<Packet> padded;
  if (mad.size() != kMadSize) padded = Packet::FromBytes(mad);
  const ByteView packet = padded ? padded->bytes : mad;
  if (mad.size() < kCommonHeaderSize || mad.size() > kMadSize || !IsWellFormed(packet)) {
    TRACE_STORED(kMalformed, mad.size(), ClassOf(packet), from.lid);
    ++counters_.malformed;
    return;
  }
  TRACE_STORED(kReceive, Read(packet, Header::kTid), ClassOf(packet), MethodOf(packet),
               Read(packet, Header::kAttribute), MadStatusOf(packet), from.lid);
  const Incoming incoming{packet, mad.size(), from};
  if (IsRmpp(packet)) {
    RouteRmpp(incoming);
  } else {
    Route(incoming);
  }
}

bool Dispatcher::IsWellFormed(ByteView packet) const {
  return Read(packet, Header::kBaseVersion) == kBaseVersion &&
         IsSmpClass(ClassOf(packet)) == (qp_type_ == QpType::kSmi);
}

void Dispatcher::RouteRmpp(const Incoming& incoming) {
  const ByteView packet = incoming.packet;
  const RmppType type = RmppTypeOf(packet);
  if (IsResponse(packet) && Read(packet, RmppHeader::kVersion) == 0 && type == RmppType{0}) {
    // Nothing below the sender has made segments of it, as on ibsim, which keeps the first 256
    // bytes.
    return Route({packet, incoming.size, incoming.from, nullptr, incoming.size == kMadSize});
  }
  const RmppStatus fault = CheckRmppHeader(packet);
  if (fault != RmppStatus::kNormal) ++counters_.malformed;
  const bool is_refusal = type == RmppType::kStop || type == RmppType::kAbort;
  if (fault == RmppStatus::kNormal) {
    if (type == RmppType::kData) return reassemblies_.OnData(incoming);
    if (is_refusal) {
      reassemblies_.OnRefusal(incoming);
    } else {
      reassemblies_.OnTurnAround(incoming);
    }
  }
  const auto transfer = outgoing_transfers_.find(TransferKey::OfReceived(packet, incoming.from));
  if (transfer != outgoing_transfers_.end() && type != RmppType::kData)
    return transfer->second->OnPacket(packet);
  // Answering a bad refusal could go back and forth for ever.
  if (fault != RmppStatus::kNormal && !is_refusal)
    Answer(MakeRefusal(packet, fault), incoming.from);
}

void Dispatcher::Route(const Incoming& incoming) {
  if (!IsResponse(incoming.packet)) {
    DispatchClient* responder = FindResponder(incoming.packet);
    if (outgoing_transfers_.contains(TransferKey::OfReceived(incoming.packet, incoming.from))) {
      if (responder != nullptr) responder->OnRepeatHeldBack();
      return;
    }
    return responder != nullptr ? responder->OnRequest(incoming) : AnswerUnclaimed(incoming);
  }
  if (TidHolder* requester = FindRequester(incoming.packet)) return requester->OnResponse(incoming);
  TRACE_STORED(kUnmatched, Read(incoming.packet, Header::kTid));
  ++counters_.unmatched_responses;
}

TidHolder* Dispatcher::FindRequester(ByteView response) {
  TidHolder* holder = tids_.Find(TidLowOf(response));
  return holder != nullptr && holder->AwaitsResponse(ClassOf(response)) ? holder : nullptr;
}

DispatchClient* Dispatcher::FindResponder(ByteView request) const {
  for (const Responder& responder : responders_) {
    if (Takes(responder.registration, request)) return responder.client;
  }
  return nullptr;
}

void Dispatcher::AnswerUnclaimed(const Incoming& request) {
  TRACE_STORED(kUnclaimed, Read(request.packet, Header::kTid));
  ++counters_.unclaimed_requests;
  Packet response = Packet::FromBytes(request.packet);
  if (MakeUnclaimedResponse(response.bytes)) Answer(response, request.from);
}

void Dispatcher::OnSendDone(TidLow tid_low, const absl::Status& status) {
  // A response that overtook the completion has already ended the send.
  if (TidHolder* holder = HolderOf(tid_low)) holder->OnSendDone(status);
}

void Dispatcher::OnRequestExpired(TidLow tid_low) {
  if (TidHolder* holder = HolderOf(tid_low)) holder->OnRequestExpired();
}

}  // namespace madrigal::internal
