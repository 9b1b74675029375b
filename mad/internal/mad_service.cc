#include "madrigal/mad/mad_service.h"

#include "madrigal/mad/internal/response_error.h"
#include "madrigal/mad/internal/service.h"
#include "madrigal/mad/wire/smp.h"

namespace madrigal {

using namespace internal;

absl::StatusOr<MadService> MadService::Create(const Qp& qp, const PoolKey& key,
                                              MadServiceOptions options) {
  return Enter<QpObject>(qp, [&](QpObject& parent) -> absl::StatusOr<MadService> {
    return ServiceObject::Create(parent, key, std::move(options), Caller::kUser);
  });
}

absl::StatusOr<Mad> MadService::NewMad(Method method, AttributeId attribute,
                                       uint32_t modifier) const {
  return Enter<ServiceObject>(
      *this, [&](ServiceObject& service) { return service.NewMad(method, attribute, modifier); });
}

absl::StatusOr<SendId> MadService::Request(Mad request, const Destination& to,
                                           const SendOptions& options,
                                           ResponseCallback done) const {
  return Enter<ServiceObject>(*this, [&](ServiceObject& service) {
    return service.Request(std::move(request), to, options, std::move(done), Caller::kUser);
  });
}

absl::StatusOr<Mad> MadService::Request(Mad request, const Destination& to,
                                        const SendOptions& options) const {
  return EnterAndWait<ServiceObject, absl::StatusOr<Mad>>(
      *this, [&](ServiceObject& service, auto done) {
        return service.Request(std::move(request), to, options, done).status();
      });
}

absl::StatusOr<SendId> MadService::Send(Mad mad, const Destination& to, SendCallback done) const {
  return Enter<ServiceObject>(*this, [&](ServiceObject& service) {
    return service.Send(std::move(mad), to, std::move(done), Caller::kUser);
  });
}

absl::StatusOr<SendId> MadService::Reply(Mad request, MadStatus status, SendCallback done) const {
  return Enter<ServiceObject>(*this, [&](ServiceObject& service) {
    return service.Reply(std::move(request), status, std::move(done), Caller::kUser);
  });
}

absl::StatusOr<SendId> MadService::TryReply(Mad& request, MadStatus status,
                                            SendCallback done) const {
  return Enter<ServiceObject>(*this, [&](ServiceObject& service) -> absl::StatusOr<SendId> {
    RETURN_IF_ERROR(service.CheckAdmissible(request));
    return service.Reply(std::move(request), status, std::move(done), Caller::kUser);
  });
}

absl::StatusOr<SendId> MadService::Repress(Mad trap, uint64_t m_key) const {
  if (!trap || trap.Get(Header::kMethod) != Method::kTrap)
    return absl::InvalidArgumentError("only a Trap can be repressed");
  if (IsSmpClass(trap.Get(Header::kClass))) trap.Set(SmpHeader::kMKey, m_key);
  return Reply(std::move(trap));
}

absl::Status MadService::WaitForSends() const {
  ASSIGN_OR_RETURN(ServiceObject* const checked, CheckedObjectOf<ServiceObject>(*this));
  const Ref<ServiceObject> service(checked);
  const EventLoop::Guard guard(service->loop());
  RETURN_IF_ERROR(guard.MayBlock());
  service->loop().Await([&] { return service->is_idle(); });
  return service->alive() ? absl::OkStatus() : service->DeadError();
}

absl::Status MadService::Cancel(SendId id) const {
  return Enter<ServiceObject>(*this, [&](ServiceObject& service) { return service.Cancel(id); });
}

absl::StatusOr<MadCounters> MadService::QueryCounters() const {
  return Enter<ServiceObject>(*this, [](ServiceObject& service) -> absl::StatusOr<MadCounters> {
    return service.AllCounters();
  });
}

std::optional<MadStatus> ResponseStatus(const absl::Status& error) {
  return StatusCarriedBy(error);
}

}  // namespace madrigal
