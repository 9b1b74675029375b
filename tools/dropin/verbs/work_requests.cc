#include "madrigal/tools/dropin/verbs/work_requests.h"

#include "madrigal/tools/dropin/verbs/context.h"

namespace madrigal::verbs {
namespace {

using transport::QueuePair;

transport::SendQueue& QueueOf(ibv_qp_ex* qp) { return QueuePair::Of(qp).send_queue(); }

transport::SendRequest& Stage(ibv_qp_ex* qp, ibv_wr_opcode opcode, uint32_t key = 0,
                              uint64_t address = 0) {
  QueueOf(qp).Stage(qp->wr_id, opcode, qp->wr_flags);
  transport::SendRequest& request = QueueOf(qp).newest();
  request.key = key;
  request.address = address;
  return request;
}

void Abort(ibv_qp_ex* qp) {
  QueueOf(qp).TakeError();
  QueueOf(qp).Unstage(QueueOf(qp).posted());
  QueuePair::Of(qp).posting_mutex.unlock();
}

// All of the requests since the start are posted, or none.
int Complete(ibv_qp_ex* qp) {
  int error_number = QueueOf(qp).TakeError();
  if (error_number == 0) error_number = AdapterOf(&qp->qp_base).PostStaged(QueuePair::Of(qp));
  Abort(qp);
  return error_number;
}

template <typename... Arguments>
void RefuseRequest(ibv_qp_ex* qp, Arguments... /*arguments*/) {
  QueueOf(qp).NoteError(EOPNOTSUPP);
}

void SetOperationCalls(ibv_qp_ex& calls) {
  calls.wr_send = [](ibv_qp_ex* qp) { Stage(qp, IBV_WR_SEND); };
  calls.wr_send_imm = [](ibv_qp_ex* qp, __be32 immediate) {
    Stage(qp, IBV_WR_SEND_WITH_IMM).immediate = immediate;
  };
  calls.wr_rdma_read = [](ibv_qp_ex* qp, uint32_t key, uint64_t address) {
    Stage(qp, IBV_WR_RDMA_READ, key, address);
  };
  calls.wr_rdma_write = [](ibv_qp_ex* qp, uint32_t key, uint64_t address) {
    Stage(qp, IBV_WR_RDMA_WRITE, key, address);
  };
  calls.wr_rdma_write_imm = [](ibv_qp_ex* qp, uint32_t key, uint64_t address, __be32 immediate) {
    Stage(qp, IBV_WR_RDMA_WRITE_WITH_IMM, key, address).immediate = immediate;
  };
  calls.wr_atomic_fetch_add = [](ibv_qp_ex* qp, uint32_t key, uint64_t address, uint64_t add) {
    Stage(qp, IBV_WR_ATOMIC_FETCH_AND_ADD, key, address).swap_or_add = add;
  };
  calls.wr_atomic_cmp_swp = [](ibv_qp_ex* qp, uint32_t key, uint64_t address, uint64_t compare,
                               uint64_t swap) {
    transport::SendRequest& request = Stage(qp, IBV_WR_ATOMIC_CMP_AND_SWP, key, address);
    request.compare = compare;
    request.swap_or_add = swap;
  };
  calls.wr_bind_mw = RefuseRequest;
  calls.wr_local_inv = RefuseRequest;
  calls.wr_send_inv = RefuseRequest;
  calls.wr_send_tso = RefuseRequest;
  calls.wr_atomic_write = RefuseRequest;
}

void SetDataCalls(ibv_qp_ex& calls) {
  calls.wr_set_ud_addr = [](ibv_qp_ex* qp, ibv_ah* ah, uint32_t remote_qp, uint32_t q_key) {
    QueueOf(qp).SetDestination(ah, remote_qp, q_key);
  };
  calls.wr_set_xrc_srqn = RefuseRequest;
  calls.wr_set_sge = [](ibv_qp_ex* qp, uint32_t key, uint64_t address, uint32_t length) {
    const ibv_sge sge{address, length, key};
    QueueOf(qp).SetSges({&sge, 1});
  };
  calls.wr_set_sge_list = [](ibv_qp_ex* qp, size_t count, const ibv_sge* sges) {
    QueueOf(qp).SetSges({sges, count});
  };
  calls.wr_set_inline_data = [](ibv_qp_ex* qp, void* bytes, size_t size) {
    QueueOf(qp).AppendInline(bytes, size);
  };
  calls.wr_set_inline_data_list = [](ibv_qp_ex* qp, size_t count, const ibv_data_buf* pieces) {
    for (const ibv_data_buf& piece : std::span(pieces, count))
      QueueOf(qp).AppendInline(piece.addr, piece.length);
  };
}

}  // namespace

void SetWorkRequestCalls(ibv_qp_ex& qp) {
  qp.wr_start = [](ibv_qp_ex* started) { QueuePair::Of(started).posting_mutex.lock(); };
  qp.wr_complete = Complete;
  qp.wr_abort = Abort;
  SetOperationCalls(qp);
  SetDataCalls(qp);
}

}  // namespace madrigal::verbs
