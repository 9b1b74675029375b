// The one poller of an AL, and the registrations that are its children. It goes with the last of
// them.
#pragma once

#include <deque>
#include <set>

#include "madrigal/pnp/internal/watched_ca.h"

namespace madrigal::internal {

class PnpPoller;

class Registrant : public Object {
 public:
  Registrant(PnpPoller& poller, PnpRegistration::Callback on_event, PnpOptions options,
             Caller caller);

  PnpPoller& poller() const { return poller_; }
  const PnpOptions& options() const { return options_; }
  bool Wants(const std::string& ca_name) const {
    return options_.ca_name.empty() || options_.ca_name == ca_name;
  }
  void Deliver(const PnpEvent& event);

  bool covered_by_poll = false;
  bool replayed = false;

 private:
  void OnDestroyed() override;

  PnpPoller& poller_;
  PnpRegistration::Callback on_event_;
  const PnpOptions options_;
  const Caller caller_;
};

class PnpPoller : public Object {
 public:
  static absl::StatusOr<PnpRegistration> Register(AlObject& al, PnpRegistration::Callback on_event,
                                                  const PnpOptions& options, Caller caller);
  explicit PnpPoller(AlObject& al) : Object("PnpPoller", al), al_(al) {}

  void RequestPoll();

 private:
  // A poll reads every adapter, then works out the events, then delivers them, and only then may
  // the next begin.
  void StartPoll();
  void ReadAdapters();
  void WatchWantedAdapters();
  void ContinuePoll();
  void QueueChanges();
  void QueueReplays();
  void EndPoll();
  std::vector<Registrant*> Registrants() const;

  void OnDestroying() override;

  AlObject& al_;
  std::map<std::string, WatchedCa> watched_;
  // A device that is being removed stays listed for a while, and must not be opened again.
  std::set<std::string> just_removed_;
  std::deque<std::pair<Ref<Registrant>, PnpEvent>> deliveries_;
  enum class Phase { kIdle, kReading, kDelivering } phase_ = Phase::kIdle;
  bool poll_again_ = false;
  bool walking_watched_ = false;

  Task start_{[this] { StartPoll(); }};
  Task continue_{[this] { ContinuePoll(); }};
  Task timer_{[this] {
                just_removed_.clear();
                RequestPoll();
              },
              Task::Kind::kBackground};
};

}  // namespace madrigal::internal
