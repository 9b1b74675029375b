#include "madrigal/ca/rdma/cm/library_events.h"

#ifdef MADRIGAL_HAS_LIBRDMACM

#include "madrigal/mad/cm/provider/socket_address.h"

namespace madrigal::internal {
namespace {

std::optional<CmQpSettings> QpSettingsOf(const Librdmacm& library, rdma_cm_id& id) {
  ibv_qp_attr receive{.qp_state = IBV_QPS_RTR};
  ibv_qp_attr send{.qp_state = IBV_QPS_RTS};
  int mask = 0;
  if (library.init_qp_attr(&id, &receive, &mask) != 0 ||
      library.init_qp_attr(&id, &send, &mask) != 0)
    return std::nullopt;
  const ibv_ah_attr& route = receive.ah_attr;
  Address peer{.lid = Lid{route.dlid},
               .qp = receive.dest_qp_num,
               .sl = route.sl,
               .path_bits = route.src_path_bits};
  if (route.is_global != 0) {
    peer.global = {GidFromBytes(route.grh.dgid.raw), route.grh.sgid_index, route.grh.hop_limit,
                   route.grh.traffic_class, route.grh.flow_label};
  }
  return CmQpSettings{.peer = peer,
                      .mtu = static_cast<Mtu>(receive.path_mtu),
                      .send_psn = send.sq_psn,
                      .receive_psn = receive.rq_psn,
                      .ack_timeout = send.timeout,
                      .retries = send.retry_cnt,
                      .rnr_retries = send.rnr_retry,
                      .initiator_depth = send.max_rd_atomic,
                      .responder_resources = receive.max_dest_rd_atomic};
}

}  // namespace

CmEvent KnownOf(rdma_cm_id& id) {
  const rdma_ib_addr& ends = id.route.addr.addr.ibaddr;
  const uint16_t p_key = ends.pkey != 0 ? be16toh(ends.pkey) : kDefaultPKey;  // Ethernet has none.
  return {.source = CmAddressOf(*rdma_get_local_addr(&id), PortSpace::kTcp),
          .destination = CmAddressOf(*rdma_get_peer_addr(&id), PortSpace::kTcp),
          .port = id.port_num,
          .path = PathRecord()
                      .Set(PathRecord::kSourceGid, GidFromBytes(ends.sgid.raw))
                      .Set(PathRecord::kDestinationGid, GidFromBytes(ends.dgid.raw))
                      .Set(PathRecord::kPKey, p_key)};
}

CmEvent EventOf(const Librdmacm& library, const rdma_cm_event& event) {
  CmEvent result = KnownOf(*event.id);
  result.kind = static_cast<CmEvent::Kind>(event.event);
  result.status = event.status;
  const auto* const data = static_cast<const uint8_t*>(event.param.conn.private_data);
  if (data != nullptr) result.private_data.assign(data, data + event.param.conn.private_data_len);
  if (event.event == RDMA_CM_EVENT_DEVICE_REMOVAL) result.cause = "the adapter was removed";
  // A peer that has given up meanwhile leaves none, and the event that says so follows.
  if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST || event.event == RDMA_CM_EVENT_CONNECT_RESPONSE)
    result.qp = QpSettingsOf(library, *event.id).value_or(CmQpSettings());
  return result;
}

void PutIpHeaderBack(CmEvent& request) {
  const CmIpHeader header = CmIpHeader()
                                .Set(CmIpHeader::kIpVersion,
                                     request.destination.family == CmAddress::Family::kIpv4 ? 4 : 6)
                                .Set(CmIpHeader::kSourcePort, request.destination.port())
                                .Set(CmIpHeader::kSource, request.destination.host)
                                .Set(CmIpHeader::kDestination, request.source.host);
  request.private_data.insert(request.private_data.begin(), header.bytes.begin(),
                              header.bytes.end());
}

}  // namespace madrigal::internal

#endif
