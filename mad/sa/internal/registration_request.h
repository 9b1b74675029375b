// The requests that make and withdraw each kind of registration. No I/O.
#pragma once

#include <memory>

#include <absl/status/status.h>

#include "madrigal/mad/mad.h"
#include "madrigal/mad/sa/internal/request.h"

namespace madrigal::internal {

// A group, a service or a subscription. `states` are the bits of a group's join state; the other
// kinds use 1.
class RegistrationRequest {
 public:
  // Registrations with equal keys are one and the same to the SA.
  using Key = std::tuple<AttributeId, Gid, uint64_t, uint16_t>;

  virtual ~RegistrationRequest() = default;

  virtual Key key() const = 0;
  // All that RequestDescribedBy() needs to make the same request in another process.
  virtual Packet Describe() const = 0;
  // `known` is what the SA last confirmed, if anything.
  virtual Packet Establish(const Gid& port, uint8_t states,
                           const std::optional<Packet>& known) const = 0;
  virtual Packet Withdraw(const Gid& port, uint8_t states) const = 0;
  // Whether what the SA has confirmed for an earlier user also satisfies this request.
  virtual absl::Status CheckAgainst(const Packet& /*known*/) const { return absl::OkStatus(); }
  // A Get that tells whether the port has this already, for a kind that others on the port may
  // hold.
  virtual std::optional<Packet> Inquire(const Gid& /*port*/) const { return std::nullopt; }
  virtual bool can_be_shared() const { return true; }
  virtual std::optional<Duration> renewal_interval() const { return std::nullopt; }
};

// The states that the answer to Inquire() shows, or all of them if it does not tell which.
uint8_t StatesHeldAccordingTo(const absl::StatusOr<Mad>& answer);

std::shared_ptr<const RegistrationRequest> GroupRequest(const SaQuery<McMemberRecord>& group);
std::shared_ptr<const RegistrationRequest> ServiceRequest(const ServiceRecord& service);
std::shared_ptr<const RegistrationRequest> TrapRequest(Trap trap);
// Null if it describes none.
std::shared_ptr<const RegistrationRequest> RequestDescribedBy(const Packet& description);

}  // namespace madrigal::internal
