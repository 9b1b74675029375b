#include "madrigal/ca/rdma/verbs_channel.h"

#include <deque>

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/rdma/verbs_addresses.h"
#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {
namespace {

constexpr uint32_t kReceiveDepth = 256;
constexpr uint32_t kSendDepth = 128;
constexpr size_t kSendsWaitingMax = size_t{1} << 16;
// Receives are numbered by their buffers, from 0.
constexpr uint64_t kSendId = UINT64_MAX;
// A QP that fails again at once must not keep the loop busy.
constexpr Duration kRestartPause = std::chrono::milliseconds(100);
constexpr Duration kRestartRetry = std::chrono::seconds(1);

template <typename T>
using Owned = std::unique_ptr<T, std::function<int(T*)>>;

class VerbsChannel : public DatagramChannel, public VerbsObserver {
 public:
  VerbsChannel(EventLoop& loop, VerbsChannelPlan plan)
      : loop_(loop), plan_(std::move(plan)), addresses_(plan_.verbs, plan_.pd, plan_.port) {}

  absl::Status Start() {
    RETURN_IF_ERROR(CreateQueues());
    while (receive_buffers_.size() < kReceiveDepth) {
      ASSIGN_OR_RETURN(std::unique_ptr<LentBuffer> buffer, plan_.lender());
      receive_buffers_.push_back(std::move(buffer));
    }
    return MakeReady();
  }

  const Capabilities& capabilities() const override {
    static constexpr Capabilities kCapabilities{.reports_send_completion = true,
                                                .requests_in_flight_max = kReceiveDepth / 2};
    return kCapabilities;
  }

  absl::Status Send(const Outgoing& outgoing) override {
    TRACE_CALL(kCa);
    RETURN_IF_ERROR(outage_);
    if (sends_.size() >= kSendsWaitingMax)
      return absl::ResourceExhaustedError("the QP's send queue is full");
    PendingSend send{.qp = outgoing.to.qp, .q_key = outgoing.to.q_key, .tid_low = outgoing.tid_low};
    ASSIGN_OR_RETURN(send.address, addresses_.HandleFor(outgoing));
    ASSIGN_OR_RETURN(send.buffer, plan_.lender());
    std::ranges::copy(outgoing.mad, send.buffer->frame.begin());
    if (posted_count_ == sends_.size() && posted_count_ < kSendDepth) RETURN_IF_ERROR(Post(send));
    sends_.push_back(std::move(send));
    return absl::OkStatus();
  }

  // The QP is this AL's alone, so the dispatcher's own table is the only one.
  absl::Status RegisterMethods(const MethodRegistration& /*registration*/) override {
    return absl::OkStatus();
  }
  void UnregisterMethods(const MethodRegistration& /*registration*/) override {}

  uint32_t number() const override { return outage_.ok() ? qp_->qp_num : 0; }

  absl::Status Attach(const Gid& group, Lid lid) override {
    const auto gid = std::bit_cast<ibv_gid>(ToBytes(group));
    const int error_number = plan_.verbs.AttachMulticast(qp_.get(), gid, Raw(lid));
    return error_number == 0
               ? absl::OkStatus()
               : SystemError(error_number, "cannot attach the QP to " + ToString(group));
  }

  void Detach(const Gid& group, Lid lid) override {
    const auto gid = std::bit_cast<ibv_gid>(ToBytes(group));
    plan_.verbs.DetachMulticast(qp_.get(), gid, Raw(lid));
  }

  void OnCompletionEvent() override { loop_.Post(drain_); }

  void OnVerbsEvent(const ibv_async_event& event) override {
    switch (event.event_type) {
      case IBV_EVENT_CQ_ERR:
        if (event.element.cq != cq_.get()) return;
        cq_has_failed_ = true;
        return NoteFault("its completion queue failed");
      case IBV_EVENT_QP_FATAL:
      case IBV_EVENT_QP_REQ_ERR:
      case IBV_EVENT_QP_ACCESS_ERR:
        if (event.element.qp == qp_.get()) NoteFault(ibv_event_type_str(event.event_type));
        return;
      // A table that was set while the port was down may have had no event of its own.
      case IBV_EVENT_PKEY_CHANGE:
      case IBV_EVENT_PORT_ACTIVE:
        return loop_.Post(check_p_key_);
      default:
        return;
    }
  }

 private:
  // The adapter reads the buffer and the address handle until the send completes.
  struct PendingSend {
    std::unique_ptr<LentBuffer> buffer;
    std::shared_ptr<AddressHandle> address;
    uint32_t qp;
    uint32_t q_key;
    TidLow tid_low;
  };

