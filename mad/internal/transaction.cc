#include "madrigal/mad/internal/transaction.h"

#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/internal/response_error.h"
#include "madrigal/mad/internal/service.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

// Two agents that redirect to each other must not keep a request alive for ever.
constexpr int kRedirectsMax = 4;

Address RedirectedAddress(const ClassPortInfo& info, Address address) {
  address.lid = info.Get(ClassPortInfo::kRedirectLid);
  address.qp = info.Get(ClassPortInfo::kRedirectQp);
  address.q_key = info.Get(ClassPortInfo::kRedirectQKey);
  address.sl = info.Get(ClassPortInfo::kRedirectSl);
  if (const uint16_t p_key = info.Get(ClassPortInfo::kRedirectPKey); p_key != 0)
    address.p_key = p_key;
  if (const Gid gid = info.Get(ClassPortInfo::kRedirectGid); gid != Gid{}) {
    address.global = GlobalRoute{.gid = gid,
                                 .traffic_class = info.Get(ClassPortInfo::kRedirectTrafficClass),
                                 .flow_label = info.Get(ClassPortInfo::kRedirectFlowLabel)};
  }
  return address;
}

}  // namespace

ByteSpan Transaction::packet() const { return MadAccess::FirstPacket(mad_); }

Dispatcher& Transaction::dispatcher() const { return service_.dispatcher(); }

void Transaction::Prepare(Mad mad, const Address& to, AvObject* av, const SendOptions& options,
                          Completion&& completion) {
  id_ += uint64_t{1} << 32;
  state_ = State::kQueued;
  redirects_ = 0;
  retries_used_ = 0;
  mad_ = std::move(mad);
  to_ = to;
  if (av != nullptr) av_ = Ref(av);
  options_ = options;
  completion_ = std::move(completion);
}

void Transaction::Start() {
  state_ = State::kOnWire;
  if (is_request()) service_.NoteRequestStarted();
  RenewTid();
  Try();
}

void Transaction::RenewTid() {
  ReturnTid();
  tid_low_ = dispatcher().IssueTid(*this);
  tid_is_spent_ = false;
  transfer_.reset();
  if (is_request() || (!IsResponse(packet()) && mad_.Get(Header::kTid) == 0)) {
    mad_.Set(Header::kTid, tid_low_);
  }
}

void Transaction::ReturnTid() {
  if (tid_low_ == 0) return;
  // Each wait would otherwise keep a slot of the provider's window until the timeout.
  if (provider_waits_ || transfer_may_wait_) dispatcher().Cancel(tid_low_);
  provider_waits_ = false;
  transfer_may_wait_ = false;
  dispatcher().ReturnTid(std::exchange(tid_low_, 0));
}

void Transaction::LeaveWindow() {
  if (window_ != nullptr) service_.LeaveWindow(*std::exchange(window_, nullptr));
}

void Transaction::Try() {
  TRACE_CALL(kMad);
  if (av_ && !av_->alive()) return Fail(av_->CancelledError());
  if (av_) to_ = av_->address();
  const Capabilities& provider = dispatcher().capabilities();
  const Duration timeout = is_request() ? TimeoutOfTry() : Duration::zero();
  TRACE_STORED(kSend, mad_.Get(Header::kTid), ClassOf(packet()), MethodOf(packet()),
               mad_.Get(Header::kAttribute), mad_.Get(Header::kModifier), to_.lid, retries_used_);
  if (IsRmpp(packet())) return StartTransfer(timeout);
  const absl::Status status = dispatcher().Send(
      {packet(), to_, tid_low_, timeout, av_ ? &av_->provider_handle() : nullptr});
  if (!status.ok()) return Fail(status);
  ++service_.counters().sent;
  if (is_request()) {
    provider_waits_ = provider.tracks_requests;
    service_.loop().ScheduleTimeout(task_, provider.WaitFor(timeout));
  } else if (!provider.reports_send_completion) {
    Decide(absl::OkStatus());
  }
}

void Transaction::StartTransfer(Duration timeout) {
  task_.Cancel();
  tid_is_spent_ = true;
  transfer_may_wait_ = is_request();
  absl::StatusOr<std::unique_ptr<OutgoingTransfer>> transfer =
      OutgoingTransfer::Start(dispatcher(), {mad_.bytes(), to_, rmpp_options(), timeout},
                              [this](const absl::Status& status) { OnTransferEnded(status); });
  if (!transfer.ok()) return Fail(transfer.status());
  ++service_.counters().sent;
  transfer_ = *std::move(transfer);
}

// The transfer of a request stays, to answer repeats of its final ACK.
void Transaction::OnTransferEnded(const absl::Status& status) {
  if (!status.ok()) return Fail(status);
  if (!is_request()) return Decide(absl::OkStatus());
  service_.loop().Schedule(task_, TimeoutOfTry());
}

Duration Transaction::TimeoutOfTry() const {
  Duration timeout = options_.timeout;
  for (int retry = 0; retry < retries_used_ && timeout < options_.timeout_max; ++retry) {
    timeout = std::min(2 * timeout, options_.timeout_max);
  }
  return timeout;
}

void Transaction::OnTask() {
  if (state_ == State::kDecided) {
    Deliver();
  } else {
    RetryOrGiveUp();
  }
}

void Transaction::OnRequestExpired() {
  if (!provider_waits_) return;
  provider_waits_ = false;
  RetryOrGiveUp();
}

