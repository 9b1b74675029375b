// Bounds one client's sends, and makes its requests wait when it has had its share.
//
// A port's window is divided among the clients that have requests out. No client ever waits for
// another, so one whose targets are silent holds up nobody.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/ca/server/policy.h"

namespace madrigal::daemon {

class ClientQuota {
 public:
  class Request : public internal::ListNode<Request> {
   public:
    virtual void OnTurn() = 0;

    size_t weight = 1;  // How many slots it takes.
    size_t window = 0;  // The provider's limit on requests in flight.

   protected:
    ~Request() = default;
  };

  // `busy_clients` is one count for all clients.
  ClientQuota(internal::EventLoop& loop, const Limits& limits, size_t& busy_clients)
      : loop_(loop), limits_(limits), busy_clients_(busy_clients) {}

  size_t pending() const { return pending_; }
  size_t& cm_id_count() { return cm_id_count_; }

  // Each send that the daemon must remember.
  absl::Status Admit(size_t bytes);
  void Release(size_t bytes);

  // Returns whether the request may start now. Otherwise OnTurn() says when.
  bool AskForSlots(Request& request);
  void GiveUpSlots(const Request& request);

 private:
  bool HasRoomFor(const Request& request) const;
  void TakeSlots(const Request& request);
  void GiveTurns();

  internal::EventLoop& loop_;
  const Limits& limits_;
  size_t& busy_clients_;
  size_t pending_ = 0;
  size_t pending_bytes_ = 0;
  size_t cm_id_count_ = 0;
  size_t slots_taken_ = 0;
  internal::List<Request> waiting_;
  internal::Task give_turns_{[this] { GiveTurns(); }};
};

}  // namespace madrigal::daemon
