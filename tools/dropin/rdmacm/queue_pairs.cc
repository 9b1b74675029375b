// The QPs, CQs and SRQs that the library makes and connects for its program.

#include "madrigal/al/provider/verbs_masks.h"
#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/tools/dropin/rdmacm/id.h"

using namespace madrigal;
using namespace madrigal::rdmacm;

namespace {

std::optional<uint16_t> PKeyIndexOf(const Id& id) {
  __be16 p_key = 0;
  for (uint16_t index = 0; ibv_query_pkey(id.verbs, id.port_num, index, &p_key) == 0; ++index) {
    if (internal::InSamePartition(be16toh(p_key), be16toh(id.path.pkey))) return index;
  }
  return std::nullopt;
}

unsigned RemoteAccessOf(const internal::CmQpSettings& settings) {
  constexpr unsigned kNeedResources = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;
  return IBV_ACCESS_REMOTE_WRITE | (settings.responder_resources > 0 ? kNeedResources : 0);
}

// As in Linux, the peer has no access until there is a connection.
int InitAttributes(const Id& id, ibv_qp_attr& attributes, int& mask) {
  const std::optional<uint16_t> index = PKeyIndexOf(id);
  if (!index) return ENOENT;
  attributes = {.qp_state = attributes.qp_state,
                .qkey = id.is_datagram() ? id.q_key() : 0,
                .qp_access_flags = id.settings ? RemoteAccessOf(*id.settings) : 0,
                .pkey_index = *index,
                .port_num = id.port_num};
  mask = id.is_datagram() ? (internal::kInitMask & ~IBV_QP_ACCESS_FLAGS) | IBV_QP_QKEY
                          : internal::kInitMask;
  return 0;
}

ibv_qp_attr ConnectedAttributes(const Id& id, ibv_qp_state state) {
  const internal::CmQpSettings& settings = *id.settings;
  return {.qp_state = state,
          .path_mtu = static_cast<ibv_mtu>(settings.mtu),
          .rq_psn = settings.receive_psn,
          .sq_psn = settings.send_psn,
          .dest_qp_num = settings.peer.qp,
          .qp_access_flags = RemoteAccessOf(settings),
          .ah_attr = AhAttributesFor(settings.peer, id.port_num, id.path.rate),
          .max_rd_atomic = settings.initiator_depth,
          .max_dest_rd_atomic = settings.responder_resources,
          .timeout = id.ack_timeout.value_or(settings.ack_timeout),
          .retry_cnt = settings.retries,
          .rnr_retry = settings.rnr_retries};
}

int Initialise(const Id& id, ibv_qp* qp) {
  ibv_qp_attr attributes{.qp_state = IBV_QPS_INIT};
  int mask = 0;
  int error_number = InitAttributes(id, attributes, mask);
  if (error_number == 0) error_number = ibv_modify_qp(qp, &attributes, mask);
  if (error_number != 0 || !id.is_datagram()) return error_number;
  attributes.qp_state = IBV_QPS_RTR;
  error_number = ibv_modify_qp(qp, &attributes, IBV_QP_STATE);
  attributes.qp_state = IBV_QPS_RTS;
  return error_number != 0 ? error_number
                           : ibv_modify_qp(qp, &attributes, IBV_QP_STATE | IBV_QP_SQ_PSN);
}

// Unless the program gives one. Returns an error number.
int ProvideCq(Id& id, uint32_t size, ibv_cq*& given, ibv_cq*& own, ibv_comp_channel*& channel) {
  if (given == nullptr && own == nullptr) {
    channel = ibv_create_comp_channel(id.verbs);
    if (channel == nullptr) return errno;
    own = ibv_create_cq(id.verbs, static_cast<int>(std::max(size, 1U)),
                        static_cast<rdma_cm_id*>(&id), channel, 0);
    if (own == nullptr) return errno;
  }
  if (given == nullptr) given = own;
  return 0;
}

// A program may have put in one of its own for both.
void DestroyOwnCqs(Id& id) {
  if (id.send_cq == id.recv_cq) id.send_cq = nullptr;
  if (id.send_cq_channel == id.recv_cq_channel) id.send_cq_channel = nullptr;
  for (ibv_cq** cq : {&id.send_cq, &id.recv_cq}) {
    if (*cq != nullptr) ibv_destroy_cq(std::exchange(*cq, nullptr));
  }
  for (ibv_comp_channel** channel : {&id.send_cq_channel, &id.recv_cq_channel}) {
    if (*channel != nullptr) ibv_destroy_comp_channel(std::exchange(*channel, nullptr));
  }
}

int CreateQp(Id& id, ibv_qp_init_attr_ex& attributes) {
  const ibv_qp_cap& sizes = attributes.cap;
  if (attributes.srq == nullptr) attributes.srq = id.srq;
  int error_number =
      ProvideCq(id, sizes.max_send_wr, attributes.send_cq, id.send_cq, id.send_cq_channel);
  if (error_number == 0)
    error_number =
        ProvideCq(id, sizes.max_recv_wr, attributes.recv_cq, id.recv_cq, id.recv_cq_channel);
  if (error_number != 0) return error_number;
  ibv_qp* const qp = ibv_create_qp_ex(id.verbs, &attributes);
  if (qp == nullptr) return errno;
  error_number = Initialise(id, qp);
  if (error_number != 0) return ibv_destroy_qp(qp), error_number;
  id.pd = qp->pd;
  id.qp = qp;
  return 0;
}

}  // namespace

