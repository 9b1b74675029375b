// The object behind RcConnection.
#pragma once

#include "madrigal/al/verbs/rc_qp.h"
#include "madrigal/mad/cm/connection.h"
#include "madrigal/mad/cm/internal/cm_object.h"
#include "madrigal/mad/cm/service/connection_trace.h"

namespace madrigal::internal {

// What an attempt is to call when it ends, and whose that is.
struct AttemptCallback {
  RcConnection::Callback done;
  Caller caller;
};

// Begins an attempt with `start(callback)`, and blocks until it has ended.
template <typename T, typename Start>
absl::StatusOr<RcConnection> AwaitAttempt(const Handle& handle, Start start) {
  RcConnection connection;
  RETURN_IF_ERROR((EnterAndWait<T, absl::Status>(handle, [&](T& object, auto done) -> absl::Status {
    ASSIGN_OR_RETURN(connection, start(object, AttemptCallback{done, Caller::kLibrary}));
    return absl::OkStatus();
  })));
  return connection;
}

absl::Status CheckPrivateData(ByteView data, size_t size_max);
// The peer of a kConnectRequest.
PeerInfo RequesterIn(const CmEvent& request);

class ConnectionObject final : public Object, private CmIdOwner {
 public:
  // The provider may wait for these two.
  static absl::StatusOr<RcConnection> Connect(RcQpObject& qp, const PeerAddress& peer,
                                              ConnectionOptions options, AttemptCallback callback);
  // Checks the options, and cuts their depths down to the adapter's.
  static absl::Status Prepare(RcQpObject& qp, ConnectionOptions& options, size_t data_size_max);

  // It takes over the request's ID, and sets that to 0, unless it fails.
  static absl::StatusOr<RcConnection> Accept(RcQpObject& qp, CmObject& cm, CmEvent& request,
                                             ConnectionOptions options, AttemptCallback callback);

  ConnectionObject(RcQpObject& qp, CmObject& cm, ConnectionOptions options,
                   AttemptCallback callback);

  RcQpObject& qp() const { return qp_; }
  absl::StatusOr<PeerInfo> QueryPeer() const;
  void Disconnect(const absl::Status& cause);

 private:
  enum class Phase : uint8_t { kConnecting, kAccepting, kUp, kEnded };

  static absl::Status CheckIsFree(RcQpObject& qp);
  void Begin(Phase phase, const PeerAddress& peer);
  CmOffer Offer() const;
  absl::Status MakeQpReady(const CmQpSettings& settings);

  void OnEvent(const CmEvent& event) override;
  void OnResponse(const CmEvent& event);
  void NoteUp();
  void End(const absl::Status& cause);
  void Notify();

  std::string Details() const override { return "with " + ToString(peer_.address); }
  void OnDestroying() override;
  void OnDestroyed() override;

  RcQpObject& qp_;
  CmObject& cm_;
  ConnectionOptions options_;
  AttemptCallback callback_;
  CmId id_ = 0;
  Phase phase_ = Phase::kConnecting;
  PeerInfo peer_;
  bool has_answer_ = false;
  bool qp_is_ready_ = false;
  ConnectionTrace trace_;
  // Each waits for its callback.
  std::optional<absl::Status> outcome_;
  std::optional<absl::Status> disconnection_;
  Task notify_{[this] { Notify(); }};
  Task give_up_{[this] { End(absl::DeadlineExceededError("no answer")); }};
};

}  // namespace madrigal::internal
