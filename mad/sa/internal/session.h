// One port's dealings with the SA, shared by all the port's SA clients: where the SA is, and what
// the SA should hold. The session has a MAD service of its own, so that a withdrawal outlives the
// client that asked for the withdrawal.
#pragma once

#include <map>
#include <random>

#include "madrigal/mad/internal/service.h"
#include "madrigal/mad/sa/internal/registrar.h"
#include "madrigal/mad/sa/internal/report_filter.h"
#include "madrigal/mad/sa/internal/shared_registration.h"
#include "madrigal/pnp/pnp.h"

namespace madrigal::internal {

absl::Status CheckSaOptions(const SaOptions& options);

class SaSession : public Object {
 public:
  struct Parts {
    PortAttributes port;
    Qp qp;
    PoolKey key;
    MadService service;
    Av sa;
  };

  // Made on first use. A session lives while it has handles or the SA may hold a registration.
  static absl::StatusOr<SaSession*> Of(CaObject& ca, PortNumber port);
  SaSession(CaObject& ca, Parts parts);

  const PortAttributes& port() const { return parts_.port; }
  absl::Status CheckReachable(const SaOptions& options) const;
  // Sends through any service of the port.
  absl::StatusOr<SendId> Ask(ServiceObject& service, const Packet& request,
                             const SaOptions& options, MadService::ResponseCallback done,
                             Caller caller);

  absl::Status Add(RegistrationUser& user, const SaOptions& options);
  void Remove(RegistrationUser& user);

  // For SharedRegistration. `done` is called later, and never once the session is dying.
  void Request(const Packet& request, const SaOptions& options, MadService::ResponseCallback done);
  void SendOnce(Packet request, const SaOptions& options);
  void Erase(RegistrationRequest::Key key);
  bool KernelMayHold(const RegistrationRequest& request) const;
  double DrawJitter();
  // The time before which no Set may be sent. The AL keeps this time for the port, because the
  // leave that a closing session sends could otherwise undo a join by the port's next session.
  Instant& quiet_until() const { return al_.QuietUntil(port().guid); }

 private:
  void OnPnpEvent(const PnpEvent& event);
  void Adopt(const PortAttributes& port, bool active);
  absl::Status AcceptReports();
  void OnReport(const MadService& service, Mad report);

  std::string Details() const override;
  void OnDestroying() override;

  AlObject& al_;
  const Device& device_;
  Registrar* const registrar_;  // Null if the session keeps the registrations itself.
  const std::string ca_name_;
  Parts parts_;
  bool active_;
  bool replayed_ = false;
  PnpRegistration pnp_;
  MadService report_service_;
  ReportFilter report_filter_;
  std::mt19937_64 random_;
  std::map<RegistrationRequest::Key, SharedRegistration> shared_registrations_;
  Handle self_;  // Keeps the session alive while it has registrations.
};

}  // namespace madrigal::internal
