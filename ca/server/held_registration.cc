#include "madrigal/ca/server/held_registration.h"

#include "madrigal/ca/remote/read_only.h"

namespace madrigal::daemon {

using namespace internal;

absl::StatusOr<Handle> HeldRegistration::Create(ClientObject& client,
                                                const remote::Register& request) {
  if (client.outbox().read_only())
    return remote::ReadOnlyError("a join, a service or a subscription");
  std::shared_ptr<const RegistrationRequest> described =
      RequestDescribedBy(Packet::FromBytes(request.request));
  if (described == nullptr || request.states == 0 || request.states > 0xF)
    return absl::InvalidArgumentError("that is no group, service or subscription");
  // The session takes the options of its first user for all, so bad ones would hurt other clients.
  const SaOptions options = FromV1(request.options);
  RETURN_IF_ERROR(CheckSaOptions(options));
  ASSIGN_OR_RETURN(SaSession* const session, SaSession::Of(client.ca(), request.port));
  auto& registration = Make<HeldRegistration>(client, request.id, HandleTo<Handle>(*session));
  Handle handle = HandleTo<Handle>(registration);
  registration.request = std::move(described);
  registration.states = request.states;
  RETURN_IF_ERROR(session->Add(registration, options));
  return handle;
}

}  // namespace madrigal::daemon
