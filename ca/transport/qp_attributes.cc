#include "madrigal/ca/transport/qp_attributes.h"

#include <endian.h>

#include "madrigal/ca/transport/limits.h"

namespace madrigal::transport {
namespace {

constexpr int kPlace = IBV_QP_PKEY_INDEX | IBV_QP_PORT;
constexpr int kMigration = IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE;
constexpr int kPeer = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
constexpr int kRequesting =
    IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
constexpr int kResponding = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
constexpr int kKeys = IBV_QP_ACCESS_FLAGS | IBV_QP_QKEY;
constexpr int kWhileSending = IBV_QP_CUR_STATE | kKeys | kMigration | IBV_QP_MIN_RNR_TIMER;

// The masks are those of all types of QP together.
struct Transition {
  ibv_qp_state from;
  ibv_qp_state to;
  int required;
  int optional;
};

// IBA 11.2.4.2, but for the changes to RESET and ERR, which take nothing.
constexpr Transition kTransitions[] = {
    {IBV_QPS_RESET, IBV_QPS_INIT, kPlace | kKeys, 0},
    {IBV_QPS_INIT, IBV_QPS_INIT, 0, kPlace | kKeys},
    {IBV_QPS_INIT, IBV_QPS_RTR, kPeer | kResponding, IBV_QP_PKEY_INDEX | kKeys | IBV_QP_ALT_PATH},
    {IBV_QPS_RTR, IBV_QPS_RTS, IBV_QP_SQ_PSN | kRequesting, kWhileSending},
    {IBV_QPS_RTS, IBV_QPS_RTS, 0, kWhileSending},
    {IBV_QPS_RTS, IBV_QPS_SQD, 0, IBV_QP_EN_SQD_ASYNC_NOTIFY},
    {IBV_QPS_SQD, IBV_QPS_RTS, 0, kWhileSending},
    {IBV_QPS_SQD, IBV_QPS_SQD, 0,
     kPlace | kKeys | IBV_QP_AV | kMigration | kRequesting | kResponding},
    {IBV_QPS_SQE, IBV_QPS_RTS, 0, IBV_QP_CUR_STATE | kKeys},
};

int AttributesLackedBy(ibv_qp_type type) {
  if (type == IBV_QPT_RC) return IBV_QP_QKEY;
  if (type == IBV_QPT_UC) return IBV_QP_QKEY | kRequesting | kResponding;
  return IBV_QP_ACCESS_FLAGS | kPeer | kMigration | kRequesting | kResponding;
}

bool TakesMask(ibv_qp_type type, ibv_qp_state from, ibv_qp_state to, int mask) {
  mask &= ~IBV_QP_STATE;
  if (to == IBV_QPS_RESET || to == IBV_QPS_ERR)
    return mask == 0 && (to == IBV_QPS_RESET || from != IBV_QPS_RESET);
  for (const Transition& transition : kTransitions) {
    if (transition.from != from || transition.to != to) continue;
    const int required = transition.required & ~AttributesLackedBy(type);
    const int optional = transition.optional & ~AttributesLackedBy(type);
    return (mask & required) == required && (mask & ~(required | optional)) == 0;
  }
  return false;
}

}  // namespace

// A port has one GID.
int CheckAddress(const ibv_ah_attr& address, size_t port_count) {
  const bool is_valid = address.port_num >= 1 && address.port_num <= port_count &&
                        address.sl <= 15 && (address.is_global == 0 || address.grh.sgid_index == 0);
  return is_valid ? 0 : EINVAL;
}

int CheckChange(ibv_qp_type type, ibv_qp_state from, const ibv_qp_attr& change, int mask,
                size_t port_count) {
  const auto has = [mask](int attribute) { return (mask & attribute) != 0; };
  if (has(IBV_QP_RATE_LIMIT)) return EOPNOTSUPP;
  if (!TakesMask(type, from, has(IBV_QP_STATE) ? change.qp_state : from, mask)) return EINVAL;
  if (has(IBV_QP_ALT_PATH) ||
      (has(IBV_QP_PATH_MIG_STATE) && change.path_mig_state != IBV_MIG_MIGRATED)) {
    return EOPNOTSUPP;
  }
  const bool is_out_of_range =
      (has(IBV_QP_CUR_STATE) && change.cur_qp_state != from) ||
      (has(IBV_QP_PATH_MTU) && (change.path_mtu < IBV_MTU_256 || change.path_mtu > IBV_MTU_4096)) ||
      (has(IBV_QP_TIMEOUT) && change.timeout > 31) ||
      (has(IBV_QP_MIN_RNR_TIMER) && change.min_rnr_timer > 31) ||
      (has(IBV_QP_RETRY_CNT) && change.retry_cnt > 7) ||
      (has(IBV_QP_RNR_RETRY) && change.rnr_retry > 7) ||
      (has(IBV_QP_MAX_QP_RD_ATOMIC) && change.max_rd_atomic > kReadsInFlightMax) ||
      (has(IBV_QP_MAX_DEST_RD_ATOMIC) && change.max_dest_rd_atomic > kReadsInFlightMax);
  if (is_out_of_range) return EINVAL;
  return has(IBV_QP_AV) ? CheckAddress(change.ah_attr, port_count) : 0;
}

void ApplyChange(const ibv_qp_attr& change, int mask, ibv_qp_attr& attributes) {
  const auto copy = [&](int attribute, auto member) {
    if ((mask & attribute) != 0) attributes.*member = change.*member;
  };
  copy(IBV_QP_EN_SQD_ASYNC_NOTIFY, &ibv_qp_attr::en_sqd_async_notify);
  copy(IBV_QP_ACCESS_FLAGS, &ibv_qp_attr::qp_access_flags);
  copy(IBV_QP_PKEY_INDEX, &ibv_qp_attr::pkey_index);
  copy(IBV_QP_PORT, &ibv_qp_attr::port_num);
  copy(IBV_QP_QKEY, &ibv_qp_attr::qkey);
  copy(IBV_QP_AV, &ibv_qp_attr::ah_attr);
  copy(IBV_QP_PATH_MTU, &ibv_qp_attr::path_mtu);
  copy(IBV_QP_TIMEOUT, &ibv_qp_attr::timeout);
  copy(IBV_QP_RETRY_CNT, &ibv_qp_attr::retry_cnt);
  copy(IBV_QP_RNR_RETRY, &ibv_qp_attr::rnr_retry);
  copy(IBV_QP_RQ_PSN, &ibv_qp_attr::rq_psn);
  copy(IBV_QP_MAX_QP_RD_ATOMIC, &ibv_qp_attr::max_rd_atomic);
  copy(IBV_QP_MIN_RNR_TIMER, &ibv_qp_attr::min_rnr_timer);
  copy(IBV_QP_SQ_PSN, &ibv_qp_attr::sq_psn);
  copy(IBV_QP_MAX_DEST_RD_ATOMIC, &ibv_qp_attr::max_dest_rd_atomic);
  copy(IBV_QP_DEST_QPN, &ibv_qp_attr::dest_qp_num);
  // Programs pass random numbers of 32 bits, which the kernel cuts down too.
  attributes.rq_psn &= remote::kPsnMask;
  attributes.sq_psn &= remote::kPsnMask;
  attributes.dest_qp_num &= remote::kQpNumberMask;
}

remote::BurstHeader HeaderTo(const ibv_ah_attr& address) {
  remote::BurstHeader header{.source_lid = Lid{address.src_path_bits},
                             .destination_lid = Lid{address.dlid},
                             .sl = address.sl};
  if (address.is_global == 0) return header;
  header.flags = remote::BurstHeader::kGlobal;
  header.flow_label = address.grh.flow_label & IB_GRH_FLOWLABEL_MASK;
  header.destination_gid = FromVerbs(address.grh.dgid);
  header.hop_limit = address.grh.hop_limit;
  header.traffic_class = address.grh.traffic_class;
  return header;
}

Gid FromVerbs(const ibv_gid& gid) {
  return {be64toh(gid.global.subnet_prefix), Guid{be64toh(gid.global.interface_id)}};
}

ibv_gid ToVerbs(const Gid& gid) {
  return {.global = {htobe64(gid.prefix), htobe64(Raw(gid.guid))}};
}

}  // namespace madrigal::transport
