// What the tests of groups and services on an embedded fabric share.
#pragma once

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"

namespace madrigal::testing_support {

inline constexpr uint32_t kGroupQKey = 0x1234;
// With it the embedded SA shows each group's members.
inline constexpr uint64_t kTrustedKey = 1;

inline std::string Host(uint64_t number) { return "node0000" + std::to_string(number) + " mlx5_0"; }

inline Gid GroupGid(uint64_t number) { return {0xFF12'0000'FFFF'0000, Guid{number}}; }

// Enough to create the group.
inline SaQuery<McMemberRecord> GroupQuery(uint64_t number) {
  using R = McMemberRecord;
  return SaQuery<R>()
      .Where(R::kMgid, GroupGid(number))
      .Where(R::kQKey, kGroupQKey)
      .Where(R::kPKey, kDefaultPKey)
      .Where(R::kSl, 0)
      .Where(R::kFlowLabel, 0)
      .Where(R::kTrafficClass, 0);
}

// What the SA itself holds for a port, in order.
inline std::vector<uint64_t> GroupsAtSa(const SaClient& sa, const Gid& port) {
  std::vector<uint64_t> numbers;
  for (const auto& member :
       Must(sa.GetTable(SaQuery<McMemberRecord>().Where(McMemberRecord::kPortGid, port)))) {
    numbers.push_back(Raw(member.Get(McMemberRecord::kMgid).guid));
  }
  return numbers;
}

inline std::vector<uint64_t> ServicesAtSa(const SaClient& sa, const Gid& port) {
  std::vector<uint64_t> ids;
  for (const auto& service :
       Must(sa.GetTable(SaQuery<ServiceRecord>().Where(ServiceRecord::kGid, port)))) {
    ids.push_back(service.Get(ServiceRecord::kServiceId));
  }
  return ids;
}

}  // namespace madrigal::testing_support
