#include "madrigal/al/verbs/rc_attributes.h"

#include <endian.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/provider/verbs_address.h"
#include "madrigal/al/provider/verbs_timers.h"

namespace madrigal::internal {
namespace {

ibv_wr_opcode OpcodeOf(const WorkRequest& request) {
  switch (request.kind) {
    case WorkKind::kWrite:
      return request.immediate ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE;
    case WorkKind::kRead:
      return IBV_WR_RDMA_READ;
    case WorkKind::kCompareSwap:
      return IBV_WR_ATOMIC_CMP_AND_SWP;
    case WorkKind::kFetchAdd:
      return IBV_WR_ATOMIC_FETCH_AND_ADD;
    default:
      return request.immediate ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND;
  }
}

}  // namespace

// An adapter would only say "Invalid argument", or cut the value down in silence.
absl::Status CheckConnection(const RcConnectOptions& connection) {
  constexpr uint32_t kNumberMax = 0xFF'FFFF;
  const std::tuple<std::string_view, uint32_t, uint32_t, uint32_t> ranges[] = {
      {"peer.qp", connection.peer.qp, kGsiQp + 1, kNumberMax},
      {"peer.sl", connection.peer.sl, 0, 15},
      {"mtu", Raw(connection.mtu), 0, Raw(Mtu::k4096)},
      {"send_psn", connection.send_psn, 0, kNumberMax},
      {"receive_psn", connection.receive_psn, 0, kNumberMax},
      {"ack_timeout", connection.ack_timeout, 0, kTimerCodeMax},
      {"retries", connection.retries, 0, 7},
      {"rnr_retries", connection.rnr_retries, 0, kRnrRetriesForEver},
      {"rnr_timer", connection.rnr_timer, 0, kTimerCodeMax}};
  for (const auto& [name, value, least, most] : ranges) {
    if (value < least || value > most)
      return Error(Code::kInvalidArgument, "{} must be from {} to {}, not {}", name, least, most,
                   value);
  }
  return absl::OkStatus();
}

ibv_qp_attr AttributesOf(const RcConnectOptions& connection, PortNumber port, Mtu port_mtu) {
  return {.path_mtu =
              static_cast<ibv_mtu>(connection.mtu != Mtu::kNoChange ? connection.mtu : port_mtu),
          .rq_psn = connection.receive_psn,
          .sq_psn = connection.send_psn,
          .dest_qp_num = connection.peer.qp,
          .ah_attr = AhAttributesOf(connection.peer, port),
          .max_rd_atomic = connection.initiator_depth,
          .max_dest_rd_atomic = connection.responder_resources,
          .min_rnr_timer = connection.rnr_timer,
          .timeout = connection.ack_timeout,
          .retry_cnt = connection.retries,
          .rnr_retry = connection.rnr_retries};
}

absl::Status CheckRequest(const WorkRequest& request) {
  if (request.kind <= WorkKind::kWrite) return absl::OkStatus();
  if (request.kind > WorkKind::kFetchAdd)
    return absl::InvalidArgumentError("a receive is posted by PostReceive()");
  if (!request.immediate && !request.inlined) return absl::OkStatus();
  return absl::InvalidArgumentError("only a send or a write can be inlined or have immediate data");
}

ibv_send_wr SendRequestOf(const WorkRequest& request) {
  ibv_send_wr raw{};
  raw.opcode = OpcodeOf(request);
  raw.send_flags = (request.signaled ? unsigned{IBV_SEND_SIGNALED} : 0) |
                   (request.fenced ? unsigned{IBV_SEND_FENCE} : 0) |
                   (request.solicited ? unsigned{IBV_SEND_SOLICITED} : 0) |
                   (request.inlined ? unsigned{IBV_SEND_INLINE} : 0);
  raw.imm_data = htobe32(request.immediate.value_or(0));
  const auto [address, key] = request.remote;
  if (request.kind == WorkKind::kCompareSwap) {
    raw.wr.atomic = {address, request.compare, request.swap_or_add, key};
  } else if (request.kind == WorkKind::kFetchAdd) {
    raw.wr.atomic = {address, request.swap_or_add, 0, key};
  } else {
    raw.wr.rdma = {address, key};
  }
  return raw;
}

}  // namespace madrigal::internal