  absl::Status CreateQueues() {
    cq_.reset(plan_.verbs.CreateCq(kReceiveDepth + kSendDepth, static_cast<VerbsObserver*>(this)));
    if (cq_ == nullptr || ibv_req_notify_cq(cq_.get(), 0) != 0)
      return SystemError(errno, "cannot create a completion queue");
    ibv_qp_init_attr attributes{.send_cq = cq_.get(),
                                .recv_cq = cq_.get(),
                                .cap = {.max_send_wr = kSendDepth,
                                        .max_recv_wr = kReceiveDepth,
                                        .max_send_sge = 1,
                                        .max_recv_sge = 1},
                                .qp_type = IBV_QPT_UD,
                                .sq_sig_all = 1};
    qp_.reset(plan_.verbs.CreateQp(plan_.pd.get(), attributes));
    return qp_ != nullptr ? absl::OkStatus() : SystemError(errno, "cannot create a UD QP");
  }

  absl::Status MakeReady() {
    ASSIGN_OR_RETURN(p_key_index_, IndexOfPKey(plan_.p_keys, plan_.p_key));
    RETURN_IF_ERROR(MoveTo(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY));
    RETURN_IF_ERROR(MoveTo(IBV_QPS_RTR, 0));
    RETURN_IF_ERROR(MoveTo(IBV_QPS_RTS, IBV_QP_SQ_PSN));
    for (size_t index = 0; index < kReceiveDepth; ++index) RETURN_IF_ERROR(PostReceive(index));
    return absl::OkStatus();
  }

  void CheckPKey() {
    const absl::StatusOr<uint16_t> index = IndexOfPKey(plan_.p_keys, plan_.p_key);
    if (outage_.ok() && index.ok() && *index == p_key_index_) return;
    // With no pause, since the old index may now be another partition's.
    fault_ = "the port's P_Key table changed";
    restart_.Cancel();
    Restart();
  }

  void NoteFault(std::string_view what) {
    if (restart_.pending()) return;
    fault_ = what;
    loop_.ScheduleAt(restart_, std::max(loop_.now(), restart_not_before_));
  }

  // Only a reset leads out of the error state, and a QP that is ready cannot change its P_Key.
  void Restart() {
    const absl::Status status = ResetAndMakeReady();
    restart_not_before_ = loop_.now() + kRestartPause;
    outage_ = status.ok() ? status
                          : Error(Code::kUnavailable, "the datagram QP is out of service: {}",
                                  Message(status));
    TRACE_ERROR(kCa, "datagram_qp_reset qp={} cause={} outcome={}", qp_->qp_num, fault_,
                status.ok() ? "ready" : Message(status));
    if (!status.ok() && !cq_has_failed_) loop_.Schedule(restart_, kRestartRetry);
    posted_count_ = 0;
    const absl::Status lost = Error(Code::kUnavailable, "the datagram QP was reset: {}", fault_);
    for (const PendingSend& send : std::exchange(sends_, {})) {
      if (listener() != nullptr) listener()->OnSendDone(send.tid_low, lost);
    }
  }

  absl::Status ResetAndMakeReady() {
    RETURN_IF_ERROR(MoveTo(IBV_QPS_RESET, 0));
    // A new one would need a new QP, whose number no peer knows.
    if (cq_has_failed_)
      return absl::UnavailableError("its completion queue has failed, so create another QP");
    // Not every driver takes a QP's completions away when it is reset.
    ibv_wc stale{};
    while (ibv_poll_cq(cq_.get(), 1, &stale) > 0) continue;
    return MakeReady();
  }

  absl::Status MoveTo(ibv_qp_state state, int further_fields) {
    ibv_qp_attr attributes{
        .qp_state = state, .qkey = plan_.q_key, .pkey_index = p_key_index_, .port_num = plan_.port};
    const int error_number =
        plan_.verbs.ModifyQp(qp_.get(), attributes, IBV_QP_STATE | further_fields);
    return error_number == 0 ? absl::OkStatus()
                             : SystemError(error_number, "cannot change the UD QP's state");
  }

  absl::Status PostReceive(size_t index) {
    const LentBuffer& buffer = *receive_buffers_[index];
    ibv_sge piece{reinterpret_cast<uintptr_t>(buffer.frame.data()),
                  static_cast<uint32_t>(buffer.frame.size()), buffer.memory_key};
    ibv_recv_wr request{.wr_id = index, .sg_list = &piece, .num_sge = 1};
    ibv_recv_wr* refused = nullptr;
    const int error_number = ibv_post_recv(qp_.get(), &request, &refused);
    return error_number == 0 ? absl::OkStatus()
                             : SystemError(error_number, "cannot post a receive");
  }

  absl::Status Post(const PendingSend& send) {
    ibv_sge piece{reinterpret_cast<uintptr_t>(send.buffer->frame.data()), kMadSize,
                  send.buffer->memory_key};
    ibv_send_wr request{.wr_id = kSendId, .sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_SEND};
    request.wr.ud = {send.address->handle.get(), send.qp, send.q_key};
    ibv_send_wr* refused = nullptr;
    if (const int error_number = ibv_post_send(qp_.get(), &request, &refused); error_number != 0) {
      return SystemError(error_number, "cannot post a send");
    }
    ++posted_count_;
    return absl::OkStatus();
  }

