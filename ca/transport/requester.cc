#include "madrigal/ca/transport/requester.h"

#include "madrigal/al/provider/verbs_timers.h"
#include "madrigal/ca/transport/qp_attributes.h"

namespace madrigal::transport {
namespace {

using remote::BytesOf;
using remote::Syndrome;

// What may be unacknowledged. It stands in for a link's credits, and bounds what the fabric queues.
constexpr uint32_t kWindowBytes = remote::BurstRings::kCapacity / 2;
constexpr Duration kHeldUpPause = std::chrono::milliseconds(50);
// IBA 10.2.4: in a send's Q_Key, this bit stands for the key of the sending QP.
constexpr uint32_t kUseOwnQKey = 0x8000'0000;

struct Operation {
  Opcode on_wire;
  ibv_wc_opcode in_completion;
  bool has_immediate;
};

// Indexed by ibv_wr_opcode.
constexpr Operation kOperations[] = {{Opcode::kWrite, IBV_WC_RDMA_WRITE, false},
                                     {Opcode::kWrite, IBV_WC_RDMA_WRITE, true},
                                     {Opcode::kSend, IBV_WC_SEND, false},
                                     {Opcode::kSend, IBV_WC_SEND, true},
                                     {Opcode::kReadRequest, IBV_WC_RDMA_READ, false},
                                     {Opcode::kCompareSwap, IBV_WC_COMP_SWAP, false},
                                     {Opcode::kFetchAdd, IBV_WC_FETCH_ADD, false}};

ibv_wc_status StatusOfNak(Syndrome syndrome) {
  switch (syndrome) {
    case Syndrome::kInvalidRequest:
      return IBV_WC_REM_INV_REQ_ERR;
    case Syndrome::kRemoteAccessError:
      return IBV_WC_REM_ACCESS_ERR;
    case Syndrome::kRemoteOperationalError:
      return IBV_WC_REM_OP_ERR;
    default:
      return IBV_WC_BAD_RESP_ERR;
  }
}

}  // namespace

void Requester::Start() {
  acknowledged_psn_ = next_psn_ = highest_psn_ = posted_psn_ = qp_.attributes.sq_psn;
  next_request_ = queue_.posted();
  retries_ = rnr_retries_ = 0;
  is_probing_ = is_within_message_ = false;
}

void Requester::Flush() {
  while (!queue_.empty()) Complete(IBV_WC_WR_FLUSH_ERR);
  // A UC QP may go on, and its peer sees by the gap that a message was cut short.
  acknowledged_psn_ = next_psn_ = highest_psn_ = posted_psn_;
  next_request_ = queue_.posted();
  is_within_message_ = false;
  StopTimer();
}

void Requester::Reset() {
  queue_.Clear();
  Flush();
  ++attempt_;
}

void Requester::Post() {
  while (queue_.posted() < queue_.staged()) Number(queue_.PostNext());
  if (qp_.state() == IBV_QPS_ERR || qp_.state() == IBV_QPS_SQE) return Flush();
  Settle();
}

void Requester::Number(SendRequest& request) {
  const Mtu mtu = qp_.to_peer.mtu;
  const uint64_t length_max = qp_.type() == IBV_QPT_UD ? BytesOf(mtu) : kMessageBytesMax;
  const bool fits =
      request.is_atomic() ? request.length == sizeof(uint64_t) : request.length <= length_max;
  request.fault = fits ? IBV_WC_SUCCESS : IBV_WC_LOC_LEN_ERR;
  request.first_psn = posted_psn_;
  request.end_psn = posted_psn_ += fits ? remote::PacketsFor(request.length, mtu) : 1;
  request.earlier_reads = posted_reads_;
  if (request.is_read()) ++posted_reads_;
}

bool Requester::MaySend() {
  if (next_request_ == queue_.posted() || wait_ == Wait::kPause) return false;
  const SendRequest& request = queue_.At(next_request_);
  const bool has_begun = request.first_psn < highest_psn_;
  if (qp_.state() != IBV_QPS_RTS && (qp_.state() != IBV_QPS_SQD || !has_begun)) return false;
  const uint64_t window = is_probing_ ? 1 : kWindowBytes / BytesOf(qp_.to_peer.mtu);
  if (request.fault != IBV_WC_SUCCESS || next_psn_ - acknowledged_psn_ >= window) return false;
  const uint64_t reads_in_flight = request.earlier_reads - queue_.oldest().earlier_reads;
  if (reads_in_flight == 0) return true;
  return (request.flags & IBV_SEND_FENCE) == 0 &&
         (!request.is_read() || reads_in_flight < qp_.attributes.max_rd_atomic);
}

BurstHeader Requester::HeaderOfNext(const SendRequest& request) const {
  const Operation& operation = kOperations[request.opcode];
  BurstHeader header = qp_.to_peer;
  header.key = request.key;
  if (request.has_destination) {
    header = HeaderTo(request.destination);
    header.source_qp = qp_.number;
    header.destination_qp = request.destination_qp;
    header.mtu = qp_.to_peer.mtu;
    header.key = (request.key & kUseOwnQKey) != 0 ? qp_.attributes.qkey : request.key;
  }
  header.opcode = operation.on_wire;
  if (operation.has_immediate) header.flags |= BurstHeader::kImmediate;
  if ((request.flags & IBV_SEND_SOLICITED) != 0) header.flags |= BurstHeader::kSolicited;
  header.psn = psn();
  header.attempt = attempt_;
  header.length = static_cast<uint32_t>(request.length);
  header.offset = static_cast<uint32_t>(next_psn_ - request.first_psn) * BytesOf(header.mtu);
  const uint32_t size = std::min(header.length - header.offset, remote::kBurstBytesMax);
  (request.is_read() ? header.read_size : header.size) = size;
  header.immediate = request.immediate;
  header.address = request.address;
  header.swap_or_add = request.swap_or_add;
  header.compare = request.compare;
  return header;
}

// The keys of a read are checked when its data comes, so the responder's objection comes first.
bool Requester::Send(const SendRequest& request, const BurstHeader& header) {
  Workshop& workshop = qp_.workshop;
  if (request.is_read() || request.is_inline()) {
    const uint32_t offset = request.is_read() ? 0 : header.offset;
    workshop.wire.Send({header, {request.inline_bytes + offset, header.size}});
    return true;
  }
  Pieces source;
  return workshop.regions.Resolve(qp_.qp_base.pd, request.sges, header.offset, header.size,
                                  /*access=*/0, source) &&
         workshop.wire.SendFrom(header, source);
}

void Requester::TakeTurn() {
  if (!MaySend()) return;
  SendRequest& request = queue_.At(next_request_);
  const BurstHeader header = HeaderOfNext(request);
  if (Send(request, header)) {
    next_psn_ += remote::PacketsFor(header.size + header.read_size, header.mtu);
    highest_psn_ = std::max(highest_psn_, next_psn_);
    if (next_psn_ == request.end_psn) ++next_request_;
    if (!qp_.is_reliable()) Advance(next_psn_);
  } else {
    request.fault = IBV_WC_LOC_PROT_ERR;
  }
  Settle();
}

void Requester::OnResponse(const Burst& burst) {
  const BurstHeader& header = burst.header;
  const bool is_current = header.attempt == attempt_;
  const bool brings_data = header.opcode >= Opcode::kReadResponse;
  const int64_t distance = PsnDistance(header.psn, acknowledged_psn_);
  const auto sent = static_cast<int64_t>(highest_psn_ - acknowledged_psn_);
  // IBA 9.7.6.1.7: a ghost, as when the two ends disagree on the first PSN, acknowledges nothing.
  if (distance < 0 || distance > sent || (distance == sent && header.opcode != Opcode::kAck)) {
    if (is_current) ExpectSilence();
    return;
  }
  const uint64_t psn = acknowledged_psn_ + static_cast<uint64_t>(distance);
  AcknowledgeUpTo(psn);
  if (acknowledged_psn_ < psn) {
    // IBA 9.7.5.2.2: it passes a read whose data has not come, which implies a NAK.
    if (is_current) Retry();
  } else if (brings_data) {
    TakeData(burst);
  } else if (header.opcode == Opcode::kNak) {
    TakeNak(header);
  }
  Settle();
}

void Requester::AcknowledgeUpTo(uint64_t psn) {
  while (acknowledged_psn_ < psn && !queue_.oldest().is_read())
    Advance(std::min(psn, queue_.oldest().end_psn));
}

// `psn` lies within the oldest request, or at its end.
void Requester::Advance(uint64_t psn) {
  acknowledged_psn_ = psn;
  retries_ = rnr_retries_ = 0;
  is_probing_ = false;
  is_within_message_ = psn < queue_.oldest().end_psn;
  if (!is_within_message_) Complete(IBV_WC_SUCCESS);
  if (next_psn_ <= psn) {
    next_psn_ = psn;
    next_request_ = queue_.completed();
  }
  if (wait_ != Wait::kForAck) return;
  if (psn >= doubtful_psn_) return StopTimer();
  SetTimer(Wait::kForAck, internal::AckTimeoutOf(qp_.attributes.timeout));
}

void Requester::TakeData(const Burst& burst) {
  const BurstHeader& header = burst.header;
  const SendRequest& request = queue_.oldest();
  const uint32_t mtu_bytes = BytesOf(qp_.to_peer.mtu);
  const uint64_t offset = (acknowledged_psn_ - request.first_psn) * mtu_bytes;
  const uint64_t left = request.length - offset;
  const uint64_t end_psn = acknowledged_psn_ + remote::PacketsFor(header.size, qp_.to_peer.mtu);
  const bool is_whole_packets = header.size > 0 && header.size % mtu_bytes == 0;
  if (!request.is_read() || request.is_atomic() != (header.opcode == Opcode::kAtomicResponse) ||
      end_psn > highest_psn_ || header.size > left || (header.size < left && !is_whole_packets)) {
    return FailOldest(IBV_WC_BAD_RESP_ERR);
  }
  Pieces target;
  if (!qp_.workshop.regions.Resolve(qp_.qp_base.pd, request.sges, offset, header.size,
                                    IBV_ACCESS_LOCAL_WRITE, target) ||
      !qp_.workshop.wire.CopyTo(target, burst)) {
    return FailOldest(IBV_WC_LOC_PROT_ERR);
  }
  Advance(end_psn);
}

void Requester::TakeNak(const BurstHeader& nak) {
  const bool is_rnr =
      (Raw(nak.syndrome) & ~remote::kRnrTimerMask) == Raw(Syndrome::kReceiverNotReady);
  if (!is_rnr && nak.syndrome != Syndrome::kSequenceError)
    return FailOldest(StatusOfNak(nak.syndrome));
  if (nak.attempt != attempt_) return;
  if (!is_rnr) return Retry();
  const uint8_t allowed = qp_.attributes.rnr_retry;
  if (allowed != internal::kRnrRetriesForEver && rnr_retries_++ >= allowed)
    return FailOldest(IBV_WC_RNR_RETRY_EXC_ERR);
  retries_ = 0;
  Pause(internal::RnrDelayOf(Raw(nak.syndrome) & remote::kRnrTimerMask));
}

void Requester::OnNotice(const BurstHeader& notice) {
  if (notice.opcode != Opcode::kPeerGone && notice.attempt != attempt_) return;
  if (notice.opcode != Opcode::kHeldUp) return ExpectSilence();
  if (acknowledged_psn_ < next_psn_) Pause(kHeldUpPause);
}

void Requester::OnDeadline() {
  const Wait wait = wait_;
  StopTimer();
  if (wait == Wait::kForAck) {
    is_probing_ = true;
    Retry();
  }
  Settle();
}

void Requester::Complete(ibv_wc_status status) {
  const SendRequest& request = queue_.oldest();
  queue_.CompleteOldest();
  const bool is_signaled = qp_.signals_all || (request.flags & IBV_SEND_SIGNALED) != 0;
  if (status == IBV_WC_SUCCESS && !is_signaled) return;
  const ibv_wc completion{.wr_id = request.id,
                          .status = status,
                          .opcode = kOperations[request.opcode].in_completion,
                          .byte_len = static_cast<uint32_t>(request.length),
                          .qp_num = qp_.number};
  CompletionQueue::Of(qp_.qp_base.send_cq).Push({completion, &queue_.freed(), queue_.completed()});
}

// IBA 10.3.1.6: an unreliable QP goes on receiving.
void Requester::FailOldest(ibv_wc_status status) {
  Complete(status);
  if (qp_.is_reliable()) return qp_.EnterError();
  qp_.attributes.qp_state = IBV_QPS_SQE;
  Flush();
}

void Requester::Settle() {
  const bool is_active = qp_.state() == IBV_QPS_RTS || is_draining();
  if (is_active && !queue_.empty() && queue_.oldest().fault != IBV_WC_SUCCESS)
    return FailOldest(queue_.oldest().fault);
  if (qp_.state() == IBV_QPS_SQD && !is_draining() &&
      std::exchange(qp_.attributes.en_sqd_async_notify, 0) != 0) {
    qp_.Raise(IBV_EVENT_SQ_DRAINED);
  }
  if (!linked() && MaySend()) qp_.workshop.ready_to_send.PushBack(*this);
}

void Requester::ExpectSilence() {
  if (acknowledged_psn_ == next_psn_ || qp_.attributes.timeout == 0) return;
  doubtful_psn_ = next_psn_;
  if (wait_ == Wait::kNothing)
    SetTimer(Wait::kForAck, internal::AckTimeoutOf(qp_.attributes.timeout));
}

void Requester::Retry() {
  if (retries_++ >= qp_.attributes.retry_cnt) return FailOldest(IBV_WC_RETRY_EXC_ERR);
  GoBack();
}

void Requester::GoBack() {
  StopTimer();
  ++attempt_;
  next_psn_ = acknowledged_psn_;
  next_request_ = queue_.completed();
}

void Requester::Pause(Duration length) {
  GoBack();
  is_probing_ = true;
  SetTimer(Wait::kPause, length);
}

void Requester::SetTimer(Wait wait, Duration length) {
  Workshop& workshop = qp_.workshop;
  wait_ = wait;
  timer_.deadline = workshop.link.Now() + length;
  workshop.next_deadline = std::min(workshop.next_deadline, timer_.deadline);
  workshop.timers.PushBack(timer_);
}

void Requester::StopTimer() {
  wait_ = Wait::kNothing;
  timer_.Unlink();
}

}  // namespace madrigal::transport
