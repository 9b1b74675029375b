// Posted sends, from the moment that they are written until their slots come free.
//
// Requests are numbered for ever, and pass these marks in turn: staged, posted, completed and
// freed. Staging needs only the QP's posting lock, since the adapter does not look beyond the
// posted mark.
#pragma once

#include <atomic>
#include <memory>

#include <infiniband/verbs.h>

#include "madrigal/ca/protocol/burst.h"

namespace madrigal::transport {

struct AddressHandle : ibv_ah {
  ibv_ah_attr attributes;
};

struct SendRequest {
  uint64_t id;
  ibv_wr_opcode opcode;
  unsigned flags;
  uint32_t immediate;
  uint32_t key;  // The R_Key or the Q_Key.
  uint64_t address;
  uint64_t swap_or_add;
  uint64_t compare;
  // Of a datagram. The attributes are copied, so that their handle may go at any time.
  bool has_destination;
  uint32_t destination_qp;
  ibv_ah_attr destination;

  uint64_t length;
  std::span<ibv_sge> sges;
  uint8_t* inline_bytes;

  // The requester's.
  uint64_t first_psn;
  uint64_t end_psn;
  uint64_t earlier_reads;  // How many reads and atomics the QP had before this one.
  ibv_wc_status fault;     // What it ends with when its turn comes.

  bool is_atomic() const {
    return opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
  }
  // Whether its response brings data.
  bool is_read() const { return opcode == IBV_WR_RDMA_READ || is_atomic(); }
  bool is_inline() const { return (flags & IBV_SEND_INLINE) != 0 && !is_read(); }
};

// The operations that a type of QP has, as bits numbered by ibv_wr_opcode.
uint64_t OperationsOf(ibv_qp_type type);

class SendQueue {
 public:
  SendQueue(ibv_qp_type type, const ibv_qp_cap& sizes);

  // Each of these notes the first error, and does nothing after one.
  void Stage(uint64_t id, ibv_wr_opcode opcode, unsigned flags);
  void SetSges(std::span<const ibv_sge> sges);
  void AppendInline(const void* bytes, size_t size);
  void SetDestination(const ibv_ah* ah, uint32_t qp, uint32_t q_key);
  void Stage(const ibv_send_wr& request);
  void NoteError(int error_number);
  // The request that is being staged, or after an error one that counts for nothing.
  SendRequest& newest() { return error_ == 0 && staged_ > posted_ ? At(staged_ - 1) : discarded_; }
  int TakeError();

  uint64_t staged() const { return staged_; }
  void Unstage(uint64_t mark) { staged_ = mark; }

  // The rest needs the adapter's lock.
  uint64_t posted() const { return posted_; }
  uint64_t completed() const { return completed_; }
  bool empty() const { return completed_ == posted_; }
  SendRequest& At(uint64_t number) { return requests_[number % depth_]; }
  SendRequest& oldest() { return At(completed_); }
  SendRequest& PostNext() { return At(posted_++); }
  void CompleteOldest() { ++completed_; }
  std::atomic<uint64_t>& freed() { return freed_; }
  void Clear() { freed_ = completed_ = staged_ = posted_; }

 private:
  void CheckDestination();

  const ibv_qp_type type_;
  const uint32_t depth_;
  const uint32_t sges_max_;
  const uint32_t inline_bytes_max_;
  const std::unique_ptr<SendRequest[]> requests_;
  const std::unique_ptr<ibv_sge[]> sges_;
  const std::unique_ptr<uint8_t[]> inline_bytes_;
  SendRequest discarded_{};
  int error_ = 0;
  uint64_t staged_ = 0;
  uint64_t posted_ = 0;
  uint64_t completed_ = 0;
  std::atomic<uint64_t> freed_ = 0;
};

}  // namespace madrigal::transport
