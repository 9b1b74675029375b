// Reads and clears ports' counters.
//
//   absl::StatusOr<PortCounters> counters = perf.Get<PortCounters>({.lid = Lid{2}}, /*port*/ 1);
#pragma once

#include "madrigal/mad/mad_service.h"
#include "madrigal/mad/wire/perf.h"

namespace madrigal {

// A MAD service on QP1; errors and threads are as for MadService. `Counters` is PortCounters,
// PortCountersExtended, or for Get() also ClassPortInfo.
class PerfClient : public MadService {
 public:
  static absl::StatusOr<PerfClient> Create(const Qp& qp, const PoolKey& key);

  // Blocks.
  template <typename Counters>
  absl::StatusOr<Counters> Get(const Address& to, PortNumber port,
                               const SendOptions& options = {}) const {
    absl::StatusOr<Mad> mad = NewQuery(Counters::kId, port);
    if (mad.ok()) mad = Request(*std::move(mad), to, options);
    return AttributeIn<Counters>(mad);
  }

  // Returns at once, and calls `done(absl::StatusOr<Counters>)` on the loop.
  template <typename Counters, typename Callback>
  absl::StatusOr<SendId> Get(const Address& to, PortNumber port, const SendOptions& options,
                             Callback done) const {
    absl::StatusOr<Mad> mad = NewQuery(Counters::kId, port);
    if (!mad.ok()) return mad.status();
    return Request(*std::move(mad), to, options,
                   [done = std::move(done)](const absl::StatusOr<Mad>& response) mutable {
                     done(AttributeIn<Counters>(response));
                   });
  }

  // Blocks. Clears the counters that the two select fields of `selection` name, on its port.
  template <typename Counters>
  absl::Status Clear(const Address& to, const Counters& selection,
                     const SendOptions& options = {}) const {
    absl::StatusOr<Mad> mad = NewMad(Method::kSet);
    return mad.ok() ? Request(std::move(mad->Put(selection)), to, options).status() : mad.status();
  }

  // A Get of any attribute of the class, with its PortSelect filled in.
  absl::StatusOr<Mad> NewQuery(AttributeId attribute, PortNumber port) const;
};

}  // namespace madrigal
