#include "madrigal/mad/sa/internal/shared_registration.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/sa/internal/session.h"

namespace madrigal::internal {
namespace {

constexpr Duration kFirstBackOff = std::chrono::seconds(1);
constexpr int kDoublingsMax = 5;
// Nobody waits for a withdrawal, so an SA that stays silent is given up on.
constexpr int kWithdrawalRoundsMax = 4;

}  // namespace

SharedRegistration::SharedRegistration(SaSession& session,
                                       std::shared_ptr<const RegistrationRequest> request,
                                       const SaOptions& options)
    : session_(session),
      request_(std::move(request)),
      options_(options),
      quiet_until_(session.quiet_until()) {}

absl::Status SharedRegistration::Add(RegistrationUser& user, const SaOptions& options) {
  if (users_.empty()) {
    // What the SA holds is the last user's, and may differ in everything but the key.
    options_ = options;
    known_.reset();
    confirmed_ = 0;
    ++generation_;
  } else if (!request_->can_be_shared()) {
    return absl::AlreadyExistsError(
        "this port has already registered a service with that id, GID and P_Key");
  }
  if (known_) RETURN_IF_ERROR(user.request->CheckAgainst(*known_));
  users_.push_back(&user);
  if (IsServed(user)) user.OnConfirmed(*known_);
  not_before_ = {};
  failures_ = 0;
  Reconcile();
  return absl::OkStatus();
}

void SharedRegistration::Remove(RegistrationUser& user) {
  std::erase(users_, &user);
  not_before_ = {};
  failures_ = 0;
  // Later, so that users which go together cause one withdrawal.
  session_.loop().Post(wake_);
}

void SharedRegistration::Restore(double jitter) {
  confirmed_ = 0;
  ++generation_;
  failures_ = 0;
  not_before_ = session_.loop().now() +
                std::chrono::duration_cast<Duration>(options_.restore_jitter_max * jitter);
  for (RegistrationUser* user : users_) user->OnPending();
  session_.loop().Post(wake_);
}

void SharedRegistration::WithdrawOnClose(bool can_send) {
  Instant& quiet_until = session_.quiet_until();
  quiet_until = std::max(quiet_until, session_.loop().now() + options_.send.timeout);
  if (can_send && maybe_held_ != 0)
    session_.SendOnce(request_->Withdraw(session_.port().gid(), maybe_held_), options_);
}

uint8_t SharedRegistration::WantedStates() const {
  uint8_t states = 0;
  for (const RegistrationUser* user : users_) states |= user->states;
  return states;
}

void SharedRegistration::Reconcile() {
  TRACE_CALL(kMad);
  if (busy_) return;
  const Instant now = session_.loop().now();
  const uint8_t wanted = WantedStates();
  if (wanted == 0 && maybe_held_ == 0) {
    return now < quiet_until_ ? WakeAt(quiet_until_, /*awaited=*/false)
                              : session_.Erase(request_->key());
  }
  if (const absl::Status reachable = session_.CheckReachable(options_); !reachable.ok()) {
    for (RegistrationUser* user : users_) user->OnFailed(reachable);
    return;
  }
  const bool lacking =
      (wanted & ~confirmed_) != 0 || (wanted != 0 && renew_at_ && now >= *renew_at_);
  const auto surplus = static_cast<uint8_t>(maybe_held_ & ~wanted);
  if (!lacking && surplus == 0) {
    if (renew_at_) WakeAt(*renew_at_, /*awaited=*/false);
    return;
  }
  const Instant due = lacking ? std::max(not_before_, quiet_until_) : not_before_;
  if (now < due) return WakeAt(due, /*awaited=*/failures_ == 0);
  // Joining first keeps a group from vanishing while its only member changes its join state.
  if (lacking) {
    Establish(wanted);
  } else {
    Withdraw(surplus);
  }
}

void SharedRegistration::Establish(uint8_t states) {
  request_ = users_.front()->request;
  maybe_held_ |= states;
  Send(request_->Establish(session_.port().gid(), states, known_),
       [this, states, generation = generation_](const absl::StatusOr<Mad>& response) {
         if (generation != generation_) return;
         if (response.ok()) return OnEstablished(states, *response);
         // The group may have been made anew with other values, which a plain join would accept.
         if (ResponseStatus(response.status()) == MadStatus::kSaInvalidRequest && failures_ >= 2)
           known_.reset();
         if (renew_at_) confirmed_ = 0;  // The lease may run out before the next attempt.
         BackOff();
         for (RegistrationUser* user : users_) {
           if (!IsServed(*user)) user->OnFailed(response.status());
         }
       });
}

void SharedRegistration::OnEstablished(uint8_t states, const Mad& response) {
  const uint8_t before = std::exchange(confirmed_, states);
  known_ = Packet::FromBytes(response.bytes());
  failures_ = 0;
  renew_at_.reset();
  if (const auto interval = request_->renewal_interval())
    renew_at_ = session_.loop().now() + *interval;
  for (RegistrationUser* user : users_) {
    if (!IsServed(*user) || (user->states & ~before) == 0) continue;
    const absl::Status fits = user->request->CheckAgainst(*known_);
    if (fits.ok()) {
      user->OnConfirmed(*known_);
    } else {
      user->OnFailed(fits);
    }
  }
}

void SharedRegistration::Withdraw(uint8_t states) {
  confirmed_ &= static_cast<uint8_t>(~states);
  Send(request_->Withdraw(session_.port().gid(), states),
       [this, states](const absl::StatusOr<Mad>& response) {
         quiet_until_ = session_.loop().now() + options_.send.timeout;
         // A refusal means that the SA does not hold it, which a retry of a successful leave is
         // told too.
         const bool answered = response.ok() || (ResponseStatus(response.status()) &&
                                                 !absl::IsUnavailable(response.status()));
         if (answered || failures_ + 1 >= kWithdrawalRoundsMax) {
           maybe_held_ &= static_cast<uint8_t>(~states);
           failures_ = 0;
         } else if ((WantedStates() & ~confirmed_) == 0) {
           BackOff();
         }
       });
}

void SharedRegistration::Send(const Packet& request,
                              absl::AnyInvocable<void(const absl::StatusOr<Mad>&) &&> done) {
  busy_ = true;
  session_.Request(request, options_,
                   [this, done = std::move(done)](const absl::StatusOr<Mad>& response) mutable {
                     busy_ = false;
                     std::move(done)(response);
                     Reconcile();
                   });
}

// Spread like the first attempt, since what failed here has probably failed on every node.
void SharedRegistration::BackOff() {
  const Duration pause = kFirstBackOff * (1 << std::min(failures_, kDoublingsMax));
  failures_ = std::min(failures_ + 1, 1000);
  not_before_ = session_.loop().now() +
                std::chrono::duration_cast<Duration>(pause * (1 + session_.DrawJitter()) / 2);
}

void SharedRegistration::WakeAt(Instant time, bool awaited) {
  session_.loop().ScheduleAt(awaited ? wake_ : upkeep_, time);
}

}  // namespace madrigal::internal
