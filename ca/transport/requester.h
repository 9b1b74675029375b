// The sending half of a QP: it cuts requests into bursts, and for RC repeats them until they are
// acknowledged.
//
// Each burst leads to a response or to a notice from the fabric. The ACK timer runs only after a
// notice, so a peer that is slow or stopped causes no timeout.
#pragma once

#include "madrigal/ca/transport/qp_context.h"
#include "madrigal/ca/transport/send_queue.h"

namespace madrigal::transport {

struct RequesterTimer : internal::ListNode<RequesterTimer> {
  explicit RequesterTimer(Requester& owner) : requester(owner) {}

  Requester& requester;
  Instant deadline;
};

class Requester : public internal::ListNode<Requester> {
 public:
  Requester(QpContext& qp, const ibv_qp_cap& sizes) : qp_(qp), queue_(qp.type(), sizes) {}

  SendQueue& queue() { return queue_; }
  uint32_t psn() const { return next_psn_ & remote::kPsnMask; }
  bool is_draining() const { return qp_.state() == IBV_QPS_SQD && HasBegunOldest(); }

  // These follow the QP's state.
  void Start();
  void Flush();
  void Reset();
  // Does whatever a change of the state or of the queue calls for.
  void Settle();

  // Takes the staged requests.
  void Post();
  // Sends a burst if it may, and stays on the ready list if it could send another.
  void TakeTurn();
  void OnResponse(const Burst& burst);
  void OnNotice(const BurstHeader& notice);
  void OnDeadline();

 private:
  enum class Wait : uint8_t { kNothing, kForAck, kPause };

  void Number(SendRequest& request);
  bool HasBegunOldest() const { return acknowledged_psn_ < highest_psn_ || is_within_message_; }
  bool MaySend();
  BurstHeader HeaderOfNext(const SendRequest& request) const;
  bool Send(const SendRequest& request, const BurstHeader& header);

  void AcknowledgeUpTo(uint64_t psn);
  void Advance(uint64_t psn);
  void TakeData(const Burst& burst);
  void TakeNak(const BurstHeader& nak);
  void Complete(ibv_wc_status status);
  void FailOldest(ibv_wc_status status);

  void ExpectSilence();
  void Retry();
  void GoBack();
  void Pause(Duration length);
  void SetTimer(Wait wait, Duration length);
  void StopTimer();

  QpContext& qp_;
  SendQueue queue_;
  RequesterTimer timer_{*this};
  Wait wait_ = Wait::kNothing;

  // PSNs do not wrap here. The marks are in rising order.
  uint64_t acknowledged_psn_ = 0;
  uint64_t next_psn_ = 0;
  uint64_t highest_psn_ = 0;  // One past the last that has ever been sent.
  uint64_t posted_psn_ = 0;
  uint64_t doubtful_psn_ = 0;  // Something before it has been lost.
  uint64_t next_request_ = 0;  // The one that has `next_psn_`.
  uint64_t posted_reads_ = 0;
  uint32_t attempt_ = 0;
  uint8_t retries_ = 0;  // Since the last progress.
  uint8_t rnr_retries_ = 0;
  bool is_probing_ = false;  // Only one burst goes until the peer takes it.
  bool is_within_message_ = false;
};

}  // namespace madrigal::transport