  void Drain() {
    TRACE_CALL(kCa);
    // Asking first means that a completion which the poll misses is signalled.
    ibv_req_notify_cq(cq_.get(), 0);
    if (!outage_.ok()) return;
    std::array<ibv_wc, 64> completions;
    const int count = ibv_poll_cq(cq_.get(), completions.size(), completions.data());
    if (count < 0) return NoteFault("its completions could not be read");
    for (const ibv_wc& completion : std::span(completions).first(static_cast<size_t>(count))) {
      if (completion.wr_id == kSendId) {
        OnSendCompleted(completion);
      } else {
        OnReceiveCompleted(completion);
      }
    }
    if (count == std::ssize(completions)) loop_.Post(drain_);
  }

  // Sends complete in the order in which they were posted.
  void OnSendCompleted(const ibv_wc& completion) {
    const bool sent = completion.status == IBV_WC_SUCCESS;
    if (!sent) ResumeSending();
    --posted_count_;
    End(0, sent ? absl::OkStatus()
                : Error(Code::kUnavailable, "the adapter failed to send it: {}",
                        ibv_wc_status_str(completion.status)));
    while (posted_count_ < std::min<size_t>(sends_.size(), kSendDepth)) {
      if (const absl::Status status = Post(sends_[posted_count_]); !status.ok())
        End(posted_count_, status);
    }
  }

  // A failed send stops a UD QP's send queue until it is told to go on. The mlx4 and mlx5 drivers
  // choose the transition by the state that they last saw, which only a query brings up to date.
  void ResumeSending() {
    ibv_qp_attr now{};
    ibv_qp_init_attr unused{};
    const bool goes_on = plan_.verbs.QueryQp(qp_.get(), now, IBV_QP_STATE, unused) == 0 &&
                         (now.qp_state == IBV_QPS_RTS ||
                          (now.qp_state == IBV_QPS_SQE && MoveTo(IBV_QPS_RTS, 0).ok()));
    if (!goes_on) NoteFault("a send failed");
  }

  void End(size_t index, const absl::Status& status) {
    const TidLow tid_low = sends_[index].tid_low;
    sends_.erase(sends_.begin() + static_cast<ptrdiff_t>(index));
    if (listener() != nullptr) listener()->OnSendDone(tid_low, status);
  }

  void OnReceiveCompleted(const ibv_wc& completion) {
    if (completion.status == IBV_WC_WR_FLUSH_ERR) return NoteFault("its receives were flushed");
    const ByteSpan frame = receive_buffers_[completion.wr_id]->frame;
    if (completion.status == IBV_WC_SUCCESS && completion.byte_len >= LentBuffer::kGrhSize &&
        listener() != nullptr) {
      Address from = addresses_.SourceOf(completion, frame.first(LentBuffer::kGrhSize));
      from.q_key = plan_.q_key;
      from.p_key = plan_.p_key;
      listener()->OnReceive(frame.first(completion.byte_len).subspan(LentBuffer::kGrhSize), from);
    }
    if (const absl::Status posted = PostReceive(completion.wr_id); !posted.ok())
      NoteFault(Message(posted));
  }

  // In this order, so that the QP goes first and what it may still touch goes last.
  EventLoop& loop_;
  const VerbsChannelPlan plan_;
  VerbsAddresses addresses_;
  std::vector<std::unique_ptr<LentBuffer>> receive_buffers_;
  std::deque<PendingSend> sends_;  // The first `posted_count_` are with the adapter.
  size_t posted_count_ = 0;
  uint16_t p_key_index_ = 0;
  std::string fault_;    // What the latest restart was for.
  absl::Status outage_;  // Why that restart failed, if it did.
  bool cq_has_failed_ = false;
  Instant restart_not_before_ = loop_.now();
  Owned<ibv_cq> cq_{nullptr, std::bind_front(&Verbs::DestroyCq, &plan_.verbs)};
  Owned<ibv_qp> qp_{nullptr, std::bind_front(&Verbs::DestroyQp, &plan_.verbs)};
  Task drain_{[this] { Drain(); }};
  Task check_p_key_{[this] { CheckPKey(); }};
  Task restart_{[this] { Restart(); }, Task::Kind::kBackground};
};

}  // namespace

absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenVerbsChannel(EventLoop& loop,
                                                                  VerbsChannelPlan plan,
                                                                  List<VerbsObserver>& observers) {
  auto channel = std::make_unique<VerbsChannel>(loop, std::move(plan));
  RETURN_IF_ERROR(channel->Start());
  observers.PushBack(*channel);
  return channel;
}

}  // namespace madrigal::internal
