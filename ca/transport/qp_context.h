// What the two halves of a QP share with each other and with their adapter.
#pragma once

#include "madrigal/al/base/list.h"
#include "madrigal/ca/transport/completion_queue.h"
#include "madrigal/ca/transport/wire.h"

namespace madrigal::transport {

class Requester;
class Responder;
struct RequesterTimer;

// One for each adapter. The engines put themselves on its lists, and the adapter gives them turns.
struct Workshop {
  Wire wire;
  Regions regions;
  FabricLink& link;
  internal::VerbsListener& listener;
  internal::List<Requester> ready_to_send{};
  internal::List<Responder> owing_acks{};
  internal::List<RequesterTimer> timers{};
  Instant next_deadline = Instant::max();  // No timer is due before it.
};

class QpContext : public ibv_qp_ex {
 public:
  QpContext(Workshop& shared, const ibv_qp& head)
      : ibv_qp_ex{.qp_base = head}, workshop(shared), number(head.qp_num) {}

  ibv_qp_state state() const { return attributes.qp_state; }
  ibv_qp_type type() const { return qp_base.qp_type; }
  bool is_reliable() const { return type() == IBV_QPT_RC; }

  void Raise(ibv_event_type event) {
    workshop.listener.OnAsyncEvent({.element = {.qp = &qp_base}, .event_type = event});
  }
  // Flushes both queues.
  virtual void EnterError() = 0;

  Workshop& workshop;
  const uint32_t number;
  ibv_qp_attr attributes{};
  BurstHeader to_peer;  // With the source, the MTU and, if it is connected, the destination.
  bool signals_all = false;
  bool blocks_own_multicast = false;

 protected:
  ~QpContext() = default;
};

// IBA 9.7.1: how far `psn` is ahead of `base`. Half of all PSNs count as behind it.
constexpr int32_t PsnDistance(uint32_t psn, uint64_t base) {
  return static_cast<int32_t>((psn - static_cast<uint32_t>(base)) << 8) >> 8;
}

}  // namespace madrigal::transport
