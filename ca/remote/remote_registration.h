// A join, a service or a subscription that the daemon keeps at the SA for this client.
#pragma once

#include "madrigal/ca/remote/daemon_link.h"
#include "madrigal/mad/sa/internal/shared_registration.h"

namespace madrigal::remote {

class RemoteRegistration : public DaemonLink::Resource {
 public:
  RemoteRegistration(const Resource& ca, PortNumber port, internal::RegistrationUser& user,
                     const SaOptions& options)
      : Resource(ca.link()), ca_(ca.id()), port_(port), user_(user), options_(options) {}

  // Waits for the daemon. Another thread may destroy the registration meanwhile.
  absl::Status Open();

 private:
  void OnLost(const absl::Status& cause) override { user_.OnFailed(cause); }
  void Restore() override;
  void OnFrame(const Frame& frame) override;
  Register MakeRequest(const Packet& description) const;

  const ObjectId ca_;
  const PortNumber port_;
  internal::RegistrationUser& user_;
  const SaOptions options_;
  const std::shared_ptr<bool> living_ = std::make_shared<bool>();
};

}  // namespace madrigal::remote
