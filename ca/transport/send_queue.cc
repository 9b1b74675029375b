#include "madrigal/ca/transport/send_queue.h"

#include <cstring>

#include "madrigal/ca/transport/memory.h"

namespace madrigal::transport {

// IBA 10.8.2. The bits are also those of ibv_qp_create_send_ops_flags.
uint64_t OperationsOf(ibv_qp_type type) {
  constexpr uint64_t kSends = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM;
  constexpr uint64_t kWrites = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM;
  constexpr uint64_t kReads = IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP |
                              IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD;
  return kSends | (type != IBV_QPT_UD ? kWrites : 0) | (type == IBV_QPT_RC ? kReads : 0);
}

SendQueue::SendQueue(ibv_qp_type type, const ibv_qp_cap& sizes)
    : type_(type),
      depth_(sizes.max_send_wr),
      sges_max_(sizes.max_send_sge),
      inline_bytes_max_(sizes.max_inline_data),
      requests_(std::make_unique_for_overwrite<SendRequest[]>(depth_)),
      sges_(std::make_unique_for_overwrite<ibv_sge[]>(size_t{depth_} * sges_max_)),
      inline_bytes_(std::make_unique_for_overwrite<uint8_t[]>(size_t{depth_} * inline_bytes_max_)) {
}

void SendQueue::NoteError(int error_number) {
  if (error_ == 0) error_ = error_number;
}

void SendQueue::CheckDestination() {
  if (type_ == IBV_QPT_UD && staged_ > posted_ && !newest().has_destination) NoteError(EINVAL);
}

int SendQueue::TakeError() {
  CheckDestination();
  return std::exchange(error_, 0);
}

void SendQueue::Stage(uint64_t id, ibv_wr_opcode opcode, unsigned flags) {
  CheckDestination();
  if (Raw(opcode) > IBV_WR_ATOMIC_FETCH_AND_ADD) NoteError(EOPNOTSUPP);
  if (error_ == 0 && (OperationsOf(type_) >> opcode & 1) == 0) NoteError(EINVAL);
  if (staged_ - freed_.load(std::memory_order_acquire) >= depth_) NoteError(ENOMEM);
  if (error_ != 0) return;
  const size_t place = staged_++ % depth_;
  requests_[place] = {.id = id,
                      .opcode = opcode,
                      .flags = flags & ~unsigned{IBV_SEND_INLINE},
                      .sges = {sges_.get() + place * sges_max_, 0},
                      .inline_bytes = inline_bytes_.get() + place * inline_bytes_max_};
}

void SendQueue::SetSges(std::span<const ibv_sge> sges) {
  if (sges.size() > sges_max_ || staged_ == posted_) NoteError(EINVAL);
  if (error_ != 0) return;
  SendRequest& request = newest();
  request.sges = {request.sges.data(), sges.size()};
  std::ranges::copy(sges, request.sges.begin());
  request.flags &= ~unsigned{IBV_SEND_INLINE};
  request.length = LengthOf(sges);
}

void SendQueue::AppendInline(const void* bytes, size_t size) {
  SendRequest& request = newest();
  if (staged_ == posted_ || request.is_read() || !request.sges.empty()) NoteError(EINVAL);
  if (size > inline_bytes_max_ - request.length) NoteError(ENOMEM);
  if (error_ != 0) return;
  if (size > 0) std::memcpy(request.inline_bytes + request.length, bytes, size);
  request.flags |= IBV_SEND_INLINE;
  request.length += size;
}

void SendQueue::SetDestination(const ibv_ah* ah, uint32_t qp, uint32_t q_key) {
  if (ah == nullptr || type_ != IBV_QPT_UD) return NoteError(EINVAL);
  SendRequest& request = newest();
  request.has_destination = true;
  request.destination = static_cast<const AddressHandle*>(ah)->attributes;
  request.destination_qp = qp & remote::kQpNumberMask;
  request.key = q_key;
}

void SendQueue::Stage(const ibv_send_wr& request) {
  Stage(request.wr_id, request.opcode, request.send_flags);
  if (request.num_sge < 0) NoteError(EINVAL);
  if (error_ != 0) return;
  SendRequest& staged = newest();
  staged.immediate = request.imm_data;
  if (type_ == IBV_QPT_UD) {
    SetDestination(request.wr.ud.ah, request.wr.ud.remote_qpn, request.wr.ud.remote_qkey);
  } else if (staged.is_atomic()) {
    const bool swaps = request.opcode == IBV_WR_ATOMIC_CMP_AND_SWP;
    staged.key = request.wr.atomic.rkey;
    staged.address = request.wr.atomic.remote_addr;
    staged.compare = request.wr.atomic.compare_add;
    staged.swap_or_add = swaps ? request.wr.atomic.swap : request.wr.atomic.compare_add;
  } else {
    staged.key = request.wr.rdma.rkey;
    staged.address = request.wr.rdma.remote_addr;
  }
  const std::span<const ibv_sge> sges(request.sg_list, static_cast<size_t>(request.num_sge));
  if ((request.send_flags & IBV_SEND_INLINE) == 0 || staged.is_read()) return SetSges(sges);
  for (const ibv_sge& sge : sges) AppendInline(reinterpret_cast<const void*>(sge.addr), sge.length);
}

}  // namespace madrigal::transport
