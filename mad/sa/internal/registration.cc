#include "madrigal/mad/sa/registration.h"

#include "madrigal/mad/sa/internal/registration_object.h"

namespace madrigal {

using namespace internal;

absl::Status SaRegistration::Wait() const {
  ASSIGN_OR_RETURN(RegistrationObject* const object, CheckedObjectOf<RegistrationObject>(*this));
  const Ref registration(object);
  const EventLoop::Guard guard(registration->loop());
  RETURN_IF_ERROR(guard.MayBlock());
  if (!registration->alive()) return registration->DeadError();
  registration->loop().Await([&] { return registration->outcome().has_value(); });
  return *registration->outcome();
}

absl::StatusOr<McMemberRecord> Membership::Query() const {
  return Enter<RegistrationObject>(
      *this, [](RegistrationObject& registration) { return registration.Group(); });
}

absl::StatusOr<Address> Membership::QueryAddress() const {
  constexpr uint32_t kMulticastQp = 0xFF'FFFF;
  ASSIGN_OR_RETURN(const McMemberRecord group, Query());
  return Address{.lid = group.Get(McMemberRecord::kMlid),
                 .qp = kMulticastQp,
                 .q_key = group.Get(McMemberRecord::kQKey),
                 .p_key = group.Get(McMemberRecord::kPKey),
                 .sl = group.Get(McMemberRecord::kSl),
                 .global = GlobalRoute{.gid = group.Get(McMemberRecord::kMgid),
                                       .hop_limit = group.Get(McMemberRecord::kHopLimit),
                                       .traffic_class = group.Get(McMemberRecord::kTrafficClass),
                                       .flow_label = group.Get(McMemberRecord::kFlowLabel)}};
}

}  // namespace madrigal
