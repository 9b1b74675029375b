#include "madrigal/ca/server/agent_send.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/server/client_agent.h"

namespace madrigal::daemon {
namespace {

using namespace internal;

// The daemon holds a table while it is put together, so fewer of those may be in flight.
constexpr size_t kTableWeight = 16;
constexpr Duration kWaitMax = std::chrono::hours(24);

}  // namespace

AgentSend::AgentSend(ClientAgent& agent, ByteView message, const Plan& plan)
    : agent_(agent), message_(message.begin(), message.end()), plan_(plan) {
  weight = plan.may_bring_a_table ? kTableWeight : 1;
  window = agent.capabilities().requests_in_flight_max;
}

AgentSend::~AgentSend() {
  if (has_slots_) agent_.quota().GiveUpSlots(*this);
  agent_.quota().Release(message_.size());
}

absl::Status AgentSend::Start() {
  if (!is_request()) return Try();
  has_slots_ = agent_.quota().AskForSlots(*this);
  if (has_slots_) return Try();
  // The caller's own clock is running, so waiting must not outlast all the tries.
  const auto tries = static_cast<Duration::rep>(plan_.retries) + 1;
  agent_.loop().Schedule(timer_, std::min(plan_.timeout, kWaitMax / tries) * tries);
  return absl::OkStatus();
}

void AgentSend::EndQuietlyAfter(Duration delay) {
  cancelled_ = true;
  transfer_.reset();
  agent_.loop().Schedule(timer_, delay);
}

void AgentSend::OnTurn() {
  has_slots_ = true;
  timer_.Cancel();
  TryOrFail();
}

absl::Status AgentSend::Try() {
  const Duration wait = is_request() ? plan_.timeout : Duration::zero();
  if (plan_.by_rmpp) {
    transfer_.reset();
    ASSIGN_OR_RETURN(
        transfer_,
        OutgoingTransfer::Start(agent_, {message_, plan_.to, rmpp_options(), wait},
                                [this](const absl::Status& status) { OnTransferEnded(status); }));
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(agent_.Send({message_, plan_.to, is_request() ? TidLowOf(message_) : 0, wait}));
  agent_.loop().ScheduleTimeout(timer_, agent_.capabilities().WaitFor(plan_.timeout));
  return absl::OkStatus();
}

void AgentSend::TryOrFail() { OnSendDone(Try()); }

// libibumad's callers give no tid_low and hear only of timeouts, and some would wait for ever.
void AgentSend::OnSendDone(const absl::Status& status) {
  if (status.ok()) return;
  if (plan_.tid_low == 0) return Expire();
  agent_.ReportDone(plan_.tid_low, status);
  agent_.Erase(*this);
}

void AgentSend::OnTransferEnded(const absl::Status& status) {
  if (status.ok() && plan_.timeout > Duration::zero()) {
    // As in the kernel, what has been acknowledged is not sent again.
    plan_.retries = 0;
    return agent_.loop().Schedule(timer_, plan_.timeout);
  }
  if (absl::IsDeadlineExceeded(status)) {
    Expire();
  } else {
    agent_.Erase(*this);
  }
}

void AgentSend::OnRequestExpired() {
  // The provider's waits for the parts of a transfer are not this send's.
  if (!plan_.by_rmpp && timer_.pending()) RetryOrExpire();
}

void AgentSend::RetryOrExpire() {
  if (cancelled_) return agent_.Erase(*this);
  if (plan_.retries == 0 || (is_request() && !has_slots_)) return Expire();
  --plan_.retries;
  TryOrFail();
}

void AgentSend::Expire() {
  if (is_request()) TRACE_STORED(kTimeout, TidLowOf(message_), agent_.capabilities().trace_number);
  if (plan_.reports_expiry) agent_.ReportExpiry(message_, plan_.to);
  agent_.Erase(*this);
}

const RmppOptions& AgentSend::rmpp_options() const { return agent_.rmpp_options(); }

void AgentSend::OnResponseBegun() {
  timer_.Cancel();
  transfer_.reset();
}

void AgentSend::OnResponse(const Incoming& response) {
  agent_.Deliver(response);
  agent_.Erase(*this);
}

}  // namespace madrigal::daemon
