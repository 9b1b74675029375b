// One client's use of its host's connection manager. When the client goes, so do its IDs, and the
// manager tells their peers.
#pragma once

#include "madrigal/ca/protocol/cm.h"
#include "madrigal/ca/server/client_object.h"
#include "madrigal/mad/cm/service/connection_trace.h"

namespace madrigal::daemon {

class ClientCm final : public internal::Object, private internal::CmListener {
 public:
  static absl::StatusOr<Handle> Create(ClientObject& client, remote::ObjectId id, Guid node,
                                       const Limits& limits);
  ClientCm(ClientObject& client, remote::ObjectId id, Guid node, const Limits& limits);

  absl::StatusOr<internal::CmEvent> Bind(const remote::BindCmId& request);
  absl::Status Do(const remote::StepCmId& request);

 private:
  absl::Status Admit(internal::CmId id);
  void OnCmEvent(internal::CmEvent event) override;
  bool HasRoomForRequest() const override { return id_count_ < ids_max_; }
  std::string Details() const override {
    return fmt::format("{} IDs, {} listening", ids_.size(), listeners_.size());
  }
  void OnDestroying() override;

  Outbox& outbox_;
  const remote::ObjectId id_;
  const Guid node_;
  const size_t ids_max_;
  size_t& id_count_;  // Of all the client's objects of this kind.
  std::map<internal::CmId, internal::ConnectionTrace> ids_;
  std::set<internal::CmId> listeners_;
  std::unique_ptr<internal::Cm> cm_;
};

}  // namespace madrigal::daemon
