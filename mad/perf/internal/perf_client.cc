#include "madrigal/mad/perf/perf_client.h"

#include "madrigal/al/internal/access.h"

namespace madrigal {

absl::StatusOr<PerfClient> PerfClient::Create(const Qp& qp, const PoolKey& key,
                                              const PerfOptions& options) {
  ASSIGN_OR_RETURN(
      const MadService service,
      MadService::Create(qp, key,
                         {.management_class = ManagementClass::kPerformance,
                          .in_flight_max = options.in_flight_max,
                          .in_flight_per_target_max = options.in_flight_per_target_max}));
  return internal::HandleTo<PerfClient>(internal::ObjectOf<internal::Object>(service));
}

MadService::ResponseCallback PerfClient::StatusTo(SendCallback done) {
  if (!done) return nullptr;
  return [done = std::move(done)](const absl::StatusOr<Mad>& response) mutable {
    std::move(done)(response.status());
  };
}

// The object is a plain service, so only its class shows whether the handle holds the right kind.
absl::StatusOr<Mad> PerfClient::NewPerfMad(Method method, AttributeId attribute) const {
  absl::StatusOr<Mad> mad = NewMad(method, attribute);
  if (mad.ok() && mad->Get(Header::kClass) != ManagementClass::kPerformance)
    return internal::ObjectOf<internal::Object>(*this).WrongKindError();
  return mad;
}

absl::StatusOr<Mad> PerfClient::NewQuery(AttributeId attribute, PortNumber port) const {
  absl::StatusOr<Mad> mad = NewPerfMad(Method::kGet, attribute);
  if (mad.ok() && attribute != ClassPortInfo::kId)
    internal::Write(mad->data(), PortCounters::kPort, port);
  return mad;
}

}  // namespace madrigal
