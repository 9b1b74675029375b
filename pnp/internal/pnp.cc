#include "madrigal/pnp/pnp.h"

#include "madrigal/pnp/internal/poller.h"

namespace madrigal {

using namespace internal;

std::string ToString(PnpEventType type) {
  constexpr std::string_view kNames[] = {"ca_added",
                                         "ca_removed",
                                         "port_added",
                                         "port_removed",
                                         "port_init",
                                         "port_armed",
                                         "port_active",
                                         "port_down",
                                         "p_keys_changed",
                                         "gids_changed",
                                         "lid_changed",
                                         "sm_changed",
                                         "subnet_timeout_changed",
                                         "client_reregister",
                                         "initial_state_done"};
  return std::string(Raw(type) < std::size(kNames) ? kNames[Raw(type)] : "unknown");
}

absl::StatusOr<PnpRegistration> PnpRegistration::Create(const Al& al, Callback on_event,
                                                        const PnpOptions& options) {
  return Enter<AlObject>(al, [&](AlObject& root) {
    return PnpPoller::Register(root, std::move(on_event), options, Caller::kUser);
  });
}

absl::Status PnpRegistration::RequestPoll() const {
  return Enter<Registrant>(*this, [](Registrant& registrant) {
    registrant.poller().RequestPoll();
    return absl::OkStatus();
  });
}

}  // namespace madrigal
