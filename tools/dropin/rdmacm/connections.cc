// Connecting, accepting, rejecting and disconnecting.

#include "madrigal/tools/dropin/rdmacm/id.h"

using namespace madrigal;
using namespace madrigal::rdmacm;

namespace {

namespace step = internal::cm_step;
using Phase = Id::Phase;

template <typename Message>
constexpr size_t kRoomIn = Message::kPrivateData.width / 8;

// Nothing if the adapter does not allow as much. `wanted` may stand for as many as there can be.
std::optional<uint8_t> DepthWithin(uint8_t wanted, int adapter_max, uint8_t peer_max) {
  if (wanted == RDMA_MAX_RESP_RES)
    return static_cast<uint8_t>(std::min<int>(adapter_max, peer_max));
  return wanted <= adapter_max ? std::optional(wanted) : std::nullopt;
}

std::optional<internal::CmOffer> OfferOf(const Id& id, const rdma_conn_param* given, size_t room) {
  const rdma_conn_param parameters = given != nullptr
                                         ? *given
                                         : rdma_conn_param{.responder_resources = RDMA_MAX_RESP_RES,
                                                           .initiator_depth = RDMA_MAX_INIT_DEPTH,
                                                           .retry_count = 7,
                                                           .rnr_retry_count = 7};
  const auto* const data = static_cast<const uint8_t*>(parameters.private_data);
  const size_t size = data != nullptr ? parameters.private_data_len : 0;
  if (size > room || (id.qp == nullptr && given == nullptr) || id.verbs == nullptr)
    return std::nullopt;
  internal::CmOffer offer{.qp = id.qp != nullptr ? id.qp->qp_num : parameters.qp_num,
                          .q_key = id.q_key(),
                          .retries = parameters.retry_count,
                          .rnr_retries = parameters.rnr_retry_count,
                          .flow_control = parameters.flow_control != 0,
                          .has_srq = id.qp != nullptr ? id.qp->srq != nullptr : parameters.srq != 0,
                          .private_data = {data, data + size}};
  if (id.is_datagram()) return offer;
  const ibv_device_attr& limits = id.session.limits();
  const auto peer = id.settings.value_or(
      internal::CmQpSettings{.initiator_depth = UINT8_MAX, .responder_resources = UINT8_MAX});
  const auto responder =
      DepthWithin(parameters.responder_resources, limits.max_qp_rd_atom, peer.responder_resources);
  const auto initiator =
      DepthWithin(parameters.initiator_depth, limits.max_qp_init_rd_atom, peer.initiator_depth);
  if (!responder || !initiator) return std::nullopt;
  offer.responder_resources = *responder;
  offer.initiator_depth = *initiator;
  return offer;
}

int Reject(Id& id, RejectReason reason, const void* private_data, uint8_t size) {
  if (size > (id.is_datagram() ? kRoomIn<CmSidrRep> : kRoomIn<CmRej>)) return EINVAL;
  const auto* const data = static_cast<const uint8_t*>(private_data);
  return id.Step({Phase::kRequested, Phase::kConnecting, Phase::kResponded}, Phase::kConnected,
                 step::Reject{reason, {data, data + (data != nullptr ? size : 0)}});
}

}  // namespace

int rdma_connect(rdma_cm_id* id, rdma_conn_param* conn_param) {
  Id& own = Id::Of(id);
  const bool is_ip = id->route.addr.src_addr.sa_family != internal::GidSocketAddress::kFamily;
  const size_t room = own.is_datagram() ? kRoomIn<CmSidrReq> : kRoomIn<CmReq>;
  const auto offer = OfferOf(own, conn_param, room - (is_ip ? CmIpHeader::kSize : 0));
  if (!offer) return Fail(EINVAL);
  return own.Finish(own.Step({Phase::kRouteKnown}, Phase::kConnecting, step::Connect{*offer}));
}

