// A program's use of the libibverbs replacement, by that library's own calls.
#pragma once

#include <poll.h>

#include <infiniband/verbs.h>

#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {

// The replacements read these whenever they connect.
inline void SitOn(const ServedFabric& served, uint64_t host) {
  setenv("MADRIGAL_FABRIC", served.name().c_str(), 1);
  setenv("MADRIGAL_FROM", Host(host).c_str(), 1);
}

inline ibv_context* OpenContextOn(const ServedFabric& served, uint64_t host) {
  SitOn(served, host);
  ibv_device** const list = ibv_get_device_list(nullptr);
  ibv_context* const context = list[0] != nullptr ? ibv_open_device(list[0]) : nullptr;
  const int error_number = errno;
  ibv_free_device_list(list);
  errno = error_number;
  return context;
}

inline bool IsReadable(int descriptor, int milliseconds = 0) {
  pollfd watched{descriptor, POLLIN, 0};
  return poll(&watched, 1, milliseconds) == 1;
}

struct BareEnd {
  static constexpr uint32_t kQKey = 0x11;
  static constexpr int kAccess = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                                 IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

  // Its QP is in RESET.
  BareEnd(const ServedFabric& served, uint64_t host, ibv_qp_type type = IBV_QPT_RC)
      : context(OpenContextOn(served, host)), qp(NewQp(type)) {}
  BareEnd(const BareEnd&) = delete;
  // Closing frees the rest.
  ~BareEnd() {
    channel->refcnt = 0;
    ibv_close_device(context);
    ibv_destroy_comp_channel(channel);
  }

  ibv_qp* NewQp(ibv_qp_type type) const {
    ibv_qp_init_attr attributes{
        .send_cq = cq, .recv_cq = cq, .cap = {16, 16, 2, 2}, .qp_type = type};
    return ibv_create_qp(pd, &attributes);
  }

  ibv_port_attr Port() const {
    ibv_port_attr attributes{};
    EXPECT_EQ(ibv_query_port(context, 1, &attributes), 0);
    return attributes;
  }

  ibv_qp_state State() const {
    ibv_qp_attr attributes{};
    ibv_qp_init_attr initial{};
    EXPECT_EQ(ibv_query_qp(qp, &attributes, IBV_QP_STATE, &initial), 0);
    return attributes.qp_state;
  }

  // What the change to INIT, RTR or RTS needs.
  int MaskFor(ibv_qp_state state) const {
    const bool is_rc = qp->qp_type == IBV_QPT_RC;
    const bool is_ud = qp->qp_type == IBV_QPT_UD;
    if (state == IBV_QPS_INIT)
      return IBV_QP_PKEY_INDEX | IBV_QP_PORT | (is_ud ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
    if (state == IBV_QPS_RTS) {
      return IBV_QP_SQ_PSN |
             (is_rc ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC
                    : 0);
    }
    return (is_ud ? 0 : IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN) |
           (is_rc ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0);
  }

  int MoveTo(ibv_qp_state state, int mask = 0) {
    settings.qp_state = state;
    return ibv_modify_qp(qp, &settings, IBV_QP_STATE | mask);
  }

  void ConnectTo(const BareEnd& peer) {
    settings.dest_qp_num = peer.qp->qp_num;
    settings.ah_attr.dlid = peer.Port().lid;
    for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS})
      EXPECT_EQ(MoveTo(state, MaskFor(state)), 0);
  }

  ibv_sge SgeAt(size_t offset, uint32_t size) const {
    return {reinterpret_cast<uintptr_t>(memory.data() + offset), size, mr->lkey};
  }

  int Receive(ibv_sge sge, uint64_t id = 0) const {
    ibv_recv_wr request{.wr_id = id, .sg_list = &sge, .num_sge = 1};
    ibv_recv_wr* refused = nullptr;
    return ibv_post_recv(qp, &request, &refused);
  }

  int Send(ibv_sge sge, ibv_send_wr request = {.opcode = IBV_WR_SEND}) const {
    request.sg_list = &sge;
    request.num_sge = 1;
    request.send_flags |= IBV_SEND_SIGNALED;
    ibv_send_wr* refused = nullptr;
    return ibv_post_send(qp, &request, &refused);
  }

  ibv_wc Next() const {
    ibv_wc completion{.status = IBV_WC_GENERAL_ERR};
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (ibv_poll_cq(cq, 1, &completion) == 0 && std::chrono::steady_clock::now() < deadline)
      continue;
    return completion;
  }

  // It passes over others.
  bool Hears(ibv_event_type type) const {
    for (ibv_async_event event{};
         IsReadable(context->async_fd, 60'000) && ibv_get_async_event(context, &event) == 0;) {
      ibv_ack_async_event(&event);
      if (event.event_type == type) return true;
    }
    return false;
  }

  std::vector<uint8_t> memory = std::vector<uint8_t>(1 << 18);
  ibv_qp_attr settings{.path_mtu = IBV_MTU_1024,
                       .qkey = kQKey,
                       .qp_access_flags = kAccess,
                       .ah_attr = {.port_num = 1},
                       .max_rd_atomic = 1,
                       .max_dest_rd_atomic = 1,
                       .min_rnr_timer = 1,
                       .port_num = 1,
                       .timeout = 8,
                       .retry_cnt = 7,
                       .rnr_retry = 7};
  ibv_context* const context;
  ibv_pd* const pd = ibv_alloc_pd(context);
  ibv_comp_channel* const channel = ibv_create_comp_channel(context);
  ibv_cq* cq = ibv_create_cq(context, 64, this, channel, 0);
  ibv_mr* const mr = ibv_reg_mr(pd, memory.data(), memory.size(), kAccess);
  ibv_qp* qp;
};

inline void ConnectBoth(BareEnd& one, BareEnd& other) {
  one.ConnectTo(other);
  other.ConnectTo(one);
}

}  // namespace madrigal::testing_support