int madrigal::rdmacm::MakeQpReady(Id& id, std::optional<uint8_t> responder_resources,
                                  std::optional<uint8_t> initiator_depth) {
  if (id.qp == nullptr) return 0;
  if (!id.settings) return EINVAL;
  ibv_qp_attr attributes = ConnectedAttributes(id, IBV_QPS_RTR);
  attributes.max_dest_rd_atomic = responder_resources.value_or(attributes.max_dest_rd_atomic);
  attributes.max_rd_atomic = initiator_depth.value_or(attributes.max_rd_atomic);
  const int error_number =
      ibv_modify_qp(id.qp, &attributes, internal::kReadyToReceiveMask | IBV_QP_ACCESS_FLAGS);
  attributes.qp_state = IBV_QPS_RTS;
  return error_number != 0 ? error_number
                           : ibv_modify_qp(id.qp, &attributes, internal::kReadyToSendMask);
}

int madrigal::rdmacm::FlushQp(Id& id) {
  ibv_qp_attr attributes{.qp_state = IBV_QPS_ERR};
  return id.qp != nullptr ? ibv_modify_qp(id.qp, &attributes, IBV_QP_STATE) : 0;
}

int rdma_init_qp_attr(rdma_cm_id* id, ibv_qp_attr* qp_attr, int* qp_attr_mask) {
  const Id& own = Id::Of(id);
  const ibv_qp_state state = qp_attr->qp_state;
  if (id->verbs == nullptr) return Fail(EINVAL);
  if (state == IBV_QPS_INIT || !own.settings)
    return Fail(InitAttributes(own, *qp_attr, *qp_attr_mask));
  if (state != IBV_QPS_RTR && state != IBV_QPS_RTS) return Fail(EINVAL);
  *qp_attr = ConnectedAttributes(own, state);
  *qp_attr_mask = state == IBV_QPS_RTR ? internal::kReadyToReceiveMask : internal::kReadyToSendMask;
  return 0;
}

int rdma_create_qp_ex(rdma_cm_id* id, ibv_qp_init_attr_ex* qp_init_attr) {
  if (id->qp != nullptr || id->verbs == nullptr) return Fail(EINVAL);
  if ((qp_init_attr->comp_mask & IBV_QP_INIT_ATTR_PD) == 0 || qp_init_attr->pd == nullptr) {
    qp_init_attr->comp_mask |= IBV_QP_INIT_ATTR_PD;
    qp_init_attr->pd = id->pd;
  }
  if (qp_init_attr->pd->context != id->verbs) return Fail(EINVAL);
  const int error_number = CreateQp(Id::Of(id), *qp_init_attr);
  if (error_number != 0) DestroyOwnCqs(Id::Of(id));
  return Fail(error_number);
}

