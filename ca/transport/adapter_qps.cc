// Making, changing and destroying QPs. The fabric gives out their numbers and checks their ports,
// so these calls ask it first, without the adapter's lock.

#include "madrigal/ca/transport/adapter.h"
#include "madrigal/ca/transport/qp_attributes.h"

namespace madrigal::transport {
namespace {

std::optional<remote::TransportService> ServiceOf(ibv_qp_type type) {
  if (type == IBV_QPT_RC) return remote::TransportService::kRc;
  if (type == IBV_QPT_UC) return remote::TransportService::kUc;
  if (type == IBV_QPT_UD) return remote::TransportService::kUd;
  return std::nullopt;
}

// Rounds up as adapters do, since programs count on a little more than they have asked for.
bool FitSizes(ibv_qp_cap& sizes, bool has_srq) {
  constexpr uint32_t kInlineBytesMin = 64;
  if (has_srq) sizes.max_recv_wr = sizes.max_recv_sge = 0;
  if (std::max(sizes.max_send_wr, sizes.max_recv_wr) > kWorkRequestsMax ||
      std::max(sizes.max_send_sge, sizes.max_recv_sge) > kSgesMax ||
      sizes.max_inline_data > kInlineBytesMax) {
    return false;
  }
  sizes.max_send_sge = std::max(sizes.max_send_sge, 1U);
  if (!has_srq) sizes.max_recv_sge = std::max(sizes.max_recv_sge, 1U);
  sizes.max_inline_data = std::max(sizes.max_inline_data, kInlineBytesMin);
  return true;
}

void CountAsUser(const ibv_qp& qp, bool is_user) {
  const auto count = [is_user](size_t& users) { users = is_user ? users + 1 : users - 1; };
  count(static_cast<ProtectionDomain*>(qp.pd)->users);
  count(CompletionQueue::Of(qp.send_cq).users);
  count(CompletionQueue::Of(qp.recv_cq).users);
  if (qp.srq != nullptr) count(static_cast<SharedReceiveQueue*>(qp.srq)->users);
}

}  // namespace

ibv_qp* Adapter::CreateQp(ibv_pd* pd, ibv_qp_init_attr& attributes) {
  const std::optional<remote::TransportService> service = ServiceOf(attributes.qp_type);
  if (!service) return Refuse(EOPNOTSUPP);
  const auto is_own = [this](auto* object) {
    return object != nullptr && object->context == &context();
  };
  ibv_qp_cap sizes = attributes.cap;
  if (!is_own(attributes.send_cq) || !is_own(attributes.recv_cq) ||
      (attributes.srq != nullptr && !is_own(attributes.srq)) ||
      !FitSizes(sizes, attributes.srq != nullptr)) {
    return Refuse(EINVAL);
  }
  if (is_inherited()) return Refuse(EIO);
  remote::AddQp::Answer added;
  if (const int error_number = workshop_.link.Call(remote::AddQp{*service}, added))
    return Refuse(error_number);
  const ibv_qp head{.context = &context(),
                    .qp_context = attributes.qp_context,
                    .pd = pd,
                    .send_cq = attributes.send_cq,
                    .recv_cq = attributes.recv_cq,
                    .srq = attributes.srq,
                    .handle = added.qp,
                    .qp_num = added.qp,
                    .qp_type = attributes.qp_type};
  std::unique_ptr<QueuePair> qp;
  try {
    qp = std::make_unique<QueuePair>(workshop_, head, sizes);
  } catch (const std::bad_alloc&) {
    return Refuse(Locked([&] { return removed_qps_.push_back(added.qp), ENOMEM; }));
  }
  qp->signals_all = attributes.sq_sig_all != 0;
  ibv_qp* const made = &qp->qp_base;
  const int error_number = Locked([&] {
    if (has_failed_ || !qps_.try_emplace(added.qp, std::move(qp)).second) return EIO;
    CountAsUser(head, true);
    return 0;
  });
  if (error_number != 0) return Refuse(error_number);
  attributes.cap = sizes;
  return made;
}

int Adapter::ModifyQp(ibv_qp* qp, ibv_qp_attr& attributes, int mask) {
  if (is_inherited()) return EIO;
  QueuePair& pair = QueuePair::Of(qp);
  const bool is_ending = (mask & IBV_QP_STATE) != 0 && (attributes.qp_state == IBV_QPS_RESET ||
                                                        attributes.qp_state == IBV_QPS_ERR);
  // The state may change by itself while the fabric is asked, so the check is made twice.
  const auto check = [&] {
    if (has_failed_ && !is_ending) return EIO;
    return CheckChange(pair.type(), pair.state(), attributes, mask, port_count_);
  };
  std::optional<Mtu> port_mtu;
  if ((mask & (IBV_QP_PORT | IBV_QP_PKEY_INDEX)) != 0) {
    ibv_qp_attr wanted{};
    if (const int error_number = Locked([&] { return wanted = pair.attributes, check(); }))
      return error_number;
    ApplyChange(attributes, mask, wanted);
    remote::BindQp::Answer bound;
    if (const int error_number = workshop_.link.Call(
            remote::BindQp{pair.number, wanted.port_num, wanted.pkey_index}, bound)) {
      return error_number;
    }
    port_mtu = bound.mtu;
  }
  const std::scoped_lock posting(pair.posting_mutex);
  return Locked([&] {
    const int error_number = check();
    if (error_number == 0) pair.Modify(attributes, mask, port_mtu);
    return error_number;
  });
}

int Adapter::QueryQp(ibv_qp* qp, ibv_qp_attr& attributes, int mask, ibv_qp_init_attr& initial) {
  const QueuePair& pair = QueuePair::Of(qp);
  return Locked([&] {
    attributes = pair.Query();
    if ((mask & IBV_QP_STATE) != 0) qp->state = attributes.qp_state;
    initial = {qp->qp_context, qp->send_cq, qp->recv_cq,     qp->srq,
               attributes.cap, qp->qp_type, pair.signals_all};
    return 0;
  });
}

int Adapter::DestroyQp(ibv_qp* qp) {
  QueuePair& pair = QueuePair::Of(qp);
  const uint32_t number = pair.number;
  return Locked([&] {
    if (!pair.groups.empty()) return EBUSY;
    pair.ForgetCompletions();
    CountAsUser(*qp, false);
    qps_.erase(number);
    removed_qps_.push_back(number);
    return 0;
  });
}

int Adapter::AttachMulticast(ibv_qp* qp, const ibv_gid& group, uint16_t lid) {
  return SetAttached(QueuePair::Of(qp), group, lid, true);
}

int Adapter::DetachMulticast(ibv_qp* qp, const ibv_gid& group, uint16_t lid) {
  return SetAttached(QueuePair::Of(qp), group, lid, false);
}

int Adapter::SetAttached(QueuePair& qp, const ibv_gid& group, uint16_t lid, bool attached) {
  if (is_inherited()) return EIO;
  const std::pair member(FromVerbs(group), Lid{lid});
  remote::Nothing nothing;
  const int refusal = workshop_.link.Call(
      remote::AttachQp{qp.number, member.first, member.second, attached}, nothing);
  return Locked([&] {
    // Leaving must work without a fabric, or the QP could never be destroyed.
    if (refusal != 0 && (attached || refusal != EIO)) return refusal;
    std::erase(qp.groups, member);
    if (attached) qp.groups.push_back(member);
    return 0;
  });
}

}  // namespace madrigal::transport
