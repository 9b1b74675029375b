// The object behind RcQp.
#pragma once

#include "madrigal/al/verbs/access_flags.h"
#include "madrigal/al/verbs/cq.h"
#include "madrigal/al/verbs/rc_attributes.h"
#include "madrigal/al/verbs/srq.h"

namespace madrigal::internal {

class RcQpObject final : public QueueObject {
 public:
  RcQpObject(VerbsPdObject& pd, PortNumber port, const RcQpOptions& options, CqObject& send_cq,
             CqObject& receive_cq, SrqObject* srq)
      : QueueObject("RcQp", pd, pd.context(), options.on_event),
        port_(port),
        p_key_(options.p_key),
        access_flags_(RemoteAccessFlagsOf(options.access)),
        send_cq_(send_cq),
        receive_cq_(receive_cq),
        srq_(srq) {
    Use(send_cq);
    if (&receive_cq != &send_cq) Use(receive_cq);
    if (srq != nullptr) Use(*srq);
  }

  uint32_t number() const { return number_; }
  PortNumber port() const { return port_; }
  uint16_t p_key() const { return p_key_; }
  bool has_srq() const { return srq_ != nullptr; }
  // While the connection manager has the QP, this says how a reset ends that.
  void set_disconnect(std::function<void()> disconnect) { disconnect_ = std::move(disconnect); }
  bool has_connection() const { return disconnect_ != nullptr; }

  // The provider may wait in these three.
  absl::Status Open(VerbsPdObject& pd, const RcQpOptions& options) {
    ibv_qp_init_attr attributes{
        .qp_context = static_cast<QueueObject*>(this),
        .send_cq = send_cq_.cq(),
        .recv_cq = receive_cq_.cq(),
        .srq = srq_ != nullptr ? srq_->srq() : nullptr,
        .cap = {options.send_depth, srq_ != nullptr ? 0 : options.receive_depth, options.sges_max,
                options.sges_max, options.inline_bytes_max},
        .qp_type = IBV_QPT_RC};
    const uint32_t receive_depth = attributes.cap.max_recv_wr;
    ibv_qp* const made = verbs().CreateQp(pd.pd(), attributes);
    if (made == nullptr) {
      return context().StatusOf(errno, errno == EINVAL
                                           ? "cannot create a QP with queues of these sizes"
                                           : "cannot create a QP");
    }
    qp_ = made;
    number_ = made->qp_num;
    sends_.emplace(options.send_depth, WorkLog::Order::kAsPosted);
    receives_.emplace(receive_depth, WorkLog::Order::kAsPosted);
    return Initialise();
  }

  absl::Status Connect(const RcConnectOptions& connection) {
    RETURN_IF_ERROR(CheckConnection(connection));
    ibv_port_attr port{};
    RETURN_IF_ERROR(context().StatusOf(verbs().QueryPort(port_, port), "cannot query the port"));
    RETURN_IF_ERROR(CheckIsNew());
    if (port.link_layer == IBV_LINK_LAYER_ETHERNET ? !connection.peer.global
                                                   : !IsUnicast(connection.peer.lid))
      return absl::InvalidArgumentError(
          "the peer's address needs a unicast LID, or on Ethernet a GID");
    RETURN_IF_ERROR(CheckReadDepths(connection));
    return MakeReady(AttributesOf(connection, port_, static_cast<Mtu>(port.active_mtu)));
  }

  absl::Status Reset() {
    if (has_connection()) std::exchange(disconnect_, nullptr)();
    SetClosed(absl::FailedPreconditionError("the QP is being reset"));
    takes_sends_ = false;
    absl::Status status = EndWork([this] { return MoveTo(IBV_QPS_RESET); });
    if (status.ok()) status = Initialise();
    if (alive()) SetClosed(status);
    return status;
  }

  absl::Status CheckIsNew() {
    ASSIGN_OR_RETURN(const QpState state, QueryState());
    if (state == QpState::kInit) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "only a QP that is new or has been reset can be connected");
  }

  absl::Status MakeReady(const ibv_qp_attr& attributes) {
    RETURN_IF_ERROR(MoveTo(IBV_QPS_RTR, attributes, kReadyToReceiveMask));
    RETURN_IF_ERROR(MoveTo(IBV_QPS_RTS, attributes, kReadyToSendMask));
    takes_sends_ = true;
    return absl::OkStatus();
  }

  absl::Status EnterError() {
    RETURN_IF_ERROR(MoveTo(IBV_QPS_ERR));
    takes_sends_ = true;
    return absl::OkStatus();
  }

  absl::StatusOr<QpState> QueryState() {
    ibv_qp_attr attributes{};
    ibv_qp_init_attr unused{};
    RETURN_IF_ERROR(context().StatusOf(verbs().QueryQp(qp_, attributes, IBV_QP_STATE, unused),
                                       "cannot query the QP"));
    return static_cast<QpState>(attributes.qp_state);
  }

