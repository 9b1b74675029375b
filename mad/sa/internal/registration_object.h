// The object behind SaRegistration and Membership: one user of a SharedRegistration.
#pragma once

#include <variant>

#include "madrigal/mad/internal/datagram_qp_object.h"
#include "madrigal/mad/sa/internal/session.h"

namespace madrigal::internal {

class RegistrationObject : public Object, private RegistrationUser {
 public:
  struct Options {
    std::shared_ptr<const RegistrationRequest> request;
    uint8_t states = 1;
    RegistrationCallback on_change;
    SaClient::NoticeCallback on_notice;
    DatagramQp qp;
  };

  static absl::StatusOr<RegistrationObject*> Create(Object& client, SaSession& session,
                                                    const SaOptions& sa_options, Options options);
  RegistrationObject(Object& client, SaSession& session, Options options);

  // Empty while an attempt is under way or due.
  const std::optional<absl::Status>& outcome() const { return outcome_; }
  absl::StatusOr<McMemberRecord> Group() const;

 private:
  void OnPending() override { outcome_.reset(); }
  void OnConfirmed(const Packet& response) override;
  void OnFailed(const absl::Status& cause) override;
  void OnNotice(const Notice& notice) override { Queue(notice); }

  bool is_membership() const {
    return std::get<AttributeId>(request->key()) == McMemberRecord::kId;
  }
  absl::Status AttachQp(const McMemberRecord& group);
  void DetachQp();
  void Queue(std::variant<absl::Status, Notice> news);
  void DeliverNext();

  void OnDestroying() override;
  void OnDestroyed() override;

  Ref<SaSession> session_;
  Options options_;
  std::optional<absl::Status> outcome_;
  absl::Status last_told_;
  std::optional<Packet> confirmed_;
  std::optional<std::pair<Gid, Lid>> attached_;
  std::deque<std::variant<absl::Status, Notice>> news_;
  Task deliver_{[this] { DeliverNext(); }};
};

}  // namespace madrigal::internal
