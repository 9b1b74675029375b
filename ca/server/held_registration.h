// A client's join, service or subscription. It is one more user of the port's session with the SA,
// so it is counted with every other client's, and withdrawn even if its client is killed.
#pragma once

#include "madrigal/ca/server/client_object.h"
#include "madrigal/mad/sa/internal/session.h"

namespace madrigal::daemon {

class HeldRegistration : public internal::Object, private internal::RegistrationUser {
 public:
  static absl::StatusOr<Handle> Create(ClientObject& client, const remote::Register& request);
  HeldRegistration(ClientObject& client, remote::ObjectId id, Handle session)
      : Object("SaRegistration", client),
        outbox_(client.outbox()),
        id_(id),
        session_(std::move(session)) {}

 private:
  using News = remote::RegistrationNews;

  void OnPending() override { outbox_.Tell(News{id_, News::Kind::kPending}); }
  void OnConfirmed(const Packet& response) override {
    outbox_.Tell(News{id_, News::Kind::kConfirmed, response.bytes});
  }
  void OnFailed(const absl::Status& cause) override {
    outbox_.Tell(News{id_, News::Kind::kFailed, {}, remote::EncodeStatus(cause)});
  }
  void OnNotice(const Notice& notice) override {
    outbox_.Tell(News{id_, News::Kind::kNotice, notice.bytes});
  }
  void OnDestroying() override { internal::ObjectOf<internal::SaSession>(session_).Remove(*this); }
  void OnDestroyed() override { session_ = {}; }

  Outbox& outbox_;
  const remote::ObjectId id_;
  Handle session_;
};

}  // namespace madrigal::daemon
