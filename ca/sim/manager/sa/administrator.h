// The embedded fabric's SA: it turns requests into responses, and does no I/O.
#pragma once

#include "madrigal/ca/sim/manager/sa/groups.h"
#include "madrigal/ca/sim/manager/sa/registry.h"
#include "madrigal/mad/mad.h"

namespace madrigal::internal {

class Administrator {
 public:
  // OpenSM's default. It is no secret, and only selects the fuller answers.
  static constexpr uint64_t kTrustedKey = 1;

  Administrator(const Directory& directory, Groups::Announce announce)
      : directory_(directory), groups_(directory, std::move(announce)) {}

  // Puts the answer's data in `mad` and returns its status, or nothing if it is to go unanswered.
  std::optional<MadStatus> Serve(Instant now, const SmInfoRecord& manager, Mad& mad);

  const Subscriptions& subscriptions() const { return subscriptions_; }
  // After a sweep, with the ports that it no longer found.
  void Refresh(const std::vector<PortRef>& gone);

 private:
  MadStatus Query(Instant now, const SmInfoRecord& manager, Mad& mad);
  bool List(Instant now, const SmInfoRecord& manager, ByteView request, Matches& matches);
  MadStatus Change(Instant now, PortRef requester, Mad& mad);

  const Directory& directory_;
  Groups groups_;
  Services services_;
  Subscriptions subscriptions_;
  Instant rested_at_;  // When the tables built so far will have been paid for.
};

}  // namespace madrigal::internal
