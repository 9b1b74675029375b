#include "madrigal/mad/sa/internal/shared_registration.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/internal/response_error.h"
#include "madrigal/mad/sa/internal/session.h"

namespace madrigal::internal {
namespace {

constexpr Duration kFirstBackOff = std::chrono::seconds(1);
constexpr int kDoublingsMax = 5;
// Nobody waits for a withdrawal, so an SA that stays silent is given up on.
constexpr int kWithdrawalRoundsMax = 4;

// The SA has answered, and not merely that it is busy.
bool IsRefusal(const absl::Status& error) {
  return ResponseStatus(error).has_value() && !absl::IsUnavailable(error);
}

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
    values_to_repeat_.reset();
    Forget();
  } else if (!request_->can_be_shared()) {
    return absl::AlreadyExistsError(
        "this port has already registered a service with that id, GID and P_Key");
  }
  RETURN_IF_ERROR(CheckFits(user));
  users_.push_back(&user);
  if (IsServed(user)) user.OnConfirmed(confirmed_.response);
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
  Forget();
  failures_ = 0;
  not_before_ = session_.loop().now() +
                std::chrono::duration_cast<Duration>(options_.restore_jitter_max * jitter);
  for (RegistrationUser* user : users_) user->OnPending();
  session_.loop().Post(wake_);
}

void SharedRegistration::WithdrawOnClose(bool can_send) {
  Instant& quiet_until = session_.quiet_until();
  quiet_until = std::max(quiet_until, session_.loop().now() + options_.send.timeout);
  const auto states = static_cast<uint8_t>(maybe_held_ & ~withdrawing_);
  if (can_send && states != 0 && !session_.KernelMayHold(*request_))
    session_.SendOnce(request_->Withdraw(session_.port().gid(), states), options_);
}

uint8_t SharedRegistration::WantedStates() const {
  uint8_t states = 0;
  for (const RegistrationUser* user : users_) states |= user->states;
  return states;
}

absl::Status SharedRegistration::CheckFits(const RegistrationUser& user) const {
  if (confirmed_.states != 0) return user.request->CheckAgainst(confirmed_.response);
  return values_to_repeat_ ? user.request->CheckAgainst(*values_to_repeat_) : absl::OkStatus();
}

void SharedRegistration::Reconcile() {
  TRACE_CALL(kMad);
  if (busy_) return;
  const Instant now = session_.loop().now();
  const uint8_t wanted = WantedStates();
  if (SurplusStates() != 0 && session_.KernelMayHold(*request_)) maybe_held_ &= wanted;
  if (wanted == 0 && maybe_held_ == 0) {
    return now < quiet_until_ ? WakeAt(quiet_until_, /*awaited=*/false)
                              : session_.Erase(request_->key());
  }
  if (const absl::Status reachable = session_.CheckReachable(options_); !reachable.ok()) {
    for (RegistrationUser* user : users_) user->OnFailed(reachable);
    return;
  }
  const bool lacking = Unconfirmed(wanted) != 0 || (wanted != 0 && renew_at_ && now >= *renew_at_);
  const uint8_t surplus = SurplusStates();
  if (!lacking && surplus == 0) {
    if (renew_at_) WakeAt(*renew_at_, /*awaited=*/false);
    return;
  }
  const Instant due = lacking ? std::max(not_before_, quiet_until_) : not_before_;
  if (now < due) return WakeAt(due, /*awaited=*/failures_ == 0);
  // Joining first keeps a group from vanishing while its only member changes its join state.
  if (lacking) {
    Establish();
  } else {
    Withdraw(surplus);
  }
}

// One Set for all users would let a join state or a value that the SA refuses keep all of them out.
const RegistrationUser* SharedRegistration::NextUserAlone() {
  if (refusals_ == 0) return nullptr;
  std::vector<RegistrationUser*> waiting = users_;
  std::erase_if(waiting, [this](const RegistrationUser* user) { return IsServed(*user); });
  return waiting.empty() ? nullptr : waiting[refusals_ % waiting.size()];
}

