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

  absl::Status Establish() override;

 private:
  void OnLost(const absl::Status& cause) override { user_.OnFailed(cause); }
  void OnFrame(const Frame& frame) override;

  const ObjectId ca_;
  const PortNumber port_;
  internal::RegistrationUser& user_;
  const SaOptions options_;
};

}  // namespace madrigal::remote
