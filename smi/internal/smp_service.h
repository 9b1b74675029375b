// The object behind SmpClient.
#pragma once

#include "madrigal/mad/internal/service.h"
#include "madrigal/smi/smp_client.h"

namespace madrigal::internal {

class SmpServiceObject : public ServiceObject {
 public:
  static absl::StatusOr<SmpServiceObject*> Create(QpObject& qp, const PoolKey& key,
                                                  SmpOptions options);
  SmpServiceObject(QpObject& qp, PoolKey key, MadServiceOptions service_options, SmpOptions options,
                   Guid local);

  absl::StatusOr<Mad> NewSmp(Method method, AttributeId attribute, uint32_t modifier, ByteView data,
                             const Route& route) const;
  absl::StatusOr<SendId> Start(Method method, AttributeId attribute, uint32_t modifier,
                               ByteView data, const Route& route,
                               MadService::ResponseCallback&& done,
                               Caller caller = Caller::kLibrary);

 private:
  absl::Status WritePath(Mad& smp, const Route& route) const;

  CaObject& ca_;
  const PortNumber port_;
  const Guid local_guid_;
  const SmpOptions smp_options_;
};

}  // namespace madrigal::internal
