#include "madrigal/ca/server/client_quota.h"

#include "madrigal/al/base/status.h"

namespace madrigal::daemon {

using namespace internal;

absl::Status ClientQuota::Admit(size_t bytes) {
  if (pending_ >= limits_.requests_pending) {
    return Error(Code::kResourceExhausted,
                 "this client has {} sends pending, which is the daemon's limits.requests_pending",
                 pending_);
  }
  if (pending_bytes_ + bytes > limits_.queued_bytes) {
    return Error(Code::kResourceExhausted,
                 "this client's pending sends would exceed the daemon's limits.queued_bytes of {}",
                 limits_.queued_bytes);
  }
  ++pending_;
  pending_bytes_ += bytes;
  return absl::OkStatus();
}

void ClientQuota::Release(size_t bytes) {
  --pending_;
  pending_bytes_ -= bytes;
}

bool ClientQuota::AskForSlots(Request& request) {
  const bool at_once = waiting_.empty() && HasRoomFor(request);
  if (at_once) {
    TakeSlots(request);
  } else {
    waiting_.PushBack(request);
  }
  return at_once;
}

void ClientQuota::GiveUpSlots(const Request& request) {
  slots_taken_ -= request.weight;
  if (slots_taken_ == 0) --busy_clients_;
  if (!waiting_.empty() && !give_turns_.pending()) loop_.Post(give_turns_);
}

bool ClientQuota::HasRoomFor(const Request& request) const {
  return slots_taken_ == 0 ||
         slots_taken_ + request.weight <=
             std::min(limits_.requests_in_flight, request.window / busy_clients_);
}

void ClientQuota::TakeSlots(const Request& request) {
  if (slots_taken_ == 0) ++busy_clients_;
  slots_taken_ += request.weight;
}

void ClientQuota::GiveTurns() {
  while (!waiting_.empty() && HasRoomFor(waiting_.front())) {
    Request& request = waiting_.PopFront();
    TakeSlots(request);
    request.OnTurn();
  }
}

}  // namespace madrigal::daemon
