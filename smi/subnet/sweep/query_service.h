// MAD services that are set up to run batches of queries.
#pragma once

#include <absl/functional/function_ref.h>

#include "madrigal/smi/smp_client.h"
#include "madrigal/smi/subnet/sweep/query_batch.h"

namespace madrigal::internal {

// What the two services below share. For one thread at a time, except for service().
class QueryService {
 public:
  // On the loop's clock. Pause() blocks, and fails once the MAD service is destroyed.
  Instant now() const;
  absl::Status Pause(Duration duration) const;

  // The counters can still be read after the MAD service is destroyed.
  MadCounters counters() const;
  // Destroying the MAD service ends the batch that is running.
  const MadService& service() const { return service_; }
  const LatencyHistogram& latencies() const { return latencies_; }

 protected:
  QueryService(MadService service, SweepOptions options)
      : service_(std::move(service)), options_(std::move(options)) {}

  // Blocks until the requests that `begin` adds, and those that their answers add, have all ended.
  template <typename Batch, typename Service>
  absl::Status RunBatch(Service& service, absl::FunctionRef<void(Batch&)> begin);

 private:
  MadService service_;
  SweepOptions options_;
  LatencyHistogram latencies_;
};

// Sends SMPs on QP0.
class SmpQueryService : public QueryService {
 public:
  static absl::StatusOr<SmpQueryService> Create(const Pd& pd, PortNumber port, const PoolKey& key,
                                                const MKeys& m_keys, SweepOptions options);
  absl::Status Run(absl::FunctionRef<void(SmpBatch&)> begin);

 private:
  SmpQueryService(SmpClient client, SweepOptions options)
      : QueryService(client, std::move(options)), client_(std::move(client)) {}

  SmpClient client_;
};

// Sends performance management MADs on QP1, or those of another class whose agents work alike.
class PerfQueryService : public QueryService {
 public:
  static absl::StatusOr<PerfQueryService> Create(
      const Pd& pd, PortNumber port, const PoolKey& key, SweepOptions options,
      ManagementClass management_class = ManagementClass::kPerformance);
  absl::Status Run(absl::FunctionRef<void(PerfBatch&)> begin);
  absl::StatusOr<PortAttributes> QueryLocalPort() const;

 private:
  PerfQueryService(MadService service, SweepOptions options, Ca ca, PortNumber port)
      : QueryService(std::move(service), std::move(options)), ca_(std::move(ca)), port_(port) {}

  Ca ca_;
  PortNumber port_;
};

}  // namespace madrigal::internal
