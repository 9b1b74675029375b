#include "madrigal/smi/smp_client.h"

#include "madrigal/smi/internal/smp_service.h"

namespace madrigal {

using namespace internal;

absl::StatusOr<SmpClient> SmpClient::Create(const Qp& qp, const PoolKey& key, SmpOptions options) {
  return Enter<QpObject>(qp, [&](QpObject& parent) -> absl::StatusOr<SmpClient> {
    ASSIGN_OR_RETURN(SmpServiceObject* const service,
                     SmpServiceObject::Create(parent, key, std::move(options)));
    return HandleTo<SmpClient>(*service);
  });
}

absl::StatusOr<Mad> SmpClient::NewSmp(const Route& route, Method method, AttributeId attribute,
                                      uint32_t modifier) const {
  return Enter<SmpServiceObject>(*this, [&](SmpServiceObject& service) {
    return service.CallProvider(
        [&] { return service.NewSmp(method, attribute, modifier, {}, route); });
  });
}

absl::StatusOr<Mad> SmpClient::Call(const Operation& operation, const Route& route) const {
  return EnterAndWait<SmpServiceObject, absl::StatusOr<Mad>>(
      *this, [&](SmpServiceObject& service, auto done) {
        return service
            .Start(operation.method, operation.attribute, operation.modifier, operation.data, route,
                   done)
            .status();
      });
}

absl::StatusOr<SendId> SmpClient::Start(const Operation& operation, const Route& route,
                                        ResponseCallback done) const {
  return Enter<SmpServiceObject>(*this, [&](SmpServiceObject& service) {
    return service.Start(operation.method, operation.attribute, operation.modifier, operation.data,
                         route, std::move(done), Caller::kUser);
  });
}

PortInfo PreparedForSet(PortInfo info) {
  // In the enabled widths and speeds too, 0 means no change.
  return info.Set(PortInfo::kState, PortState::kNoChange)
      .Set(PortInfo::kPhysicalState, PhysicalState::kNoChange)
      .Set(PortInfo::kLinkDownDefaultState, PhysicalState::kNoChange)
      .Set(PortInfo::kLinkWidthEnabled, 0)
      .Set(PortInfo::kLinkSpeedEnabled, 0)
      .Set(PortInfo::kLinkSpeedExtEnabled, 0)
      .Set(PortInfo::kLinkSpeedExt2Enabled, 0)
      .Set(PortInfo::kClientReregister, false);
}

}  // namespace madrigal
