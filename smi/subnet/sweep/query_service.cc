#include "madrigal/smi/subnet/sweep/query_service.h"

#include "madrigal/al/internal/access.h"

namespace madrigal::internal {

namespace {

// Each open request may have a repeat in flight too.
constexpr size_t kServiceInFlightMax = 2 * QueryBatch::kRequestsOpenMax;
constexpr size_t kPerTargetMax = 0;  // A batch paces each target itself.

absl::Status PrepareOptions(SweepOptions& options) {
  RETURN_IF_ERROR(CheckSendOptions(options.send));
  if (options.window_max == 0) return absl::InvalidArgumentError("in_flight_max is 0");
  options.send.keep_error_responses = false;
  return absl::OkStatus();
}

}  // namespace

template <typename Batch, typename Service>
absl::Status QueryService::RunBatch(Service& service, absl::FunctionRef<void(Batch&)> begin) {
  const EventLoop::Guard guard(service.loop());
  RETURN_IF_ERROR(guard.MayBlock());
  Batch batch(service, options_, latencies_);
  begin(batch);
  return batch.Finish();
}

absl::StatusOr<SmpQueryService> SmpQueryService::Create(const Pd& pd, PortNumber port,
                                                        const PoolKey& key, const MKeys& m_keys,
                                                        SweepOptions options) {
  RETURN_IF_ERROR(PrepareOptions(options));
  ASSIGN_OR_RETURN(const Qp qp, pd.OpenQp(port, QpType::kSmi));
  ASSIGN_OR_RETURN(
      SmpClient client,
      SmpClient::Create(qp, key, {m_keys, options.send, kServiceInFlightMax, kPerTargetMax}));
  return SmpQueryService(std::move(client), std::move(options));
}

absl::Status SmpQueryService::Run(absl::FunctionRef<void(SmpBatch&)> begin) {
  RETURN_IF_ERROR(CheckUsable(HandleAccess::ObjectOf(client_)));
  return RunBatch(ObjectOf<SmpServiceObject>(client_), begin);
}

absl::StatusOr<PerfQueryService> PerfQueryService::Create(const Pd& pd, PortNumber port,
                                                          const PoolKey& key, SweepOptions options,
                                                          ManagementClass management_class) {
  RETURN_IF_ERROR(PrepareOptions(options));
  ASSIGN_OR_RETURN(const Qp qp, pd.OpenQp(port, QpType::kGsi));
  ASSIGN_OR_RETURN(MadService perf,
                   MadService::Create(qp, key,
                                      {.management_class = management_class,
                                       .in_flight_max = kServiceInFlightMax,
                                       .in_flight_per_target_max = kPerTargetMax}));
  ASSIGN_OR_RETURN(Ca ca, Enter<PdObject>(pd, [](PdObject& object) -> absl::StatusOr<Ca> {
                     return HandleTo<Ca>(object.ca());
                   }));
  return PerfQueryService(std::move(perf), std::move(options), std::move(ca), port);
}

absl::StatusOr<PortAttributes> PerfQueryService::QueryLocalPort() const {
  ASSIGN_OR_RETURN(const CaAttributes attributes, ca_.Query());
  if (const PortAttributes* port = attributes.FindPort(port_)) return *port;
  return Error(Code::kNotFound, "{} no longer has a port {}", attributes.name, port_);
}

absl::Status PerfQueryService::Run(absl::FunctionRef<void(PerfBatch&)> begin) {
  RETURN_IF_ERROR(CheckUsable(HandleAccess::ObjectOf(service())));
  return RunBatch(ObjectOf<ServiceObject>(service()), begin);
}

Instant QueryService::now() const {
  EventLoop& loop = ObjectOf<Object>(service_).loop();
  const EventLoop::Guard guard(loop);
  return loop.now();
}

absl::Status QueryService::Pause(Duration duration) const {
  Object& service = ObjectOf<Object>(service_);
  EventLoop& loop = service.loop();
  const EventLoop::Guard guard(loop);
  RETURN_IF_ERROR(guard.MayBlock());
  const bool is_gone = loop.Await([&] { return !service.alive(); }, loop.now() + duration);
  return is_gone ? service.DeadError() : absl::OkStatus();
}

MadCounters QueryService::counters() const {
  auto& service = ObjectOf<ServiceObject>(service_);
  const EventLoop::Guard guard(service.loop());
  return service.counters();
}

}  // namespace madrigal::internal
