#include "madrigal/ca/transport/queue_pair.h"

#include "madrigal/ca/transport/qp_attributes.h"

namespace madrigal::transport {

QueuePair::QueuePair(Workshop& shared, const ibv_qp& head, const ibv_qp_cap& sizes)
    : QpContext(shared, head), requester_(*this, sizes), responder_(*this, sizes) {
  attributes.cap = sizes;
}

void QueuePair::Modify(const ibv_qp_attr& change, int mask, std::optional<Mtu> port_mtu) {
  const ibv_qp_state from = state();
  const ibv_qp_state to = (mask & IBV_QP_STATE) != 0 ? change.qp_state : from;
  qp_base.state = to;
  if (to == IBV_QPS_RESET) return Reset();
  if (to == IBV_QPS_ERR) return EnterError();
  ApplyChange(change, mask, attributes);
  attributes.qp_state = to;
  if (type() == IBV_QPT_UD && port_mtu) attributes.path_mtu = static_cast<ibv_mtu>(*port_mtu);
  to_peer = HeaderTo(attributes.ah_attr);
  to_peer.source_qp = number;
  to_peer.destination_qp = attributes.dest_qp_num;
  to_peer.mtu = std::max(static_cast<Mtu>(attributes.path_mtu), Mtu::k256);
  if (to == IBV_QPS_RTR) responder_.Start();
  if (from == IBV_QPS_RTR) requester_.Start();
  requester_.Settle();
}

ibv_qp_attr QueuePair::Query() const {
  ibv_qp_attr now = attributes;
  now.cur_qp_state = state();
  if (state() >= IBV_QPS_RTR && type() != IBV_QPT_UD) now.rq_psn = responder_.psn();
  if (state() >= IBV_QPS_RTS) now.sq_psn = requester_.psn();
  now.sq_draining = requester_.is_draining() ? 1 : 0;
  return now;
}

void QueuePair::EnterError() {
  if (std::exchange(attributes.qp_state, IBV_QPS_ERR) == IBV_QPS_ERR) return;
  requester_.Flush();
  responder_.Flush();
  if (qp_base.srq != nullptr) Raise(IBV_EVENT_QP_LAST_WQE_REACHED);
}

void QueuePair::Reset() {
  attributes = {.cap = attributes.cap};
  ForgetCompletions();
  requester_.Reset();
  responder_.Reset();
}

void QueuePair::ForgetCompletions() {
  CompletionQueue::Of(qp_base.send_cq).Forget(number);
  CompletionQueue::Of(qp_base.recv_cq).Forget(number);
}

int QueuePair::PostStaged() {
  if (state() < IBV_QPS_RTS) {
    send_queue().Unstage(send_queue().posted());
    return EINVAL;
  }
  requester_.Post();
  return 0;
}

int QueuePair::PostReceives(ibv_recv_wr* requests, ibv_recv_wr** refused) {
  if (state() == IBV_QPS_RESET || qp_base.srq != nullptr) {
    *refused = requests;
    return EINVAL;
  }
  const int error_number = responder_.queue().Post(requests, refused);
  if (state() == IBV_QPS_ERR) responder_.Flush();
  return error_number;
}

void QueuePair::OnBurst(const Burst& burst) {
  const BurstHeader& header = burst.header;
  if (IsRequest(header.opcode)) return responder_.OnRequest(burst);
  if (!is_reliable() || (state() != IBV_QPS_RTS && state() != IBV_QPS_SQD) ||
      header.source_qp != attributes.dest_qp_num) {
    return;
  }
  if (IsResponse(header.opcode)) {
    requester_.OnResponse(burst);
  } else if (header.opcode <= Opcode::kPeerGone) {
    requester_.OnNotice(header);
  }
}

}  // namespace madrigal::transport