  // These two need no lock of the loop's.
  absl::Status PostSend(const WorkRequest& request, absl::Span<const Sge> sges) {
    RETURN_IF_ERROR(CheckRequest(request));
    // Some adapters would take it, and keep it for ever.
    if (!takes_sends_.load(std::memory_order_relaxed))
      return absl::FailedPreconditionError("the QP is not connected");
    ibv_send_wr raw = SendRequestOf(request);
    raw.sg_list = SgeListOf(sges);
    raw.num_sge = static_cast<int>(sges.size());
    return sends_->Post(request.id, request.kind, request.signaled, [&](uint64_t entry) {
      raw.wr_id = entry;
      ibv_send_wr* refused = nullptr;
      return ibv_post_send(qp_, &raw, &refused);
    });
  }

  absl::Status PostReceive(uint64_t id, absl::Span<const Sge> sges) {
    if (srq_ != nullptr)
      return absl::FailedPreconditionError("this QP's receives are posted to its SRQ");
    return receives_->Post(id, WorkKind::kReceive, /*signaled=*/true, [&](uint64_t entry) {
      ibv_recv_wr raw = ReceiveRequestOf(entry, sges);
      ibv_recv_wr* refused = nullptr;
      return ibv_post_recv(qp_, &raw, &refused);
    });
  }

 private:
  Verbs& verbs() const { return context().verbs(); }

  absl::Status MoveTo(ibv_qp_state state, ibv_qp_attr attributes = {}, int mask = IBV_QP_STATE) {
    attributes.qp_state = state;
    return context().StatusOf(verbs().ModifyQp(qp_, attributes, mask),
                              "cannot change the QP's state");
  }

  // Checked first, or the QP would be left half connected.
  absl::Status CheckReadDepths(const RcConnectOptions& connection) const {
    ASSIGN_OR_RETURN(const ReadDepths most, context().QueryReadDepths());
    if (connection.initiator_depth <= most.initiator &&
        connection.responder_resources <= most.responder)
      return absl::OkStatus();
    return Error(Code::kInvalidArgument,
                 "the adapter allows {} reads in flight to a peer, and {} from it", most.initiator,
                 most.responder);
  }

  absl::Status Initialise() {
    ASSIGN_OR_RETURN(const uint16_t index, context().FindPKeyIndex(port_, p_key_));
    return MoveTo(IBV_QPS_INIT,
                  {.qp_access_flags = access_flags_, .pkey_index = index, .port_num = port_},
                  kInitMask);
  }

  void SetClosed(const absl::Status& cause) {
    if (sends_) sends_->SetClosed(cause);
    if (receives_) receives_->SetClosed(cause);
  }

  void SetCompletionsAside() {
    send_cq_.SetAside();
    if (&receive_cq_ != &send_cq_) receive_cq_.SetAside();
  }

  // `stop` resets or destroys the adapter's QP. Some adapters then drop its completions, and some
  // leave them, so the CQs are emptied both before and after.
  absl::Status EndWork(absl::FunctionRef<absl::Status()> stop) {
    // Only the error state gives back a receive that the QP has taken from its SRQ.
    if (srq_ != nullptr) MoveTo(IBV_QPS_ERR).IgnoreError();
    SetCompletionsAside();
    RETURN_IF_ERROR(stop());
    SetCompletionsAside();
    send_cq_.Append(sends_->Flush(number_));
    receive_cq_.Append(receives_->Flush(number_));
    return absl::OkStatus();
  }

  // The kernel refuses once the adapter has been unplugged. The QP must then no longer lead to this
  // object.
  void DestroyAdaptersQp() {
    if (verbs().DestroyQp(qp_) == 0) return;
    qp_->qp_context = nullptr;
    send_cq_.Abandon();
    receive_cq_.Abandon();
  }

  std::string Details() const override { return fmt::format("port {} QP {}", port_, number_); }

  void OnDestroying() override {
    SetClosed(DeadError());
    takes_sends_ = true;  // So that a send is told the cause.
  }

  void OnDestroyed() override {
    if (qp_ != nullptr)
      EndWork([this] { return DestroyAdaptersQp(), absl::OkStatus(); }).IgnoreError();
    StopEvents();
    send_cq_.DeliverSetAside();
    receive_cq_.DeliverSetAside();
  }

  const PortNumber port_;
  const uint16_t p_key_;
  const unsigned access_flags_;
  CqObject& send_cq_;
  CqObject& receive_cq_;
  SrqObject* const srq_;
  ibv_qp* qp_ = nullptr;
  uint32_t number_ = 0;
  std::atomic<bool> takes_sends_ = false;
  std::function<void()> disconnect_;
  std::optional<WorkLog> sends_;
  std::optional<WorkLog> receives_;
};

}  // namespace madrigal::internal