void SharedRegistration::Inquire(const Packet& inquiry) {
  Send(inquiry, [this, generation = generation_](const absl::StatusOr<Mad>& answer) {
    if (generation != generation_) return;
    // A recording of release 1.0 has the Set, but not this Get.
    if (answer.ok() || IsRefusal(answer.status()) || IsNotRecorded(answer.status())) {
      held_before_ = StatesHeldAccordingTo(answer);
    } else {
      OnNotEstablished(WantedStates(), answer.status());
    }
  });
}

void SharedRegistration::Establish() {
  if (const std::optional<Packet> inquiry = request_->Inquire(session_.port().gid());
      inquiry && !held_before_)
    return Inquire(*inquiry);
  const RegistrationUser* const alone = NextUserAlone();
  request_ = (alone != nullptr ? alone : users_.front())->request;
  uint8_t states = WantedStates();
  if (alone != nullptr) states &= confirmed_.states | alone->states;
  const auto added = static_cast<uint8_t>(states & ~held_before_.value_or(0) & ~maybe_held_);
  maybe_held_ |= added;
  Send(request_->Establish(session_.port().gid(), states, values_to_repeat_),
       [this, states, added, generation = generation_](const absl::StatusOr<Mad>& response) {
         if (IsRefusal(response.status())) maybe_held_ &= static_cast<uint8_t>(~added);
         if (generation != generation_) return;
         if (response.ok()) return OnEstablished(states, *response);
         OnNotEstablished(states, response.status());
       });
}

void SharedRegistration::OnEstablished(uint8_t states, const Mad& response) {
  const uint8_t before = confirmed_.states;
  confirmed_ = {states, Packet::FromBytes(response.bytes())};
  values_to_repeat_ = confirmed_.response;
  failures_ = 0;
  if (Unconfirmed(WantedStates()) == 0) refusals_ = 0;
  renew_at_.reset();
  if (const auto interval = request_->renewal_interval())
    renew_at_ = session_.loop().now() + *interval;
  for (RegistrationUser* user : users_) {
    if (!IsServed(*user) || (user->states & ~before) == 0) continue;
    const absl::Status fits = CheckFits(*user);
    if (fits.ok()) {
      user->OnConfirmed(confirmed_.response);
    } else {
      user->OnFailed(fits);
    }
  }
}

void SharedRegistration::OnNotEstablished(uint8_t states, const absl::Status& error) {
  // The group may have been made anew with other values, which a plain join would accept.
  if (ResponseStatus(error) == MadStatus::kSaInvalidRequest && failures_ >= 2)
    values_to_repeat_.reset();
  if (renew_at_) confirmed_.states = 0;  // The lease may run out before the next attempt.
  const bool refused = IsRefusal(error);
  if (refused) ++refusals_;
  bool anyone_failed = false;
  for (RegistrationUser* user : users_) {
    // A refusal of more states than a user wants says nothing about that user's own.
    if (IsServed(*user) || (refused && (Unconfirmed(states) & ~user->states) != 0)) continue;
    user->OnFailed(error);
    anyone_failed = true;
  }
  if (anyone_failed || !refused) BackOff();
  // A withdrawal waits for the joins, but the SA may go on refusing this one for ever.
  if (anyone_failed && refused && SurplusStates() != 0 && !session_.KernelMayHold(*request_))
    Withdraw(SurplusStates());
}

void SharedRegistration::Withdraw(uint8_t states) {
  confirmed_.states &= static_cast<uint8_t>(~states);
  withdrawing_ = states;
  Send(request_->Withdraw(session_.port().gid(), states),
       [this, states](const absl::StatusOr<Mad>& response) {
         withdrawing_ = 0;
         quiet_until_ = session_.loop().now() + options_.send.timeout;
         // A refusal means that the SA does not hold the states, which is also what the retry of a
         // successful leave is told.
         const bool is_ended = response.ok() || IsRefusal(response.status());
         // While a join is lacking, the failures and the back-off are those of the join.
         if (!is_ended && Unconfirmed(WantedStates()) != 0) return;
         if (is_ended || failures_ + 1 >= kWithdrawalRoundsMax) {
           maybe_held_ &= static_cast<uint8_t>(~states);
           failures_ = 0;
         } else {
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

void SharedRegistration::Forget() {
  confirmed_.states = 0;
  refusals_ = 0;
  ++generation_;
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
