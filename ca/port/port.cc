#include "madrigal/ca/port.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/internal/access.h"
#include "madrigal/al/internal/tree.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/smi/subnet/sweep/discovery.h"

namespace madrigal {

using namespace internal;

absl::StatusOr<Port> Port::Open(const Al& al, const PortChoice& choice) {
  TRACE_CALL(kCa);
  ASSIGN_OR_RETURN(ChosenPort chosen, ChoosePort(al, choice));
  ASSIGN_OR_RETURN(Port port, Enter<AlObject>(al, [](AlObject& object) -> absl::StatusOr<Port> {
                     return Port(object.public_loop());
                   }));
  port.al_ = al;
  port.ca_ = std::move(chosen.ca);
  port.ca_name_ = std::move(chosen.ca_name);
  port.number_ = chosen.number;
  ASSIGN_OR_RETURN(port.pd_, port.ca_.AllocatePd());
  ASSIGN_OR_RETURN(const MadPool pool, MadPool::Create(al));
  ASSIGN_OR_RETURN(port.pool_key_, PoolKey::Create(pool, port.pd_));
  return port;
}

absl::StatusOr<PortAttributes> Port::Query() const {
  ASSIGN_OR_RETURN(const CaAttributes attributes, ca_.Query());
  if (const PortAttributes* port = attributes.FindPort(number_)) return *port;
  return Error(Code::kNotFound, "{} no longer has a port {}", ca_name_, number_);
}

absl::StatusOr<MadService> Port::OpenService(MadServiceOptions options) const {
  const QpType type = IsSmpClass(options.management_class) ? QpType::kSmi : QpType::kGsi;
  ASSIGN_OR_RETURN(const Qp qp, pd_.OpenQp(number_, type));
  return MadService::Create(qp, pool_key_, std::move(options));
}

absl::StatusOr<SmpClient> Port::OpenSmpClient(SmpOptions options) const {
  ASSIGN_OR_RETURN(const Qp qp, pd_.OpenQp(number_, QpType::kSmi));
  return SmpClient::Create(qp, pool_key_, std::move(options));
}

absl::StatusOr<SaClient> Port::OpenSaClient(const SaOptions& options) const {
  ASSIGN_OR_RETURN(const Qp qp, pd_.OpenQp(number_, QpType::kGsi));
  return SaClient::Create(qp, pool_key_, options);
}

absl::StatusOr<PerfClient> Port::OpenPerfClient() const {
  ASSIGN_OR_RETURN(const Qp qp, pd_.OpenQp(number_, QpType::kGsi));
  return PerfClient::Create(qp, pool_key_);
}

absl::StatusOr<SubnetMap> Port::Discover(const DiscoveryOptions& options) const {
  ASSIGN_OR_RETURN(
      SmpQueryService smp,
      SmpQueryService::Create(pd_, number_, pool_key_, options.m_keys,
                              {options.send, options.in_flight_max, options.on_progress}));
  return internal::Discover(smp);
}

}  // namespace madrigal
