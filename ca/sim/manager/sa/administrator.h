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

  using ListManagers = std::function<std::vector<SmInfoRecord>()>;

  Administrator(const Directory& directory, Groups::Announce announce, ListManagers list_managers)
      : directory_(directory),
        groups_(directory, std::move(announce)),
        list_managers_(std::move(list_managers)) {}

  // IBA 15.4.1.3. A wrong key gets no answer, and osmtest holds an SA to that.
  static bool IsToBeIgnored(const Mad& request);
  // Puts the answer's data in `mad` and its status in `status`.
  Steps Serve(Instant now, Mad& mad, MadStatus& status);

  Groups& groups() { return groups_; }
  Services& services() { return services_; }
  const Subscriptions& subscriptions() const { return subscriptions_; }
  // After a sweep, with the ports that it no longer found.
  Steps Refresh(std::vector<Gid> gone);

 private:
  // Room for two of the largest tables.
  static constexpr ptrdiff_t kRoomForTables = ptrdiff_t{128} << 20;

  Steps Query(Instant now, PortRef requester, std::vector<uint8_t> request, Mad& mad,
              MadStatus& status);
  // Empty if there are no such records.
  std::optional<Steps> List(Instant now, const Listing& listing);
  MadStatus JudgeMatches(Instant now, const Matches& matches, bool wants_table, bool is_busy);
  MadStatus Change(Instant now, PortRef requester, Mad& mad);

  const Directory& directory_;
  Groups groups_;
  Services services_;
  Subscriptions subscriptions_;
  const ListManagers list_managers_;
  Instant rested_at_;  // When the tables built so far will have been paid for.
  ptrdiff_t room_for_tables_ = kRoomForTables;
};

}  // namespace madrigal::internal
