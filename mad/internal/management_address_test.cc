#include "madrigal/mad/internal/management_address.h"

#include <gtest/gtest.h>

namespace madrigal::internal {
namespace {

TEST(ManagementAddress, TakesItsPKeyFromThePortsOwnTable) {
  const struct {
    std::vector<uint16_t> table;
    uint16_t for_others;
    uint16_t for_self;
  } kCases[] = {
      {{0xFFFF, 0x8001}, 0xFFFF, 0xFFFF}, {{0x8001, 0xFFFF}, 0xFFFF, 0xFFFF},
      {{0x7FFF}, 0xFFFF, 0xFFFF},         {{0x8001, 0x7FFF}, 0xFFFF, 0x8001},
      {{0, 0x0002, 0x8003}, 2, 0x8003},   {{}, 0xFFFF, 0xFFFF},
  };
  for (const auto& each : kCases) {
    PortAttributes local;
    local.lid = Lid{4};
    local.lmc = 1;
    local.p_keys = each.table;
    EXPECT_EQ(AgentAddressFrom(local, Lid{6}, {}, 0).p_key, each.for_others) << &each - kCases;
    EXPECT_EQ(AgentAddressFrom(local, Lid{5}, {}, 0).p_key, each.for_self) << &each - kCases;
  }
}

TEST(ManagementAddress, HasAGlobalRouteOnlyWhereThePortNeedsOne) {
  PortAttributes local;
  local.subnet_prefix = 0xFE80'0000'0000'0001;
  EXPECT_FALSE(AgentAddressFrom(local, Lid{6}, Guid{9}, 0).global);
  local.needs_global_route = true;
  EXPECT_EQ(AgentAddressFrom(local, Lid{6}, Guid{9}, 0).global.value().gid,
            (Gid{local.subnet_prefix, Guid{9}}));
}

}  // namespace
}  // namespace madrigal::internal
