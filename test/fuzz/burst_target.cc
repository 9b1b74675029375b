// Whatever a software adapter may write to its ring, through the fabric and into another's QPs.

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/internal/fabric_access.h"
#include "madrigal/ca/sim/data/adapter_end.h"
#include "madrigal/ca/sim/data/embedded_adapter.h"
#include "madrigal/ca/sim/embedded_fabric.h"
#include "madrigal/test/fuzz/support.h"

namespace madrigal::fuzz {
namespace {

using internal::AdapterEnd;
using remote::BurstHeader;
using remote::Opcode;
using remote::TransportService;

constexpr std::array<std::pair<ibv_qp_type, TransportService>, 3> kKindsOfQp{
    {{IBV_QPT_RC, TransportService::kRc},
     {IBV_QPT_UC, TransportService::kUc},
     {IBV_QPT_UD, TransportService::kUd}}};
// A step is this and a piece to write over the rings' positions. Otherwise it picks a kind of QP,
// and its piece is XORed onto a header that fits that QP.
constexpr uint8_t kScribbleOnPositions = 0xFF;

// It has a region in the middle of its memory, and requests that wait on each kind of QP.
class Victim final : private internal::VerbsListener {
 public:
  static constexpr uint32_t kRegionSize = 2048;

  Victim(internal::Nodes& nodes, NodeIndex node)
      : verbs_(Must(OpenEmbeddedAdapter(nodes, node, *this))),
        pd_(verbs_->AllocatePd()),
        cq_(verbs_->CreateCq(64, nullptr)) {
    region = verbs_->RegisterMr(pd_, &memory_[kRegionSize], kRegionSize, kAccess);
  }

  uint32_t AddQp(ibv_qp_type type, Lid peer_lid, uint32_t peer_qp) {
    ibv_qp_init_attr shape{
        .send_cq = cq_, .recv_cq = cq_, .cap = {4, 4, 1, 1}, .qp_type = type, .sq_sig_all = 1};
    ibv_qp* const qp = qps_.emplace_back(verbs_->CreateQp(pd_, shape));
    Connect(qp, peer_lid, peer_qp);
    ibv_sge sge{reinterpret_cast<uintptr_t>(region->addr), 600, region->lkey};
    ibv_recv_wr* refused_receive = nullptr;
    for (ibv_recv_wr receive{.sg_list = &sge, .num_sge = 1}; receive.wr_id < 4; ++receive.wr_id)
      posted_ += ibv_post_recv(qp, &receive, &refused_receive) == 0 ? 1 : 0;
    for (const ibv_wr_opcode opcode :
         {IBV_WR_SEND, IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD}) {
      sge.length = opcode == IBV_WR_RDMA_READ ? 600 : 8;
      ibv_send_wr request{.sg_list = &sge, .num_sge = 1, .opcode = opcode};
      ibv_send_wr* refused = nullptr;
      posted_ += ibv_post_send(qp, &request, &refused) == 0 ? 1 : 0;
    }
    return qp->qp_num;
  }

  void Finish() {
    ibv_qp_attr error{.qp_state = IBV_QPS_ERR};
    for (ibv_qp* qp : qps_) verbs_->ModifyQp(qp, error, IBV_QP_STATE);
    std::array<ibv_wc, 64> completions;
    Require(ibv_poll_cq(cq_, completions.size(), completions.data()) == posted_,
            "each request completes once");
    std::fill_n(&memory_[kRegionSize], kRegionSize, kUntouched);
    Require(std::ranges::count(memory_, kUntouched) == std::ssize(memory_),
            "only the region is written");
  }

  ibv_mr* region = nullptr;

 private:
  static constexpr uint8_t kUntouched = 0xA5;
  static constexpr unsigned kAccess = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                                      IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

  void Connect(ibv_qp* qp, Lid peer_lid, uint32_t peer_qp) const {
    ibv_qp_attr to{.path_mtu = IBV_MTU_256,
                   .dest_qp_num = peer_qp,
                   .qp_access_flags = kAccess,
                   .ah_attr = {.dlid = Raw(peer_lid), .port_num = 1},
                   .max_rd_atomic = 2,
                   .max_dest_rd_atomic = 2,
                   .port_num = 1,
                   .timeout = 7,
                   .retry_cnt = 2,
                   .rnr_retry = 2};
    const int is_rc = qp->qp_type == IBV_QPT_RC ? -1 : 0;
    const int is_connected = qp->qp_type != IBV_QPT_UD ? -1 : 0;
    for (const auto& [state, mask] :
         {std::pair(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT |
                                      (is_connected ? IBV_QP_ACCESS_FLAGS : IBV_QP_QKEY)),
          {IBV_QPS_RTR,
           (is_connected & (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)) |
               (is_rc & (IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER))},
          {IBV_QPS_RTS, IBV_QP_SQ_PSN | (is_rc & (IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                                  IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC))}}) {
      to.qp_state = state;
      Require(verbs_->ModifyQp(qp, to, IBV_QP_STATE | mask) == 0, "the QP connects");
    }
  }
  void OnCompletionEvent(ibv_cq& /*cq*/) override {}
  void OnAsyncEvent(const ibv_async_event& /*event*/) override {}

  std::vector<uint8_t> memory_ = std::vector<uint8_t>(size_t{3} * kRegionSize, kUntouched);
  const std::shared_ptr<internal::Verbs> verbs_;
  ibv_pd* const pd_;
  ibv_cq* const cq_;
  std::vector<ibv_qp*> qps_;
  int posted_ = 0;
};

// It never reads what comes back.
class Scribbler final : private internal::AdapterHost {
 public:
  Scribbler(internal::Nodes& nodes, NodeIndex node)
      : end_(Must(AdapterEnd::Open(nodes, node, *this, file_))),
        rings_(remote::BurstRings::Map(file_)) {}

