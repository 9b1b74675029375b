// The object behind ConnectRequest.
#pragma once

#include "madrigal/mad/cm/internal/connection_object.h"

namespace madrigal::internal {

class RequestObject final : public Object, private CmIdOwner {
 public:
  RequestObject(CmObject& cm, CmEvent request);

  PeerInfo peer() const { return RequesterIn(request_); }
  bool is_withdrawn() const { return !withdrawal_.ok(); }
  // The provider may wait.
  absl::StatusOr<RcConnection> Accept(const RcQp& qp, ConnectionOptions options,
                                      AttemptCallback callback);
  absl::Status Reject(RejectReason reason, ByteView private_data);

 private:
  absl::Status CheckIsOpen() const;
  void OnEvent(const CmEvent& event) override;
  std::string Details() const override { return "from " + ToString(peer().address); }
  void OnDestroying() override { Reject(RejectReason::kConsumer, {}).IgnoreError(); }

  CmObject& cm_;
  CmEvent request_;  // Its ID is 0 once it has been answered or withdrawn.
  absl::Status withdrawal_;
};

}  // namespace madrigal::internal
