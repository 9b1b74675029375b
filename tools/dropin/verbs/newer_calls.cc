// The calls that rdma-core has gained since release 44, and that need no special hardware. The
// headers that this is built with may or may not declare them, so each gets its name from a label.

#include <cmath>

#include "madrigal/tools/dropin/verbs/context.h"

namespace madrigal::verbs {

// The start of an ibv_mr_init_attr.
struct RegionPlan {
  static constexpr uint64_t kHasIova = 1 << 0;
  static constexpr uint64_t kHasAddress = 1 << 1;
  static constexpr uint64_t kHasBuffer = 1 << 5;

  size_t length;
  unsigned access;
  uint64_t fields;
  uint64_t iova;
  void* address;
};

ibv_mr* RegisterByPlan(ibv_pd* pd, const RegionPlan* plan) asm("ibv_reg_mr_ex");
// A buffer's handle is its address.
void* AllocateBuffer(ibv_pd* pd, size_t size, void** buffer) asm("ibv_alloc_buf");
void FreeBuffer(void* buffer) asm("ibv_free_buf");
ibv_mr* RegisterBuffer(ibv_pd* pd, void* buffer, void* address, size_t length,
                       unsigned access) asm("ibv_reg_buf_mr");
// In units of 100 Mb/s.
int QueryPortSpeed(ibv_context* context, uint32_t port,
                   uint64_t* speed) asm("ibv_query_port_speed");

ibv_mr* RegisterByPlan(ibv_pd* pd, const RegionPlan* plan) {
  if ((plan->fields & ~(RegionPlan::kHasIova | RegionPlan::kHasBuffer)) != RegionPlan::kHasAddress)
    return transport::Refuse(EOPNOTSUPP);
  const bool has_iova = (plan->fields & RegionPlan::kHasIova) != 0;
  return AdapterOf(pd).RegisterMr(
      pd, plan->address, plan->length,
      has_iova ? plan->iova : reinterpret_cast<uintptr_t>(plan->address), plan->access);
}

void* AllocateBuffer(ibv_pd* /*pd*/, size_t size, void** buffer) {
  return Fail(posix_memalign(buffer, static_cast<size_t>(getpagesize()), size)) == 0 ? *buffer
                                                                                     : nullptr;
}

void FreeBuffer(void* buffer) { std::free(buffer); }

ibv_mr* RegisterBuffer(ibv_pd* pd, void* /*buffer*/, void* address, size_t length,
                       unsigned access) {
  return AdapterOf(pd).RegisterMr(pd, address, length, access);
}

int QueryPortSpeed(ibv_context* context, uint32_t port, uint64_t* speed) {
  remote::VerbsAttributes all;
  if (const int error_number = transport::Adapter::Of(context).Query(all))
    return Fail(error_number);
  if (port < 1 || port > all.ports.size()) return Fail(EINVAL);
  *speed = static_cast<uint64_t>(std::llround(all.adapter.ports[port - 1].rate_gbps * 10));
  return 0;
}

}  // namespace madrigal::verbs
