// A QP: its state, and the two halves that the state governs.
#pragma once

#include <mutex>

#include "madrigal/ca/transport/requester.h"
#include "madrigal/ca/transport/responder.h"

namespace madrigal::transport {

class QueuePair final : public QpContext {
 public:
  static QueuePair& Of(ibv_qp_ex* qp) { return *static_cast<QueuePair*>(qp); }
  static QueuePair& Of(ibv_qp* qp) { return Of(reinterpret_cast<ibv_qp_ex*>(qp)); }

  QueuePair(Workshop& shared, const ibv_qp& head, const ibv_qp_cap& sizes);

  // The change has been checked. `port_mtu` is given if the change has named a port.
  void Modify(const ibv_qp_attr& change, int mask, std::optional<Mtu> port_mtu);
  ibv_qp_attr Query() const;
  void EnterError() override;
  // Takes its completions out of its CQs.
  void ForgetCompletions();

  SendQueue& send_queue() { return requester_.queue(); }
  // Each returns 0 or an error number.
  int PostStaged();
  int PostReceives(ibv_recv_wr* requests, ibv_recv_wr** refused);

  const Responder& responder() const { return responder_; }
  void OnBurst(const Burst& burst);

  // Held while sends are staged, and taken before the adapter's lock.
  std::mutex posting_mutex;
  std::vector<std::pair<Gid, Lid>> groups;

 private:
  void Reset();

  Requester requester_;
  Responder responder_;
};

}  // namespace madrigal::transport
