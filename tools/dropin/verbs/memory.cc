// Protection domains, and the regions and address handles in them.

#include <endian.h>

#include "madrigal/tools/dropin/verbs/context.h"

#undef ibv_reg_mr
#undef ibv_reg_mr_iova

using madrigal::verbs::AdapterOf;
using madrigal::verbs::Fail;

ibv_pd* ibv_alloc_pd(ibv_context* context) {
  return madrigal::transport::Adapter::Of(context).AllocatePd();
}

int ibv_dealloc_pd(ibv_pd* pd) { return Fail(AdapterOf(pd).DeallocatePd(pd)); }

ibv_mr* ibv_reg_mr_iova2(ibv_pd* pd, void* addr, size_t length, uint64_t iova, unsigned access) {
  return AdapterOf(pd).RegisterMr(pd, addr, length, iova, access);
}

ibv_mr* ibv_reg_mr_iova(ibv_pd* pd, void* addr, size_t length, uint64_t iova, int access) {
  return ibv_reg_mr_iova2(pd, addr, length, iova, static_cast<unsigned>(access));
}

ibv_mr* ibv_reg_mr(ibv_pd* pd, void* addr, size_t length, int access) {
  return AdapterOf(pd).RegisterMr(pd, addr, length, static_cast<unsigned>(access));
}

int ibv_dereg_mr(ibv_mr* mr) { return Fail(AdapterOf(mr).DeregisterMr(mr)); }

// Nothing is pinned, so a fork needs no preparing.
int ibv_fork_init() { return 0; }
ibv_fork_status ibv_is_fork_initialized() { return IBV_FORK_UNNEEDED; }
extern "C" int ibv_dontfork_range(void* /*base*/, size_t /*size*/) { return 0; }
extern "C" int ibv_dofork_range(void* /*base*/, size_t /*size*/) { return 0; }

ibv_ah* ibv_create_ah(ibv_pd* pd, ibv_ah_attr* attr) { return AdapterOf(pd).CreateAh(pd, *attr); }

int ibv_destroy_ah(ibv_ah* ah) { return Fail(AdapterOf(ah).DestroyAh(ah)); }

// A port has one GID, so every reply goes from that.
int ibv_init_ah_from_wc(ibv_context* /*context*/, uint8_t port_num, ibv_wc* wc, ibv_grh* grh,
                        ibv_ah_attr* ah_attr) {
  *ah_attr = {
      .dlid = wc->slid, .sl = wc->sl, .src_path_bits = wc->dlid_path_bits, .port_num = port_num};
  if ((wc->wc_flags & IBV_WC_GRH) == 0) return 0;
  const uint32_t first_word = be32toh(grh->version_tclass_flow);
  ah_attr->is_global = 1;
  ah_attr->grh = {.dgid = grh->sgid,
                  .flow_label = first_word & IB_GRH_FLOWLABEL_MASK,
                  .hop_limit = grh->hop_limit,
                  .traffic_class = static_cast<uint8_t>(first_word >> 20)};
  return 0;
}

ibv_ah* ibv_create_ah_from_wc(ibv_pd* pd, ibv_wc* wc, ibv_grh* grh, uint8_t port_num) {
  ibv_ah_attr attributes{};
  ibv_init_ah_from_wc(pd->context, port_num, wc, grh, &attributes);
  return ibv_create_ah(pd, &attributes);
}
