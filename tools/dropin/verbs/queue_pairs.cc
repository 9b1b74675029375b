// Queue pairs and shared receive queues. work_requests.cc has the calls of an ibv_qp_ex.

#include "madrigal/tools/dropin/verbs/context.h"
#include "madrigal/tools/dropin/verbs/work_requests.h"

namespace madrigal::verbs {
namespace {

ibv_qp* CreateQpEx(ibv_context* /*context*/, ibv_qp_init_attr_ex* attributes) {
  constexpr uint32_t kKnown =
      IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
  const auto has = [&](uint32_t field) { return (attributes->comp_mask & field) != 0; };
  const bool is_extended = has(IBV_QP_INIT_ATTR_SEND_OPS_FLAGS);
  const uint32_t flags = has(IBV_QP_INIT_ATTR_CREATE_FLAGS) ? attributes->create_flags : 0;
  if (has(~kKnown) || (flags & ~uint32_t{IBV_QP_CREATE_BLOCK_SELF_MCAST_LB}) != 0 ||
      (is_extended &&
       (attributes->send_ops_flags & ~transport::OperationsOf(attributes->qp_type)) != 0)) {
    return transport::Refuse(EOPNOTSUPP);
  }
  if (!has(IBV_QP_INIT_ATTR_PD) || attributes->pd == nullptr) return transport::Refuse(EINVAL);
  ibv_qp_init_attr plain{attributes->qp_context, attributes->send_cq, attributes->recv_cq,
                         attributes->srq,        attributes->cap,     attributes->qp_type,
                         attributes->sq_sig_all};
  ibv_qp* const qp = ibv_create_qp(attributes->pd, &plain);
  if (qp == nullptr) return nullptr;
  attributes->cap = plain.cap;
  transport::QueuePair::Of(qp).blocks_own_multicast = flags != 0;
  if (is_extended) SetWorkRequestCalls(transport::QueuePair::Of(qp));
  return qp;
}

}  // namespace

void SetQpOperations(verbs_context& operations) { operations.create_qp_ex = CreateQpEx; }

}  // namespace madrigal::verbs

using madrigal::verbs::AdapterOf;
using madrigal::verbs::Context;
using madrigal::verbs::Fail;

ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* qp_init_attr) {
  ibv_qp* const qp = AdapterOf(pd).CreateQp(pd, *qp_init_attr);
  if (qp != nullptr || (errno != ENOMEM && errno != EIO)) return qp;
  if (const std::string refusal = AdapterOf(pd).TakeRefusal(); !refusal.empty())
    madrigal::verbs::Complain(refusal);
  return nullptr;
}

ibv_qp_ex* ibv_qp_to_qp_ex(ibv_qp* qp) {
  ibv_qp_ex& extended = madrigal::transport::QueuePair::Of(qp);
  return extended.wr_start != nullptr ? &extended : nullptr;
}

int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attr, int attr_mask) {
  return Fail(AdapterOf(qp).ModifyQp(qp, *attr, attr_mask));
}

int ibv_query_qp(ibv_qp* qp, ibv_qp_attr* attr, int attr_mask, ibv_qp_init_attr* init_attr) {
  return Fail(AdapterOf(qp).QueryQp(qp, *attr, attr_mask, *init_attr));
}

int ibv_destroy_qp(ibv_qp* qp) {
  if (const int error_number = AdapterOf(qp).CheckUnused(qp)) return Fail(error_number);
  return Fail(Context::Of(qp->context).async_events().Retire(qp, [qp] {
    return AdapterOf(qp).DestroyQp(qp);
  }));
}

int ibv_attach_mcast(ibv_qp* qp, const ibv_gid* gid, uint16_t lid) {
  return Fail(AdapterOf(qp).AttachMulticast(qp, *gid, lid));
}

int ibv_detach_mcast(ibv_qp* qp, const ibv_gid* gid, uint16_t lid) {
  return Fail(AdapterOf(qp).DetachMulticast(qp, *gid, lid));
}

ibv_srq* ibv_create_srq(ibv_pd* pd, ibv_srq_init_attr* srq_init_attr) {
  return madrigal::verbs::MakeOrRefuse([&] { return AdapterOf(pd).CreateSrq(pd, *srq_init_attr); });
}

int ibv_modify_srq(ibv_srq* srq, ibv_srq_attr* srq_attr, int srq_attr_mask) {
  return Fail(AdapterOf(srq).ModifySrq(srq, *srq_attr, srq_attr_mask));
}

int ibv_query_srq(ibv_srq* srq, ibv_srq_attr* srq_attr) {
  return Fail(AdapterOf(srq).QuerySrq(srq, *srq_attr));
}

int ibv_destroy_srq(ibv_srq* srq) {
  if (const int error_number = AdapterOf(srq).CheckUnused(srq)) return Fail(error_number);
  return Fail(Context::Of(srq->context).async_events().Retire(srq, [srq] {
    return AdapterOf(srq).DestroySrq(srq);
  }));
}
