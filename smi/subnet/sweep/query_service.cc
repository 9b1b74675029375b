#include "madrigal/smi/subnet/sweep/query_service.h"

#include "madrigal/al/internal/access.h"

namespace madrigal::internal {

absl::StatusOr<QueryService> QueryService::Create(const Pd& pd, PortNumber port, const PoolKey& key,
                                                  QpType type, const MKeys& m_keys,
                                                  SweepOptions options) {
  constexpr size_t kInFlightMax = 2 * QueryBatch::kRequestsOpenMax;
  RETURN_IF_ERROR(CheckSendOptions(options.send));
  if (options.window_max == 0) return absl::InvalidArgumentError("in_flight_max is 0");
  options.send.keep_error_responses = false;
  ASSIGN_OR_RETURN(const Qp qp, pd.OpenQp(port, type));
  if (type == QpType::kSmi) {
    ASSIGN_OR_RETURN(SmpClient smp,
                     SmpClient::Create(qp, key, {m_keys, options.send, kInFlightMax}));
    return QueryService(std::move(smp), std::move(options));
  }
  ASSIGN_OR_RETURN(MadService perf,
                   MadService::Create(qp, key,
                                      {.management_class = ManagementClass::kPerformance,
                                       .in_flight_max = kInFlightMax}));
  return QueryService(std::move(perf), std::move(options));
}

absl::Status QueryService::Run(absl::FunctionRef<void(QueryBatch&)> begin) {
  RETURN_IF_ERROR(CheckUsable(HandleAccess::ObjectOf(service_)));
  auto& service = ObjectOf<ServiceObject>(service_);
  const EventLoop::Guard guard(service.loop());
  RETURN_IF_ERROR(guard.MayBlock());
  QueryBatch sweep(service, options_, latencies_);
  begin(sweep);
  return sweep.Finish();
}

Instant QueryService::now() const {
  EventLoop& loop = ObjectOf<Object>(service_).loop();
  const EventLoop::Guard guard(loop);
  return loop.now();
}

absl::Status QueryService::Pause(Duration duration) const {
  EventLoop& loop = ObjectOf<Object>(service_).loop();
  const EventLoop::Guard guard(loop);
  RETURN_IF_ERROR(guard.MayBlock());
  loop.Await([] { return false; }, loop.now() + duration);
  return absl::OkStatus();
}

MadCounters QueryService::counters() const {
  auto& service = ObjectOf<ServiceObject>(service_);
  const EventLoop::Guard guard(service.loop());
  return service.counters();
}

}  // namespace madrigal::internal
