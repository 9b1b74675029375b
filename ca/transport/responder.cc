#include "madrigal/ca/transport/responder.h"

#include <endian.h>

#include "madrigal/ca/transport/qp_attributes.h"

namespace madrigal::transport {
namespace {

constexpr uint32_t kGrhSize = sizeof(ibv_grh);

template <typename T>
ByteView BytesIn(const T& value) {
  return {reinterpret_cast<const uint8_t*>(&value), sizeof(value)};
}

// A read takes a PSN for each packet of its response.
uint32_t PsnCountOf(const BurstHeader& request) {
  const bool is_read = request.opcode == Opcode::kReadRequest;
  return remote::PacketsFor(is_read ? request.read_size : request.size, request.mtu);
}

// IBA 9.7.4.1: only a message's last packet may be shorter than the MTU, and none longer.
bool FitsMtu(const BurstHeader& header, uint32_t size, Mtu own) {
  if (uint64_t{header.offset} + size > header.length || header.length > kMessageBytesMax ||
      size > remote::kBurstBytesMax) {
    return false;
  }
  if (header.mtu != own) return header.length <= remote::BytesOf(std::min(header.mtu, own));
  return header.offset + size == header.length || (size > 0 && size % remote::BytesOf(own) == 0);
}

}  // namespace

void Responder::Start() {
  expected_psn_ = qp_.attributes.rq_psn;
  unfinished_.reset();
  attempt_ = attempt_with_nak_ = std::nullopt;
  atomic_results_ = {};
}

void Responder::Flush() {
  while (holds_receive_ || queue_.Take(receive_)) FailReceive(IBV_WC_WR_FLUSH_ERR);
}

void Responder::Reset() {
  queue_.Clear();
  holds_receive_ = false;
}

bool Responder::IsProgramBehind(const BurstHeader& request) const {
  const auto* const shared = static_cast<SharedReceiveQueue*>(qp_.qp_base.srq);
  const bool needs_receive =
      request.opcode == Opcode::kSend || request.Has(BurstHeader::kImmediate);
  return !qp_.is_reliable() && is_ready() && needs_receive && !holds_receive_ &&
         (shared != nullptr ? shared->queue : queue_).size() == 0 &&
         CompletionQueue::Of(qp_.qp_base.recv_cq).has_receives();
}

void Responder::OnRequest(const Burst& burst) {
  const BurstHeader& header = burst.header;
  if (qp_.type() == IBV_QPT_UD) {
    if (is_ready()) TakeDatagram(burst);
    return;
  }
  if (!is_ready() || header.source_qp != qp_.attributes.dest_qp_num) return DropInSilence(header);
  if (!attempt_ && qp_.state() == IBV_QPS_RTR) qp_.Raise(IBV_EVENT_COMM_EST);
  if (!attempt_ || static_cast<int32_t>(header.attempt - *attempt_) > 0) attempt_ = header.attempt;
  if (qp_.is_reliable()) {
    TakeReliable(burst);
  } else {
    TakeUnreliable(burst);
  }
}

// IBA 9.8.3.2. The buffer has room for a GRH, whether or not the packet has one.
void Responder::TakeDatagram(const Burst& burst) {
  const BurstHeader& header = burst.header;
  const bool is_for_group =
      header.Has(BurstHeader::kGlobal) && remote::IsGroup(header.destination_gid);
  if (is_for_group && qp_.blocks_own_multicast && header.source_qp == qp_.number) return;
  if (header.opcode != Opcode::kSend || header.key != qp_.attributes.qkey || !HoldReceive()) return;
  if (LengthOf(receive_.sges()) < kGrhSize + header.size) return Reject(Verdict::kReceiveTooShort);
  Pieces target;
  if (!ResolveReceive(kGrhSize, header.size, target) || !qp_.workshop.wire.CopyTo(target, burst) ||
      (header.Has(BurstHeader::kGlobal) && !WriteGrh(header))) {
    return Reject(Verdict::kReceiveUnusable);
  }
  CompleteReceive(header, IBV_WC_RECV);
}

// IBA 8.3.
bool Responder::WriteGrh(const BurstHeader& header) {
  constexpr uint32_t kVersion = 6;
  constexpr uint8_t kIbaTransport = 0x1B;
  // The BTH, the DETH, the immediate data, the padded payload and the ICRC.
  const uint32_t length =
      12 + 8 + (header.Has(BurstHeader::kImmediate) ? 4 : 0) + (header.size + 3) / 4 * 4 + 4;
  const ibv_grh grh{htobe32(kVersion << 28 | uint32_t{header.traffic_class} << 20 |
                            (header.flow_label & IB_GRH_FLOWLABEL_MASK)),
                    htobe16(static_cast<uint16_t>(length)),
                    kIbaTransport,
                    header.hop_limit,
                    ToVerbs(header.source_gid),
                    ToVerbs(header.destination_gid)};
  Pieces target;
  return ResolveReceive(0, kGrhSize, target) && qp_.workshop.wire.CopyTo(target, BytesIn(grh));
}

// IBA 9.8.2: a gap drops the message in progress, and the next message starts afresh.
void Responder::TakeUnreliable(const Burst& burst) {
  const BurstHeader& header = burst.header;
  if (header.opcode != Opcode::kSend && header.opcode != Opcode::kWrite) return;
  if (header.psn != expected_psn_ || header.is_first()) unfinished_.reset();
  expected_psn_ = (header.psn + header.packet_count()) & remote::kPsnMask;
  const Verdict verdict = Execute(burst);
  if (verdict != Verdict::kDone) unfinished_.reset();
  if (verdict == Verdict::kReceiveTooShort || verdict == Verdict::kReceiveUnusable) Reject(verdict);
}

void Responder::TakeReliable(const Burst& burst) {
  const BurstHeader& header = burst.header;
  const int32_t distance = PsnDistance(header.psn, expected_psn_);
  const uint32_t count = PsnCountOf(header);
  if (distance > 0) {
    // IBA 9.7.5.2.3: one NAK for each gap.
    if (attempt_with_nak_ != attempt_) SendNak(remote::Syndrome::kSequenceError);
    return;
  }
  const auto repeated = static_cast<uint32_t>(-distance);
  if (repeated >= count) return TakeDuplicate(burst);
  const bool is_read = header.opcode == Opcode::kReadRequest;
  const Verdict verdict = Execute(is_read || repeated == 0 ? burst : burst.Part(repeated, count));
  if (verdict != Verdict::kDone) return Reject(verdict);
  expected_psn_ = (header.psn + count) & remote::kPsnMask;
  attempt_with_nak_.reset();
  if (!is_read && !IsAtomic(header.opcode)) qp_.workshop.owing_acks.PushBack(*this);
}

// IBA 9.7.5.1.4: a read is carried out again, and nothing else is.
void Responder::TakeDuplicate(const Burst& burst) {
  const BurstHeader& header = burst.header;
  if (header.opcode == Opcode::kReadRequest) {
    if (ExecuteRead(header) != Verdict::kDone) DropInSilence(header);
  } else if (IsAtomic(header.opcode)) {
    const auto saved = std::ranges::find(atomic_results_, header.psn, &AtomicResult::psn);
    if (saved == atomic_results_.end()) return DropInSilence(header);
    SendAtomicResponse(*saved);
  } else {
    qp_.workshop.owing_acks.PushBack(*this);
  }
}

auto Responder::Execute(const Burst& burst) -> Verdict {
  const BurstHeader& header = burst.header;
  if (header.opcode != Opcode::kSend && header.opcode != Opcode::kWrite) {
    if (unfinished_) return Verdict::kInvalid;
    return IsAtomic(header.opcode) ? ExecuteAtomic(header) : ExecuteRead(header);
  }
  if (!FitsMtu(header, header.size, qp_.to_peer.mtu) || !ContinuesMessage(header))
    return Verdict::kInvalid;
  const Verdict verdict = header.opcode == Opcode::kSend ? ExecuteSend(burst) : ExecuteWrite(burst);
  if (verdict != Verdict::kDone) return verdict;
  if (header.is_last()) {
    unfinished_.reset();
  } else {
    unfinished_ = header;
  }
  return verdict;
}

bool Responder::ContinuesMessage(const BurstHeader& header) const {
  if (!unfinished_) return header.is_first();
  return header.opcode == unfinished_->opcode && header.length == unfinished_->length &&
         header.offset == unfinished_->offset + unfinished_->size;
}

auto Responder::ExecuteSend(const Burst& burst) -> Verdict {
  const BurstHeader& header = burst.header;
  if (!HoldReceive()) return Verdict::kNotReady;
  if (LengthOf(receive_.sges()) < header.length) return Verdict::kReceiveTooShort;
  Pieces target;
  if (!ResolveReceive(header.offset, header.size, target) ||
      !qp_.workshop.wire.CopyTo(target, burst)) {
    return Verdict::kReceiveUnusable;
  }
  if (header.is_last()) CompleteReceive(header, IBV_WC_RECV);
  return Verdict::kDone;
}

// IBA 9.7.4.1.5: the key of an empty write or read is not looked at.
auto Responder::ExecuteWrite(const Burst& burst) -> Verdict {
  const BurstHeader& header = burst.header;
  if (!Allows(IBV_ACCESS_REMOTE_WRITE)) return Verdict::kInvalid;
  uint8_t* const start = qp_.workshop.regions.Find(qp_.qp_base.pd, header.key, header.address,
                                                   header.length, IBV_ACCESS_REMOTE_WRITE);
  if (start == nullptr && header.length > 0) return Verdict::kAccessDenied;
  const bool takes_receive = header.is_last() && header.Has(BurstHeader::kImmediate);
  if (takes_receive && !HoldReceive()) return Verdict::kNotReady;
  if (header.size > 0) {
    Pieces target;
    target.Add({start + header.offset, header.size});
    target.SplitOffLastWord();
    if (!qp_.workshop.wire.CopyTo(target, burst)) return Verdict::kAccessDenied;
  }
  if (takes_receive) CompleteReceive(header, IBV_WC_RECV_RDMA_WITH_IMM);
  return Verdict::kDone;
}

auto Responder::ExecuteRead(const BurstHeader& request) -> Verdict {
  if (!Allows(IBV_ACCESS_REMOTE_READ) || !FitsMtu(request, request.read_size, qp_.to_peer.mtu))
    return Verdict::kInvalid;
  uint8_t* const start = qp_.workshop.regions.Find(qp_.qp_base.pd, request.key, request.address,
                                                   request.length, IBV_ACCESS_REMOTE_READ);
  if (start == nullptr && request.length > 0) return Verdict::kAccessDenied;
  BurstHeader response = Response(Opcode::kReadResponse, request.psn);
  response.attempt = request.attempt;
  response.size = request.read_size;
  Pieces source;
  if (response.size > 0) source.Add({start + request.offset, response.size});
  return qp_.workshop.wire.SendFrom(response, source) ? Verdict::kDone : Verdict::kAccessDenied;
}

auto Responder::ExecuteAtomic(const BurstHeader& request) -> Verdict {
  constexpr size_t kSize = sizeof(uint64_t);
  if (!Allows(IBV_ACCESS_REMOTE_ATOMIC) || request.address % kSize != 0) return Verdict::kInvalid;
  uint8_t* const place = qp_.workshop.regions.Find(qp_.qp_base.pd, request.key, request.address,
                                                   kSize, IBV_ACCESS_REMOTE_ATOMIC);
  if (place == nullptr || reinterpret_cast<uintptr_t>(place) % kSize != 0 || !IsWritable(place))
    return Verdict::kAccessDenied;
  const std::atomic_ref word(*reinterpret_cast<uint64_t*>(place));
  AtomicResult& result = atomic_results_[atomic_count_++ % atomic_results_.size()];
  result = {request.psn, request.compare};
  if (request.opcode == Opcode::kFetchAdd) {
    result.original = word.fetch_add(request.swap_or_add);
  } else {
    word.compare_exchange_strong(result.original, request.swap_or_add);
  }
  SendAtomicResponse(result);
  return Verdict::kDone;
}

bool Responder::Allows(unsigned access) const {
  return (qp_.attributes.qp_access_flags & access) != 0 &&
         (access == IBV_ACCESS_REMOTE_WRITE || qp_.attributes.max_dest_rd_atomic > 0);
}

bool Responder::HoldReceive() {
  if (holds_receive_) return true;
  auto* const shared = static_cast<SharedReceiveQueue*>(qp_.qp_base.srq);
  holds_receive_ = (shared != nullptr ? shared->queue : queue_).Take(receive_);
  if (holds_receive_ && shared != nullptr && shared->queue.size() < shared->limit) {
    shared->limit = 0;
    qp_.workshop.listener.OnAsyncEvent(
        {.element = {.srq = shared}, .event_type = IBV_EVENT_SRQ_LIMIT_REACHED});
  }
  return holds_receive_;
}

bool Responder::ResolveReceive(uint64_t offset, uint64_t size, Pieces& target) const {
  const ibv_qp& qp = qp_.qp_base;
  return qp_.workshop.regions.Resolve(qp.srq != nullptr ? qp.srq->pd : qp.pd, receive_.sges(),
                                      offset, size, IBV_ACCESS_LOCAL_WRITE, target);
}

// The fabric has left only the path bits of the destination LID.
void Responder::CompleteReceive(const BurstHeader& last, ibv_wc_opcode opcode) {
  const bool is_datagram = qp_.type() == IBV_QPT_UD;
  ibv_wc completion{.wr_id = receive_.id,
                    .opcode = opcode,
                    .byte_len = is_datagram ? kGrhSize + last.size : last.length,
                    .qp_num = qp_.number,
                    .src_qp = last.source_qp,
                    .pkey_index = qp_.attributes.pkey_index,
                    .slid = Raw(last.source_lid),
                    .sl = last.sl,
                    .dlid_path_bits = static_cast<uint8_t>(Raw(last.destination_lid))};
  if (is_datagram && last.Has(BurstHeader::kGlobal)) completion.wc_flags |= IBV_WC_GRH;
  if (last.Has(BurstHeader::kImmediate)) {
    completion.wc_flags |= IBV_WC_WITH_IMM;
    completion.imm_data = last.immediate;
  }
  holds_receive_ = false;
  CompletionQueue::Of(qp_.qp_base.recv_cq).Push({completion}, last.Has(BurstHeader::kSolicited));
}

void Responder::FailReceive(ibv_wc_status status) {
  holds_receive_ = false;
  const ibv_wc completion{
      .wr_id = receive_.id, .status = status, .opcode = IBV_WC_RECV, .qp_num = qp_.number};
  CompletionQueue::Of(qp_.qp_base.recv_cq).Push({completion});
}

// IBA 9.9.3. An error that no receive can report becomes an event.
void Responder::Reject(Verdict verdict) {
  using remote::Syndrome;
  switch (verdict) {
    case Verdict::kDone:
      return;
    case Verdict::kNotReady:
      return SendNak(
          static_cast<Syndrome>(Raw(Syndrome::kReceiverNotReady) | qp_.attributes.min_rnr_timer));
    case Verdict::kInvalid:
      SendNak(Syndrome::kInvalidRequest);
      qp_.Raise(IBV_EVENT_QP_REQ_ERR);
      break;
    case Verdict::kAccessDenied:
      SendNak(Syndrome::kRemoteAccessError);
      qp_.Raise(IBV_EVENT_QP_ACCESS_ERR);
      break;
    case Verdict::kReceiveTooShort:
      SendNak(Syndrome::kInvalidRequest);
      FailReceive(IBV_WC_LOC_LEN_ERR);
      break;
    case Verdict::kReceiveUnusable:
      SendNak(Syndrome::kRemoteOperationalError);
      FailReceive(IBV_WC_LOC_PROT_ERR);
      break;
  }
  qp_.EnterError();
}

BurstHeader Responder::Response(Opcode opcode, uint32_t psn) const {
  BurstHeader header = qp_.to_peer;
  header.opcode = opcode;
  header.psn = psn;
  header.attempt = attempt_.value_or(0);
  return header;
}

void Responder::SendAck() { qp_.workshop.wire.Send({Response(Opcode::kAck, expected_psn_)}); }

void Responder::SendAtomicResponse(const AtomicResult& result) {
  Burst response{Response(Opcode::kAtomicResponse, result.psn), BytesIn(result.original)};
  response.header.size = sizeof(result.original);
  qp_.workshop.wire.Send(response);
}

void Responder::SendNak(remote::Syndrome syndrome) {
  if (!qp_.is_reliable()) return;
  BurstHeader nak = Response(Opcode::kNak, expected_psn_);
  nak.syndrome = syndrome;
  attempt_with_nak_ = attempt_;
  Unlink();  // A NAK acknowledges all that came before.
  qp_.workshop.wire.Send({nak});
}

void Responder::DropInSilence(const BurstHeader& request) {
  if (!qp_.is_reliable()) return;
  qp_.workshop.wire.Send({{.opcode = Opcode::kLost,
                           .source_qp = qp_.number,
                           .destination_qp = request.source_qp,
                           .attempt = request.attempt}});
}

}  // namespace madrigal::transport
