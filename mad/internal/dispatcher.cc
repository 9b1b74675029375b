#include "madrigal/mad/internal/dispatcher.h"

#include "madrigal/al/trace/point.h"
#include "madrigal/mad/internal/pool.h"
#include "madrigal/mad/wire/rules.h"

namespace madrigal::internal {

void Incoming::MoveInto(Mad& mad) const { MadAccess::Assign(mad, packet.first(size), from); }

Dispatcher& Dispatcher::Of(SharedQpObject& qp) {
  Dispatcher* existing = qp.FindChild<Dispatcher>([](Dispatcher&) { return true; });
  return existing != nullptr ? *existing : Make<Dispatcher>(qp);
}

Dispatcher::Dispatcher(SharedQpObject& qp)
    : Object("Dispatcher", qp, Owner::kParent),
      channel_(qp.channel()),
      qp_type_(qp.type()),
      capabilities_(channel_.capabilities()),
      tickets_(capabilities_.first_tid) {
  channel_.set_listener(this);
}

void Dispatcher::OnDestroying() {
  channel_.set_listener(nullptr);
  give_turns_.Cancel();
}

absl::Status Dispatcher::AddClaim(DispatchClient& client, const Claim& claim) {
  TRACE_CALL(kMad);
  for (const Responder& responder : responders_) {
    if (responder.claim.Overlaps(claim)) {
      return Error(Code::kAlreadyExists,
                   "another MAD service already takes one of these methods of class {:#04x}",
                   claim.management_class);
    }
  }
  RETURN_IF_ERROR(channel_.AddClaim(claim));
  responders_.push_back({claim, &client});
  return absl::OkStatus();
}

void Dispatcher::RemoveClient(DispatchClient& client) {
  TRACE_CALL(kMad);
  client.Unlink();
  std::erase_if(responders_, [&](const Responder& responder) {
    if (responder.client == &client) channel_.RemoveClaim(responder.claim);
    return responder.client == &client;
  });
}

void Dispatcher::AskForTurn(DispatchClient& client) {
  if (!client.linked()) waiting_.PushBack(client);
  if (has_room() && !give_turns_.pending()) loop().Post(give_turns_);
}

void Dispatcher::NoteRequestEnded() {
  --in_flight_;
  if (!waiting_.empty() && !give_turns_.pending()) loop().Post(give_turns_);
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
    TRACE_ERROR(kMad, "malformed size={} class={:#04x} lid={}", mad.size(), ClassOf(packet),
                from.lid);
    ++counters_.malformed;
    return;
  }
  TRACE_EVENT(
      kMad, "receive tid={:#x} class={:#04x} method={:#04x} attribute={:#06x} status={:#x} lid={}",
      Read(packet, Header::kTid), ClassOf(packet), MethodOf(packet),
      Read(packet, Header::kAttribute), MadStatusOf(packet), from.lid);
  Route({packet, mad.size(), from});
}

bool Dispatcher::IsWellFormed(ByteView packet) const {
  return Read(packet, Header::kBaseVersion) == kBaseVersion &&
         IsSmpClass(ClassOf(packet)) == (qp_type_ == QpType::kSmi);
}

void Dispatcher::Route(const Incoming& incoming) {
  if (!IsResponse(incoming.packet)) {
    DispatchClient* responder = FindResponder(incoming.packet);
    return responder != nullptr ? responder->OnRequest(incoming) : AnswerUnclaimed(incoming);
  }
  if (TicketHolder* requester = FindRequester(incoming.packet))
    return requester->OnResponse(incoming);
  TRACE_EVENT(kMad, "unmatched tid={:#x}", Read(incoming.packet, Header::kTid));
  ++counters_.unmatched_responses;
}

TicketHolder* Dispatcher::FindRequester(ByteView response) {
  TicketHolder* holder = tickets_.Find(TicketOf(response));
  return holder != nullptr && holder->AwaitsResponse(ClassOf(response)) ? holder : nullptr;
}

DispatchClient* Dispatcher::FindResponder(ByteView request) const {
  for (const Responder& responder : responders_) {
    if (Takes(responder.claim, request)) return responder.client;
  }
  return nullptr;
}

void Dispatcher::AnswerUnclaimed(const Incoming& request) {
  TRACE_EVENT(kMad, "unclaimed tid={:#x}", Read(request.packet, Header::kTid));
  ++counters_.unclaimed_requests;
  Packet response = Packet::FromBytes(request.packet);
  // If it cannot be sent the requester times out, as it would on loss.
  if (MakeUnclaimedResponse(response.bytes)) Send({response.bytes, request.from}).IgnoreError();
}

void Dispatcher::OnSendDone(Ticket ticket, const absl::Status& status) {
  // A response that overtook the completion has already ended the send.
  if (TicketHolder* holder = tickets_.Find(ticket)) holder->OnSendDone(status);
}

void Dispatcher::OnRequestExpired(Ticket ticket) {
  if (TicketHolder* holder = tickets_.Find(ticket)) holder->OnRequestExpired();
}

}  // namespace madrigal::internal
