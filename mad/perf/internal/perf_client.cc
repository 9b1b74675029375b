#include "madrigal/mad/perf/perf_client.h"

#include "madrigal/al/internal/access.h"

namespace madrigal {

absl::StatusOr<PerfClient> PerfClient::Create(const Qp& qp, const PoolKey& key) {
  ASSIGN_OR_RETURN(
      const MadService service,
      MadService::Create(qp, key, {.management_class = ManagementClass::kPerformance}));
  return internal::HandleTo<PerfClient>(internal::ObjectOf<internal::Object>(service));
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
