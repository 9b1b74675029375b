// The work of rc_writes.h with no code of Madrigal's. It prints the seconds that one write took.

#include <array>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>

#include <infiniband/verbs.h>

namespace {

constexpr size_t kInFlight = 64;
constexpr unsigned kAccess = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;

template <typename T>
T Need(T result) {
  if (!result) throw std::runtime_error("a call of libibverbs failed");
  return result;
}

void Connect(ibv_qp* qp, const ibv_qp* peer) {
  ibv_port_attr port{};
  Need(ibv_query_port(qp->context, 1, &port) == 0);
  ibv_qp_attr to{.path_mtu = port.active_mtu,
                 .dest_qp_num = peer->qp_num,
                 .qp_access_flags = kAccess,
                 .ah_attr = {.dlid = port.lid, .port_num = 1},
                 .port_num = 1};
  for (const auto& [state, mask] :
       {std::pair(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
        {IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                          IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER},
        {IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                          IBV_QP_MAX_QP_RD_ATOMIC}}) {
    to.qp_state = state;
    Need(ibv_modify_qp(qp, &to, IBV_QP_STATE | mask) == 0);
  }
}

void Write(ibv_qp* qp, const ibv_mr& mr, size_t count) {
  ibv_sge source{reinterpret_cast<uintptr_t>(mr.addr), 8, mr.lkey};
  ibv_send_wr write{.sg_list = &source,
                    .num_sge = 1,
                    .opcode = IBV_WR_RDMA_WRITE,
                    .send_flags = IBV_SEND_SIGNALED};
  write.wr.rdma = {source.addr + 64, mr.rkey};
  ibv_send_wr* refused = nullptr;
  std::array<ibv_wc, 16> completions;
  for (size_t posted = 0, done = 0; done < count;) {
    for (; posted < std::min(count, done + kInFlight); ++posted)
      Need(ibv_post_send(qp, &write, &refused) == 0);
    const int taken = ibv_poll_cq(qp->send_cq, completions.size(), completions.data());
    Need(taken == 0 ||
         (taken > 0 && completions[static_cast<size_t>(taken - 1)].status == IBV_WC_SUCCESS));
    done += static_cast<size_t>(taken);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const size_t count = std::stoul(argv[1]);
  ibv_context* const context = Need(ibv_open_device(Need(Need(ibv_get_device_list(nullptr))[0])));
  ibv_pd* const pd = Need(ibv_alloc_pd(context));
  std::array<uint8_t, 128> memory{};
  const ibv_mr* const mr = Need(ibv_reg_mr(pd, memory.data(), memory.size(), kAccess));
  ibv_cq* const cq = Need(ibv_create_cq(context, 256, nullptr, nullptr, 0));
  ibv_qp_init_attr shape{
      .send_cq = cq, .recv_cq = cq, .cap = {128, 128, 1, 1}, .qp_type = IBV_QPT_RC};
  ibv_qp* const writer = Need(ibv_create_qp(pd, &shape));
  ibv_qp* const target = Need(ibv_create_qp(pd, &shape));
  Connect(writer, target);
  Connect(target, writer);
  const auto start = std::chrono::steady_clock::now();
  Write(writer, *mr, count);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%g\n", elapsed.count() / static_cast<double>(count));
}
