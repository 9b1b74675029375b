// The services and subscriptions that ports have left with the SA.
#pragma once

#include "madrigal/ca/sim/manager/sa/directory.h"

namespace madrigal::internal {

class Services {
 public:
  // On success each leaves the record to answer with in `query`.
  MadStatus Register(Instant now, SaQuery<ServiceRecord>& query);
  MadStatus Delete(Instant now, SaQuery<ServiceRecord>& query);
  // From a snapshot. Its leases do not run out, since nobody is there to renew them.
  void Restore(const ServiceRecord& record);
  void List(Instant now, const SaQuery<ServiceRecord>& query, bool trusted, Matches& matches);
  // Returns the cost, for Steps.
  size_t ForgetPort(Guid guid);

 private:
  struct Entry {
    ServiceRecord record;
    std::optional<Instant> expiry;
  };

  void Expire(Instant now);

  std::map<std::tuple<uint64_t, Gid, uint16_t>, Entry> entries_;
};

class Subscriptions {
 public:
  MadStatus Apply(const Gid& subscriber, const InformInfo& wanted);
  void List(const SaQuery<InformInfoRecord>& query, bool trusted, Matches& matches) const;
  // One for each subscription that the notice matches.
  std::vector<InformInfoRecord> Matching(const Notice& notice) const;
  // Returns the cost, for Steps.
  size_t ForgetPort(Guid guid);

 private:
  std::vector<InformInfoRecord> records_;
};

}  // namespace madrigal::internal