// The longer structure begins with the members of the shorter.
int rdma_create_qp(rdma_cm_id* id, ibv_pd* pd, ibv_qp_init_attr* qp_init_attr) {
  constexpr size_t kShared = offsetof(ibv_qp_init_attr_ex, comp_mask);
  ibv_qp_init_attr_ex attributes{.comp_mask = IBV_QP_INIT_ATTR_PD, .pd = pd};
  std::memcpy(&attributes, qp_init_attr, kShared);
  const int result = rdma_create_qp_ex(id, &attributes);
  if (result == 0) std::memcpy(qp_init_attr, &attributes, kShared);
  return result;
}

void rdma_destroy_qp(rdma_cm_id* id) {
  if (id->qp != nullptr) ibv_destroy_qp(std::exchange(id->qp, nullptr));
  DestroyOwnCqs(Id::Of(id));
}

extern "C" int rdma_create_srq_ex(rdma_cm_id* id, ibv_srq_init_attr_ex* attr) {
  if (id->srq != nullptr || id->verbs == nullptr) return Fail(EINVAL);
  if ((attr->comp_mask & IBV_SRQ_INIT_ATTR_PD) == 0 || attr->pd == nullptr) attr->pd = id->pd;
  attr->comp_mask |= IBV_SRQ_INIT_ATTR_PD;
  id->srq = ibv_create_srq_ex(id->verbs, attr);
  if (id->srq == nullptr) return -1;
  id->pd = attr->pd;
  return 0;
}

extern "C" int rdma_create_srq(rdma_cm_id* id, ibv_pd* pd, ibv_srq_init_attr* attr) {
  ibv_srq_init_attr_ex attributes{attr->srq_context, attr->attr, IBV_SRQ_INIT_ATTR_PD,
                                  IBV_SRQT_BASIC, pd};
  const int result = rdma_create_srq_ex(id, &attributes);
  attr->attr = attributes.attr;
  return result;
}

extern "C" void rdma_destroy_srq(rdma_cm_id* id) {
  if (id->srq != nullptr) ibv_destroy_srq(std::exchange(id->srq, nullptr));
}

int rdma_create_ep(rdma_cm_id** id, rdma_addrinfo* res, ibv_pd* pd,
                   ibv_qp_init_attr* qp_init_attr) {
  const auto type = static_cast<ibv_qp_type>(res->ai_qp_type);
  rdma_cm_id* made = nullptr;
  if (CreateId(nullptr, &made, nullptr, static_cast<rdma_port_space>(res->ai_port_space), type) !=
      0)
    return -1;
  if (qp_init_attr != nullptr) qp_init_attr->qp_type = type;
  bool has_worked = false;
  if ((res->ai_flags & RAI_PASSIVE) != 0) {
    has_worked = rdma_bind_addr(made, res->ai_src_addr) == 0;
    if (pd != nullptr) made->pd = pd;
    if (qp_init_attr != nullptr) Id::Of(made).qp_for_requests = *qp_init_attr;
  } else {
    has_worked = rdma_resolve_addr(made, res->ai_src_addr, res->ai_dst_addr, 0) == 0 &&
                 rdma_resolve_route(made, 0) == 0 &&
                 (qp_init_attr == nullptr || rdma_create_qp(made, pd, qp_init_attr) == 0);
  }
  if (has_worked) return *id = made, 0;
  const int error_number = errno;
  rdma_destroy_ep(made);
  return Fail(error_number);
}

void rdma_destroy_ep(rdma_cm_id* id) {
  rdma_destroy_qp(id);
  rdma_destroy_srq(id);
  rdma_destroy_id(id);
}