int rdma_accept(rdma_cm_id* id, rdma_conn_param* conn_param) {
  Id& own = Id::Of(id);
  // Some programs accept the REP too.
  if (id->qp == nullptr && conn_param == nullptr) return rdma_establish(id);
  const auto offer =
      OfferOf(own, conn_param, own.is_datagram() ? kRoomIn<CmSidrRep> : kRoomIn<CmRep>);
  if (!offer) return Fail(EINVAL);
  if (own.is_datagram()) {
    own.AcknowledgeOwnEvent();  // No event follows.
    return Fail(own.Step({Phase::kRequested}, Phase::kConnected, step::Accept{*offer}));
  }
  if (const int error_number = MakeQpReady(own, offer->responder_resources, offer->initiator_depth))
    return Fail(error_number);
  const int error_number = own.Step({Phase::kRequested}, Phase::kConnecting, step::Accept{*offer});
  if (error_number != 0) FlushQp(own);
  return own.Finish(error_number);
}

int rdma_establish(rdma_cm_id* id) {
  if (id->qp != nullptr) return Fail(EINVAL);
  return Fail(Id::Of(id).Step({Phase::kResponded}, Phase::kConnected, step::Establish()));
}

int rdma_notify(rdma_cm_id* id, ibv_event_type event) {
  Id& own = Id::Of(id);
  if (event != IBV_EVENT_COMM_EST || own.number < internal::kFirstRequestId) return Fail(EINVAL);
  const int error_number = own.Step({Phase::kConnecting}, Phase::kConnecting, step::Establish());
  return Fail(error_number == EINVAL ? EISCONN : error_number);
}

int rdma_reject(rdma_cm_id* id, const void* private_data, uint8_t private_data_len) {
  return Fail(Reject(Id::Of(id), RejectReason::kConsumer, private_data, private_data_len));
}

int rdma_disconnect(rdma_cm_id* id) {
  Id& own = Id::Of(id);
  if (const int error_number = id->verbs != nullptr ? FlushQp(own) : EINVAL)
    return Fail(error_number);
  return own.Finish(
      own.Step({Phase::kWithdrawn, Phase::kConnecting, Phase::kResponded, Phase::kConnected},
               Phase::kConnected, step::Disconnect()));
}

int rdma_get_request(rdma_cm_id* listen, rdma_cm_id** id) {
  Id& listener = Id::Of(listen);
  if (listener.own_channel == nullptr) return Fail(EINVAL);
  listener.AcknowledgeOwnEvent();
  rdma_cm_event* event = nullptr;
  if (rdma_get_cm_event(listen->channel, &event) != 0) return -1;
  listen->event = event;  // Unless all goes well.
  if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
    return Fail(event->event == RDMA_CM_EVENT_DEVICE_REMOVAL ? ENODEV : EINVAL);
  int error_number = -event->status;
  if (std::optional<ibv_qp_init_attr> attributes = listener.qp_for_requests;
      error_number == 0 && attributes && rdma_create_qp(event->id, listen->pd, &*attributes) != 0) {
    error_number = errno;
  }
  if (error_number != 0) return rdma_destroy_id(event->id), Fail(error_number);
  *id = event->id;
  (*id)->event = std::exchange(listen->event, nullptr);
  return 0;
}

// The software adapter has no options of a vendor's to agree on.
int rdma_reject_ece(rdma_cm_id* id, const void* private_data, uint8_t private_data_len) {
  constexpr RejectReason kUnsupportedVendorOption{35};
  return Fail(Reject(Id::Of(id), kUnsupportedVendorOption, private_data, private_data_len));
}

int rdma_set_local_ece(rdma_cm_id* id, ibv_ece* ece) {
  return Fail(id == nullptr || id->qp != nullptr || ece == nullptr || ece->vendor_id == 0 ? EINVAL
                                                                                          : 0);
}

int rdma_get_remote_ece(rdma_cm_id* id, ibv_ece* ece) {
  if (id == nullptr || id->qp != nullptr || ece == nullptr) return Fail(EINVAL);
  *ece = {};
  return 0;
}