  uint32_t AddQp(TransportService service) {
    const uint32_t number = Must(end_->Do(remote::AddQp{service})).qp;
    Must(end_->Do(remote::BindQp{number, 1, 0}));
    return number;
  }

  void Send(BurstHeader header, ByteView changes) {
    const ByteSpan bytes(reinterpret_cast<uint8_t*>(&header), sizeof(header));
    for (size_t index = 0; index < std::min(changes.size(), bytes.size()); ++index)
      bytes[index] ^= changes[index];
    rings_->Reserve(std::min(header.size, remote::kBurstBytesMax));
    rings_->Commit(header);
    rings_->Publish();
    end_->TakeTurn();
  }

  void Scribble(ByteView bytes) {
    Require(pwrite(file_.get(), bytes.data(), bytes.size(), 0) >= 0, "the rings can be written");
    end_->TakeTurn();
    Require(end_->queued_bytes() <= queued_bytes_max(), "the queue stays within its bound");
  }

 private:
  size_t qps_max() const override { return kKindsOfQp.size(); }
  size_t queued_bytes_max() const override { return 1024; }
  void OnPublished(bool /*sleeps*/) override {}

  internal::Descriptor file_;
  const std::unique_ptr<AdapterEnd> end_;
  const std::unique_ptr<remote::BurstRings> rings_;
};

void PlayBursts(ByteView bytes) {
  Input input(bytes);
  const Fabric fabric = Must(
      Fabric::Open("sim:fat-tree:2:2", {.faults = {.duplicate_percent = input.Byte() % 2 * 20.0}}));
  const internal::EmbeddedFabric& embedded = *internal::FabricAccess::EmbeddedOf(fabric);
  internal::EventLoop& loop = embedded.event_loop();
  const internal::EventLoop::Guard guard(loop);
  const PortRef from = Must(embedded.FindAttachment("node00000"));
  const PortRef to = Must(embedded.FindAttachment("node00001"));
  const internal::SimSubnet& subnet = embedded.nodes().subnet();
  Scribbler scribbler(embedded.nodes(), from.node);
  Victim victim(embedded.nodes(), to.node);
  std::array<BurstHeader, kKindsOfQp.size()> fitting;
  std::ranges::transform(kKindsOfQp, fitting.begin(), [&](const auto& kind) {
    const uint32_t own = scribbler.AddQp(kind.second);
    return BurstHeader{.source_qp = own,
                       .destination_qp = victim.AddQp(kind.first, subnet.port(from).lid(), own),
                       .destination_lid = subnet.port(to).lid(),
                       .key = kind.first == IBV_QPT_UD ? 0 : victim.region->rkey,
                       .address = reinterpret_cast<uintptr_t>(victim.region->addr)};
  });
  while (!input.empty()) {
    const uint8_t step = input.Byte();
    if (step == kScribbleOnPositions) {
      scribbler.Scribble(input.TakePiece());
    } else {
      scribbler.Send(fitting[step % fitting.size()], input.TakePiece());
    }
    loop.Await([] { return false; }, loop.now() + 300us);
  }
  victim.Finish();
}

std::string BurstStep(char kind_of_qp, BurstHeader changes) {
  changes.mtu = Mtu::kNoChange;
  return kind_of_qp + Piece(ByteView(reinterpret_cast<const uint8_t*>(&changes),
                                     offsetof(BurstHeader, source_gid)));
}

Seeds BurstSeeds() {
  Seeds seeds;
  for (const char kind : {'\0', '\1', '\2'}) {
    seeds.push_back(
        kind + BurstStep(kind, {.size = 100, .opcode = Opcode::kSend, .length = 100}) +
        BurstStep(kind, {.size = 1024, .opcode = Opcode::kWrite, .psn = 1, .length = 2048}) +
        BurstStep(kind, {.size = 1024,
                         .opcode = Opcode::kWrite,
                         .flags = BurstHeader::kImmediate,
                         .psn = 5,
                         .offset = 1024,
                         .length = 2048}) +
        BurstStep(kind,
                  {.opcode = Opcode::kReadRequest, .psn = 9, .length = 300, .read_size = 300}) +
        BurstStep(kind, {.opcode = Opcode::kFetchAdd, .psn = 11, .swap_or_add = 1}));
  }
  seeds.push_back('\0' + BurstStep(0, {.opcode = Opcode::kAck, .psn = 1}) +
                  BurstStep(0, {.size = 512, .opcode = Opcode::kReadResponse, .psn = 1}) +
                  BurstStep(0, {.opcode = Opcode::kLost}) +
                  BurstStep(0, {.size = 88, .opcode = Opcode::kReadResponse, .psn = 3}) +
                  BurstStep(0, {.size = 8, .opcode = Opcode::kAtomicResponse, .psn = 4}));
  seeds.push_back('\0' +
                  BurstStep(0, {.opcode = Opcode::kNak, .syndrome = remote::Syndrome{0x21}}) +
                  static_cast<char>(kScribbleOnPositions) + Piece(std::vector<uint8_t>(68, 1)));
  return seeds;
}

}  // namespace

Target BurstTarget() { return {"bursts", PlayBursts, BurstSeeds}; }

}  // namespace madrigal::fuzz
