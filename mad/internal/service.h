// The object behind MadService. The library's own clients call it directly, with the lock held.
#pragma once

#include <deque>

#include "madrigal/mad/internal/open_requests.h"
#include "madrigal/mad/internal/pool.h"
#include "madrigal/mad/internal/transaction.h"

namespace madrigal::internal {

absl::Status CheckSendOptions(const SendOptions& options);

class ServiceObject : public Object, private DispatchClient {
 public:
  // `caller` says whose `on_request` it is.
  static absl::StatusOr<MadService> Create(QpObject& qp, const PoolKey& key,
                                           MadServiceOptions options, Caller caller);
  ServiceObject(QpObject& qp, PoolKey key, MadServiceOptions options, Caller caller);

  absl::StatusOr<Mad> NewMad(Method method, AttributeId attribute, uint32_t modifier = 0) const;
  absl::StatusOr<SendId> Request(Mad request, const Destination& to, const SendOptions& options,
                                 MadService::ResponseCallback&& done,
                                 Caller caller = Caller::kLibrary);
  absl::StatusOr<SendId> Send(Mad mad, const Destination& to,
                              MadService::SendCallback done = nullptr,
                              Caller caller = Caller::kLibrary);
  absl::StatusOr<SendId> Reply(Mad request, MadStatus status,
                               MadService::SendCallback done = nullptr,
                               Caller caller = Caller::kLibrary);
  // Why Reply() would refuse it.
  absl::Status CheckAdmissible(const Mad& mad) const;
  absl::Status Cancel(SendId id);
  MadCounters AllCounters() const;
  // Whether any send has its outcome, and only waits for its callback to run.
  bool has_callbacks_due() const { return decided_count_ > 0; }
  // Every send has ended, and its callback has returned.
  bool is_idle() const { return pending_count_ == 0 && !is_calling_back_; }

  // For its transactions.
  Dispatcher& dispatcher() const { return *dispatcher_; }
  MadCounters& counters() { return counters_; }
  const RmppOptions& rmpp_options() const override { return options_.rmpp; }
  void NoteRequestStarted();
  void NoteRequestEnded();
  void NoteDecided() { ++decided_count_; }
  void LeaveWindow(TargetWindows::Window& window);
  void Recycle(Transaction& transaction);
  void set_calling_back(bool is_calling_back) { is_calling_back_ = is_calling_back; }

 protected:
  static absl::Status CheckArguments(QpObject& qp, const PoolKey& key,
                                     const MadServiceOptions& options);

  Provider& provider() const { return provider_; }
  void OnDestroyed() override;

 private:
  absl::Status RegisterAllMethods();
  absl::Status CheckSendable(const Mad& mad) const;
  absl::StatusOr<Transaction*> Admit(Mad mad, const Destination& to, const SendOptions& options,
                                     Completion&& completion);
  void StartOrQueue(Transaction& request);
  void AskForTurnIfReady();
  void HandleNextRequest();

  void OnRequest(const Incoming& request) override;
  void OnRepeatHeldBack() override { ++counters_.repeats_held_back; }
  void OnTurn() override;

  std::string Details() const override;
  void OnDestroying() override;
  bool busy() const override { return pending_count_ > 0 || unregistering_; }

  Provider& provider_;
  Ref<Dispatcher> dispatcher_;
  PoolKey key_;
  MadServiceOptions options_;  // With every default filled in.
  const Caller handler_caller_;
  MadCounters counters_;

  std::deque<Transaction> transactions_;
  List<Transaction> free_;
  TargetWindows targets_;
  List<Transaction> queued_;  // Past their targets' windows, and waiting for the others.
  size_t pending_count_ = 0;
  size_t in_flight_count_ = 0;
  size_t decided_count_ = 0;
  bool is_calling_back_ = false;
  bool unregistering_ = false;

  OpenRequests open_requests_;
  std::deque<Mad> backlog_;
  Task handle_request_{[this] { HandleNextRequest(); }};
};

}  // namespace madrigal::internal
