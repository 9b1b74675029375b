#include "madrigal/smi/internal/smp_service.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {

absl::StatusOr<SmpServiceObject*> SmpServiceObject::Create(QpObject& qp, const PoolKey& key,
                                                           SmpOptions options) {
  MadServiceOptions service_options{.management_class = ManagementClass::kSubnetLidRouted,
                                    .in_flight_max = options.in_flight_max,
                                    .in_flight_per_target_max = options.in_flight_per_target_max};
  RETURN_IF_ERROR(CheckArguments(qp, key, service_options));
  options.send.keep_error_responses = false;
  ASSIGN_OR_RETURN(const PortAttributes port, qp.pd().ca().QueryPort(qp.shared().port()));
  return &Make<SmpServiceObject>(qp, key, std::move(service_options), std::move(options),
                                 port.guid);
}

SmpServiceObject::SmpServiceObject(QpObject& qp, PoolKey key, MadServiceOptions service_options,
                                   SmpOptions options, Guid local)
    : ServiceObject(qp, std::move(key), std::move(service_options), Caller::kLibrary),
      ca_(qp.pd().ca()),
      port_(qp.shared().port()),
      local_guid_(local),
      smp_options_(std::move(options)) {}

absl::StatusOr<Mad> SmpServiceObject::NewSmp(Method method, AttributeId attribute,
                                             uint32_t modifier, ByteView data,
                                             const Route& route) const {
  ASSIGN_OR_RETURN(Mad smp, NewMad(method, attribute, modifier));
  smp.Set(SmpHeader::kMKey, smp_options_.m_keys.KeyFor(route, local_guid_));
  std::copy_n(data.begin(), std::min(data.size(), kSmpDataSize), SmpData(smp.bytes()).begin());
  if (route.path || !route.lid) RETURN_IF_ERROR(WritePath(smp, route));
  return smp;
}

absl::StatusOr<SendId> SmpServiceObject::Start(Method method, AttributeId attribute,
                                               uint32_t modifier, ByteView data, const Route& route,
                                               MadService::ResponseCallback&& done, Caller caller) {
  TRACE_CALL(kSmi);
  const auto make = [&] { return NewSmp(method, attribute, modifier, data, route); };
  // A combined route needs the local port's present LID.
  ASSIGN_OR_RETURN(Mad smp, route.lid && route.path ? CallProvider(make) : make());
  return Request(std::move(smp), AddressOf(route), smp_options_.send, std::move(done), caller);
}

absl::Status SmpServiceObject::WritePath(Mad& smp, const Route& route) const {
  const ByteView path = route.path ? ByteView(*route.path) : ByteView();
  if (path.size() > DirectedHeader::kHopsMax) {
    return Error(Code::kInvalidArgument, "a directed route has at most 63 hops, not {}",
                 path.size());
  }
  Lid return_to = kPermissiveLid;
  if (route.lid) {
    ASSIGN_OR_RETURN(const PortAttributes port, ca_.QueryPort(port_));
    if (!IsUnicast(port.lid)) {
      return absl::FailedPreconditionError("a combined route needs the local port to have a LID");
    }
    return_to = port.lid;
  }
  smp.Set(Header::kClass, ManagementClass::kSubnetDirected)
      .Set(DirectedHeader::kHopCount, static_cast<uint8_t>(path.size()))
      .Set(DirectedHeader::kSourceLid, return_to)
      .Set(DirectedHeader::kDestinationLid, kPermissiveLid);
  std::ranges::copy(path, &smp.bytes()[DirectedHeader::kInitialPathOffset + 1]);
  return absl::OkStatus();
}

}  // namespace madrigal::internal
