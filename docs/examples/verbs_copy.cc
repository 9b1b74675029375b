// An ordinary libibverbs program, with nothing of Madrigal's. The writer copies a megabyte into the
// target's memory, reads it back and compares. Each end prints its address, and reads the other's
// from standard input.

#include <cstdlib>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

#include <infiniband/verbs.h>

namespace {

constexpr uint32_t kSize = 1 << 20;
constexpr unsigned kAccess =
    IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;

template <typename T>
T Need(T result, const char* what) {
  if (result) return result;
  std::cerr << "verbs_copy: " << what << "\n";
  std::exit(1);
}

void Connect(ibv_qp* qp, uint16_t lid, uint32_t number) {
  ibv_qp_attr to{};
  to.port_num = to.ah_attr.port_num = 1;
  to.qp_access_flags = kAccess;
  to.ah_attr.dlid = lid;
  to.dest_qp_num = number;
  to.path_mtu = IBV_MTU_4096;
  to.max_rd_atomic = to.max_dest_rd_atomic = 1;
  to.timeout = 14;
  to.retry_cnt = 7;
  const auto move = [&](ibv_qp_state state, int mask) {
    to.qp_state = state;
    Need(ibv_modify_qp(qp, &to, IBV_QP_STATE | mask) == 0, "cannot connect");
  };
  move(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  move(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                        IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
  move(IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                        IBV_QP_MAX_QP_RD_ATOMIC);
}

void Copy(ibv_qp* qp, ibv_wr_opcode opcode, ibv_sge local, uint64_t address, uint32_t key) {
  ibv_send_wr request{};
  request.sg_list = &local;
  request.num_sge = 1;
  request.opcode = opcode;
  request.send_flags = IBV_SEND_SIGNALED;
  request.wr.rdma = {address, key};
  ibv_send_wr* refused = nullptr;
  Need(ibv_post_send(qp, &request, &refused) == 0, "cannot post");
  ibv_wc completion{};
  int count = 0;
  while (count == 0) count = ibv_poll_cq(qp->send_cq, 1, &completion);
  Need(count == 1, "cannot poll");
  Need(completion.status == IBV_WC_SUCCESS, ibv_wc_status_str(completion.status));
}

}  // namespace

int main(int argc, char** argv) {
  Need(argc == 2, "say 'writer' or 'target'");
  const bool is_writer = std::string(argv[1]) == "writer";
  ibv_device** const devices = Need(ibv_get_device_list(nullptr), "there are no verbs");
  ibv_context* const context =
      Need(ibv_open_device(Need(devices[0], "there is no adapter")), "cannot open it");
  ibv_pd* const pd = Need(ibv_alloc_pd(context), "cannot allocate a domain");
  ibv_cq* const cq = Need(ibv_create_cq(context, 1, nullptr, nullptr, 0), "cannot create a CQ");
  ibv_qp_init_attr shape{nullptr, cq, cq, nullptr, {1, 1, 1, 1, 0}, IBV_QPT_RC, 0};
  ibv_qp* const qp = Need(ibv_create_qp(pd, &shape), "cannot create a QP");
  std::vector<uint32_t> words(kSize / 4);
  const ibv_mr* const mr =
      Need(ibv_reg_mr(pd, words.data(), kSize, kAccess), "cannot register memory");
  const ibv_sge local{reinterpret_cast<uintptr_t>(words.data()), kSize, mr->lkey};
  ibv_port_attr port{};
  Need(ibv_query_port(context, 1, &port) == 0, "cannot query the port");

  // The target speaks last, so it is ready when the writer hears from it.
  const auto speak = [&] {
    std::cout << port.lid << " " << qp->qp_num << " " << local.addr << " " << mr->rkey << "\n"
              << std::flush;
  };
  uint16_t lid = 0;
  uint32_t number = 0;
  uint64_t address = 0;
  uint32_t key = 0;
  if (is_writer) speak();
  Need(!(std::cin >> lid >> number >> address >> key).fail(), "the other end has said nothing");
  Connect(qp, lid, number);
  if (!is_writer) {
    speak();
    std::cin >> lid;  // It returns when the writer has ended.
    return 0;
  }

  std::iota(words.begin(), words.end(), 1);
  const std::vector<uint32_t> original = words;
  Copy(qp, IBV_WR_RDMA_WRITE, local, address, key);
  words.assign(words.size(), 0);
  Copy(qp, IBV_WR_RDMA_READ, local, address, key);
  Need(words == original, "the copy is wrong");
  std::cerr << "verbs_copy: the copy is right\n";
}