void Transaction::RetryOrGiveUp() {
  // Or the requests to a silent target would each wait for all the tries of those before it.
  LeaveWindow();
  if (retries_used_ < options_.retries) {
    ++retries_used_;
    ++service_.counters().retries;
    // The same TID lets the target spot a repeat, but a provider refuses one that it still waits
    // on.
    if (provider_waits_ || tid_is_spent_) {
      const TidLow spent = tid_low_;
      RenewTid();
      TRACE_STORED(kRenew, spent, dispatcher().capabilities().trace_number, tid_low_);
    }
    return Try();
  }
  ++service_.counters().timeouts;
  TRACE_STORED(kTimeout, tid_low_, dispatcher().capabilities().trace_number);
  Decide(Error(Code::kDeadlineExceeded, "no response from {} to {} in {}",
               DescribeTarget(packet(), to_), DescribeOperation(packet()),
               Counted(static_cast<uint64_t>(retries_used_) + 1, "try", "tries")));
}

bool Transaction::AwaitsResponse(ManagementClass management_class) const {
  return is_request() && ClassOf(packet()) == management_class;
}

const RmppOptions& Transaction::rmpp_options() const { return service_.rmpp_options(); }

void Transaction::OnResponseBegun() {
  task_.Cancel();
  transfer_.reset();
  provider_waits_ = false;
  tid_is_spent_ = true;
}

void Transaction::OnResponseBroken(const absl::Status& cause) {
  if (absl::IsDeadlineExceeded(cause) && retries_used_ < options_.retries) {
    RetryOrGiveUp();
  } else {
    Fail(cause);
  }
}

void Transaction::OnResponse(const Incoming& response) {
  TRACE_CALL(kMad);
  provider_waits_ = false;
  if (response.cut_short) {
    return Fail(
        absl::DataLossError("the response is truncated: it is longer than one MAD, but came "
                            "without RMPP, as it does through ibsim"));
  }
  const MadStatus status = MadStatusOf(response.packet);
  if ((Raw(status) & Raw(MadStatus::kBusy)) != 0 && retries_used_ < options_.retries) {
    // The timer that is running paces the next try.
    provider_waits_ = dispatcher().capabilities().plays_timers;
    transfer_.reset();
    if (!task_.pending()) service_.loop().Schedule(task_, TimeoutOfTry());
    return;
  }
  if (status == MadStatus::kRedirect && FollowRedirect(response)) return;
  ++service_.counters().responses;
  if (status != MadStatus::kOk && !options_.keep_error_responses) {
    return Decide(ResponseError(packet(), to_, status));
  }
  response.MoveInto(mad_);
  Decide(absl::OkStatus());
}

bool Transaction::FollowRedirect(const Incoming& response) {
  const ManagementClass management_class = ClassOf(response.packet);
  const auto info = ClassPortInfo::FromBytes(response.packet.subspan(DataOffset(management_class)));
  const Address next = RedirectedAddress(info, to_);
  const bool reachable = IsUnicast(next.lid) || (to_.lid == Lid{0} && next.global);
  if (IsSmpClass(management_class) || !reachable || redirects_ == kRedirectsMax) return false;
  TRACE_STORED(kRedirect, tid_low_, next.lid, next.qp);
  ++redirects_;
  av_ = {};
  to_ = next;
  RenewTid();  // So that a repeat of the redirect is not taken for the answer.
  Try();
  return true;
}

void Transaction::OnSendDone(const absl::Status& status) {
  if (!status.ok()) return Fail(status);
  if (!is_request()) Decide(absl::OkStatus());
}

void Transaction::Fail(const absl::Status& cause) {
  TRACE_STORED(kFailed, tid_low_, dispatcher().capabilities().trace_number, cause.raw_code(),
               Message(cause));
  if (absl::IsCancelled(cause)) ++service_.counters().cancellations;
  Decide(WithContext(
      fmt::format("{} to {}", DescribeOperation(packet()), DescribeTarget(packet(), to_)), cause));
}

void Transaction::Decide(absl::Status outcome) {
  const bool held_a_slot = state_ == State::kOnWire && is_request();
  state_ = State::kDecided;
  outcome_ = std::move(outcome);
  Unlink();
  av_ = {};
  transfer_.reset();
  ReturnTid();
  LeaveWindow();
  if (held_a_slot) service_.NoteRequestEnded();
  service_.NoteDecided();
  service_.loop().Post(task_);
}

void Transaction::Deliver() {
  TRACE_CALL(kMad);
  const Caller caller = completion_.caller;
  MadService::ResponseCallback on_response = std::move(completion_.on_response);
  MadService::SendCallback on_sent = on_response ? nullptr : std::move(completion_.on_sent);
  const absl::Status outcome = std::exchange(outcome_, absl::OkStatus());
  Mad response = std::move(mad_);
  if (!outcome.ok() || !on_response) response = {};
  state_ = State::kFree;
  // The service's second phase is a later task, so it outlasts the callback.
  service_.Recycle(*this);
  if (!on_response && !on_sent) return;
  service_.set_calling_back(true);
  // The callback is destroyed in here too, since what it has captured is the caller's.
  service_.loop().CallBack(caller, [&] {
    if (!on_response) return std::exchange(on_sent, nullptr)(outcome);
    using Result = absl::StatusOr<Mad>;
    MadService::ResponseCallback callback = std::move(on_response);
    std::move(callback)(outcome.ok() ? Result(std::move(response)) : Result(outcome));
  });
  service_.set_calling_back(false);
}

}  // namespace madrigal::internal
