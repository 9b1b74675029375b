// The receiving half of a QP: it checks each request, carries it out, and for RC answers it.
#pragma once

#include "madrigal/ca/transport/qp_context.h"
#include "madrigal/ca/transport/receive_queue.h"

namespace madrigal::transport {

class Responder : public internal::ListNode<Responder> {
 public:
  Responder(QpContext& qp, const ibv_qp_cap& sizes)
      : qp_(qp), queue_(sizes.max_recv_wr, sizes.max_recv_sge) {}

  ReceiveQueue& queue() { return queue_; }
  uint32_t psn() const { return expected_psn_; }

  // These follow the QP's state.
  void Start();
  void Flush();
  void Reset();

  // Whether an unreliable message would be dropped only because the program has yet to take the
  // completions of its receives, and to post new ones.
  bool IsProgramBehind(const BurstHeader& request) const;
  // The wire must have room to respond.
  void OnRequest(const Burst& burst);
  void SendAck();

 private:
  // What became of a request.
  enum class Verdict : uint8_t {
    kDone,
    kNotReady,
    kInvalid,
    kAccessDenied,
    kReceiveTooShort,
    kReceiveUnusable,
  };

  struct AtomicResult {
    uint32_t psn = UINT32_MAX;
    uint64_t original = 0;
  };

  bool is_ready() const { return qp_.state() >= IBV_QPS_RTR && qp_.state() <= IBV_QPS_SQE; }
  void TakeDatagram(const Burst& burst);
  bool WriteGrh(const BurstHeader& header);
  void TakeUnreliable(const Burst& burst);
  void TakeReliable(const Burst& burst);
  void TakeDuplicate(const Burst& burst);

  Verdict Execute(const Burst& burst);
  bool ContinuesMessage(const BurstHeader& header) const;
  Verdict ExecuteSend(const Burst& burst);
  Verdict ExecuteWrite(const Burst& burst);
  Verdict ExecuteRead(const BurstHeader& request);
  Verdict ExecuteAtomic(const BurstHeader& request);
  bool Allows(unsigned access) const;

  bool HoldReceive();
  bool ResolveReceive(uint64_t offset, uint64_t size, Pieces& target) const;
  void CompleteReceive(const BurstHeader& last, ibv_wc_opcode opcode);
  void FailReceive(ibv_wc_status status);
  void Reject(Verdict verdict);

  BurstHeader Response(Opcode opcode, uint32_t psn) const;
  void SendAtomicResponse(const AtomicResult& result);
  void SendNak(remote::Syndrome syndrome);
  void DropInSilence(const BurstHeader& request);

  QpContext& qp_;
  ReceiveQueue queue_;
  Receive receive_;
  bool holds_receive_ = false;

  uint32_t expected_psn_ = 0;
  std::optional<BurstHeader> unfinished_;     // The latest burst of a message that goes on.
  std::optional<uint32_t> attempt_;           // The requester's latest.
  std::optional<uint32_t> attempt_with_nak_;  // It has had a NAK for the expected PSN.
  std::array<AtomicResult, kReadsInFlightMax> atomic_results_;
  size_t atomic_count_ = 0;
};

}  // namespace madrigal::transport
