// Keeps what the SA holds for one group, service or subscription equal to what its users want.
//
// It has one request out at a time, and after a withdrawal it waits before it asks again, so that
// no retry or stray copy of a leave can arrive after a later join.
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
  uint8_t WantedStates() const;
  void Reconcile();
  void Establish(uint8_t states);
  void Withdraw(uint8_t states);
  void Send(const Packet& request, absl::AnyInvocable<void(const absl::StatusOr<Mad>&) &&> done);
  void OnEstablished(uint8_t states, const Mad& response);
  void BackOff();
  void WakeAt(Instant time, bool awaited);
  bool IsServed(const RegistrationUser& user) const { return (user.states & ~confirmed_) == 0; }

  SaSession& session_;
  std::shared_ptr<const RegistrationRequest> request_;
  SaOptions options_;
  std::vector<RegistrationUser*> users_;

  uint8_t confirmed_ = 0;   // The SA is known to hold these states.
  uint8_t maybe_held_ = 0;  // It may hold these.
  std::optional<Packet> known_;
  uint64_t generation_ = 0;  // An answer from before the last Restore() confirms nothing.
  bool busy_ = false;
  int failures_ = 0;
  Instant not_before_;   // Jitter or back-off, which a new user cuts short.
  Instant quiet_until_;  // After a withdrawal.
  std::optional<Instant> renew_at_;

  // A virtual clock moves on for the first of these, but not for work that repeats without end.
  Task wake_{[this] { Reconcile(); }};
  Task upkeep_{[this] { Reconcile(); }, Task::Kind::kBackground};
};

}  // namespace madrigal::internal
