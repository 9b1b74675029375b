// A MAD service that is set up for sweeps.
#pragma once

#include "madrigal/smi/smp_client.h"
#include "madrigal/smi/subnet/sweep/query_batch.h"

namespace madrigal::internal {

// For one thread at a time, except for service().
class QueryService {
 public:
  // For SMPs on QP0, and for performance management on QP1.
  static absl::StatusOr<QueryService> Create(const Pd& pd, PortNumber port, const PoolKey& key,
                                             QpType type, const MKeys& m_keys,
                                             SweepOptions options);

  // Blocks until all that `begin` asks, and all that the answers lead to, is answered.
  absl::Status Run(absl::FunctionRef<void(QueryBatch&)> begin);

  // On the loop's clock. Pausing blocks.
  Instant now() const;
  absl::Status Pause(Duration duration) const;

  // They can still be read when the service is gone.
  MadCounters counters() const;
  // Destroying it ends the sweep that is running.
  const MadService& service() const { return service_; }
  const LatencyHistogram& latencies() const { return latencies_; }

 private:
  QueryService(MadService service, SweepOptions options)
      : service_(std::move(service)), options_(std::move(options)) {}

  MadService service_;
  SweepOptions options_;
  LatencyHistogram latencies_;
};

}  // namespace madrigal::internal
