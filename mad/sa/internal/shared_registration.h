// Keeps what the SA holds for one group, service or subscription equal to what its users want.
//
// Only one request is out at a time. Reconcile() runs after every change, and takes the first row
// that applies:
//
//   State        When                                   Action
//   Busy         a request is out                       wait for its outcome
//   Finished     no user, and the SA holds nothing      erase this, once it is quiet
//   Unreachable  the port is down or knows no manager   tell the users, and wait for Restore()
//   Lacking      a wanted state is not confirmed, or    send a Set, after the back-off and once it
//                a lease is due                         is quiet
//   Surplus      the SA may hold an unwanted state      send a Delete, after the back-off
//   Settled      otherwise                              wait for the lease, if there is one
//
// A surplus state is also withdrawn after each refused Set.
//
// The SA keeps one membership for a port, however many programs have joined. So a group's first
// Set follows a Get, and neither the states which that shows nor a group that the kernel may hold
// are ever withdrawn.
//
// "Quiet" means that one timeout has passed since the last Delete, so that no retry or stray copy
// of that Delete can arrive after a later Set.
//
// Invariant: a user is served, which means that all its states are confirmed, only while there is
// a confirmation to give it.
#pragma once

#include "madrigal/al/internal/agenda.h"
#include "madrigal/mad/sa/internal/registration_request.h"
#include "madrigal/mad/sa/sa_client.h"

namespace madrigal::internal {

class SaSession;

class RegistrationUser {
 public:
  virtual void OnPending() = 0;
  virtual void OnConfirmed(const Packet& response) = 0;
  virtual void OnFailed(const absl::Status& cause) = 0;
  virtual void OnNotice(const Notice& notice) = 0;

  std::shared_ptr<const RegistrationRequest> request;
  uint8_t states = 1;

 protected:
  ~RegistrationUser() = default;
};

class SharedRegistration {
 public:
  SharedRegistration(SaSession& session, std::shared_ptr<const RegistrationRequest> request,
                     const SaOptions& options);

  const std::vector<RegistrationUser*>& users() const { return users_; }
  // Requests use the options of the user that came when there was no other.
  absl::Status Add(RegistrationUser& user, const SaOptions& options);
  void Remove(RegistrationUser& user);

  // The SA may have forgotten. It is asked again after this share, from 0 to 1, of the longest
  // jitter.
  void Restore(double jitter);
  // One withdrawal with no retry, for when the session is ending.
  void WithdrawOnClose(bool can_send);

 private:
  struct Confirmation {
    uint8_t states = 0;  // The SA is known to hold these. With none, `response` means nothing.
    Packet response;
  };

  uint8_t WantedStates() const;
  uint8_t SurplusStates() const { return static_cast<uint8_t>(maybe_held_ & ~WantedStates()); }
  absl::Status CheckFits(const RegistrationUser& user) const;
  void Reconcile();
  const RegistrationUser* NextUserAlone();
  void Inquire(const Packet& inquiry);
  void Establish();
  void OnEstablished(uint8_t states, const Mad& response);
  void OnNotEstablished(uint8_t states, const absl::Status& error);
  void Withdraw(uint8_t states);
  void Send(const Packet& request, absl::AnyInvocable<void(const absl::StatusOr<Mad>&) &&> done);
  void Forget();
  void BackOff();
  void WakeAt(Instant time, bool awaited);
  uint8_t Unconfirmed(uint8_t states) const {
    return static_cast<uint8_t>(states & ~confirmed_.states);
  }
  bool IsServed(const RegistrationUser& user) const { return Unconfirmed(user.states) == 0; }

  SaSession& session_;
  std::shared_ptr<const RegistrationRequest> request_;
  SaOptions options_;
  std::vector<RegistrationUser*> users_;

  Confirmation confirmed_;
  std::optional<uint8_t> held_before_;  // By the port, before the first Set.
  uint8_t maybe_held_ = 0;              // The other states that were asked for and not withdrawn.
  uint8_t withdrawing_ = 0;             // Those of the Delete that is out.
  // The values that the next Set repeats, so that a new manager can create the group again.
  std::optional<Packet> values_to_repeat_;
  uint64_t generation_ = 0;  // An answer from before the last Forget() confirms nothing.
  bool busy_ = false;
  int failures_ = 0;
  size_t refusals_ = 0;  // After the first, the users that are not served take turns.
  Instant not_before_;   // Jitter or back-off, which a new user cuts short.
  Instant quiet_until_;  // After a withdrawal.
  std::optional<Instant> renew_at_;

  // A virtual clock moves on for the first of these, but not for work that repeats without end.
  Task wake_{[this] { Reconcile(); }};
  Task upkeep_{[this] { Reconcile(); }, Task::Kind::kBackground};
};

}  // namespace madrigal::internal
