// One client: it takes the client's messages, trusting none, and carries them out.
#pragma once

#include "madrigal/ca/protocol/cm.h"
#include "madrigal/ca/remote/monitor_source.h"
#include "madrigal/ca/server/client_adapter.h"
#include "madrigal/ca/server/client_objects.h"
#include "madrigal/ca/server/client_quota.h"
#include "madrigal/ca/server/outbox.h"

namespace madrigal::daemon {

class Server;

class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(Server& server, uint64_t number,
                                                          internal::Descriptor socket,
                                                          Credentials client);
  Connection(Server& server, uint64_t number, Credentials client);

  const Credentials& credentials() const { return credentials_; }
  bool read_only() const { return outbox_->read_only(); }
  remote::ListClients::Client Describe();
  // Ends the connection, in a later task. A cause that is an error is logged.
  void CutOff(const absl::Status& cause);
  // If the client has hung up, serves what it left behind. Returns whether the connection is over.
  bool FinishIfAbandoned();

 private:
  template <typename Request>
  using Result = absl::StatusOr<typename Request::Answer>;

  std::string Name() const;
  void OnReady();
  void OnDeliveriesReady();
  // Returns whether it has run out of frames.
  bool ServeFrames(remote::Stream& stream);
  void PassFile();
  absl::Status Dispatch(const remote::Frame& frame);
  absl::Status ServePosted(const remote::Frame& frame);
  void CatchUpOnPosted();
  // Fails only if the frame cannot be read. Any other failure is the client's to hear.
  template <typename Request>
  absl::Status Serve(const remote::Frame& frame);
  template <typename... Requests>
  absl::Status ServeOneOf(const remote::Frame& frame);
  void NoteRefusal(const absl::Status& status);
  absl::Status CheckFullAccess(std::string_view what) const;
  absl::Status CheckMonitor() const;
  absl::Status CheckHasAdapter() const;

  Result<remote::Hello> Do(const remote::Hello& request);
  Result<remote::ListCas> Do(const remote::ListCas& request);
  Result<remote::QueryCa> Do(const remote::QueryCa& request);
  Result<remote::OpenCa> Do(const remote::OpenCa& request);
  Result<remote::OpenAgent> Do(const remote::OpenAgent& request);
  Result<remote::RegisterMethods> Do(const remote::RegisterMethods& request);
  Result<remote::UnregisterMethods> Do(const remote::UnregisterMethods& request);
  Result<remote::Send> Do(const remote::Send& request);
  Result<remote::Cancel> Do(const remote::Cancel& request);
  Result<remote::SetAttached> Do(const remote::SetAttached& request);
  Result<remote::Register> Do(const remote::Register& request);
  Result<remote::OpenManagerFile> Do(const remote::OpenManagerFile& request);
  Result<remote::TakeRole> Do(const remote::TakeRole& request);
  Result<remote::OpenDeliveries> Do(const remote::OpenDeliveries& request);
  Result<remote::OpenRings> Do(const remote::OpenRings& request);
  Result<remote::Close> Do(const remote::Close& request);
  Result<remote::ChangeFabric> Do(const remote::ChangeFabric& request);
  Result<remote::QueryFaults> Do(const remote::QueryFaults& request);
  Result<remote::QueryStatus> Do(const remote::QueryStatus& request);
  Result<remote::ListClients> Do(const remote::ListClients& request);
  Result<remote::DumpTree> Do(const remote::DumpTree& request);
  Result<remote::SelectTrace> Do(const remote::SelectTrace& request);
  Result<remote::QueryLinks> Do(const remote::QueryLinks& request);
  Result<remote::QueryEvents> Do(const remote::QueryEvents& request);
  Result<remote::OpenVerbs> Do(const remote::OpenVerbs& request);
  Result<remote::OpenDoorbell> Do(const remote::OpenDoorbell& request);
  Result<remote::QueryAddress> Do(const remote::QueryAddress& request);
  Result<remote::OpenCm> Do(const remote::OpenCm& request);
  Result<remote::BindCmId> Do(const remote::BindCmId& request);
  Result<remote::StepCmId> Do(const remote::StepCmId& request);
  // The other messages of verbs.h.
  template <typename Request>
  Result<Request> Do(const Request& request) {
    RETURN_IF_ERROR(CheckHasAdapter());
    return adapter_->end().Do(request);
  }

  Server& server_;
  const uint64_t number_;
  const Credentials credentials_;
  std::unique_ptr<remote::Stream> stream_;
  std::optional<Outbox> outbox_;
  ClientQuota quota_;
  Al al_;  // Empty until Hello.
  std::string from_;
  Guid node_{};
  uint64_t features_ = 0;  // Those that both ends know.
  ClientObjects objects_;  // Destroyed before all that they use.
  std::unique_ptr<ClientAdapter> adapter_;
  internal::Descriptor file_to_pass_;                  // With the next reply.
  std::unique_ptr<remote::SharedRings> rings_to_use_;  // After the next reply.
  bool cut_off_ = false;
  internal::Task end_;
  internal::Task too_late_;
};

}  // namespace madrigal::daemon
