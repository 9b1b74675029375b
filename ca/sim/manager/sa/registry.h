// The services and subscriptions that ports have left with the SA.
#pragma once

#include "madrigal/ca/sim/manager/sa/directory.h"

namespace madrigal::internal {

class Services {
 public:
  // On success each leaves the record to answer with in `query`.
  MadStatus Register(Instant now, SaQuery<ServiceRecord>& query);
  MadStatus Delete(Instant now, SaQuery<ServiceRecord>& query);
  void List(Instant now, const SaQuery<ServiceRecord>& query, bool trusted, Matches& matches);
  void ForgetPort(Guid guid);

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
  void ForgetPort(Guid guid);

 private:
  std::vector<InformInfoRecord> records_;
};

}  // namespace madrigal::internal
