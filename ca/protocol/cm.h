// The messages by which a client uses the connection manager of its host in a daemon's embedded
// fabric. They need Feature::kCm.
//
// The lists of members here are the protocol, so a structure may gain a member without changing it.
#pragma once

#include "madrigal/ca/protocol/protocol.h"
#include "madrigal/mad/cm/provider/cm.h"

namespace madrigal::internal {

MADRIGAL_FIELDS_OF(PathRecord, m.bytes);
MADRIGAL_FIELDS_OF(GlobalRoute, m.gid, m.source_gid_index, m.hop_limit, m.traffic_class,
                   m.flow_label);
MADRIGAL_FIELDS_OF(Address, m.lid, m.qp, m.q_key, m.p_key, m.sl, m.path_bits, m.global);
MADRIGAL_FIELDS_OF(CmAddress, m.family, m.host, m.service, m.scope);
MADRIGAL_FIELDS_OF(CmOffer, m.qp, m.q_key, m.responder_resources, m.initiator_depth, m.retries,
                   m.rnr_retries, m.flow_control, m.has_srq, m.private_data);
MADRIGAL_FIELDS_OF(CmQpSettings, m.peer, m.mtu, m.send_psn, m.receive_psn, m.ack_timeout, m.retries,
                   m.rnr_retries, m.initiator_depth, m.responder_resources);
MADRIGAL_FIELDS_OF(CmEvent, m.kind, m.id, m.listener, m.status, m.cause, m.source, m.destination,
                   m.port, m.path, m.peer_node, m.qp, m.peer_has_flow_control, m.peer_has_srq,
                   m.private_data);
MADRIGAL_FIELDS_OF(CmBind, m.address, m.listens, m.is_datagram, m.reuses_address, m.is_ipv6_only);
MADRIGAL_FIELDS_OF(cm_step::ResolveAddress, m.source, m.destination, m.port, m.p_key,
                   m.is_datagram);
MADRIGAL_FIELDS_OF(cm_step::ResolveRoute, m.given, m.qos_class);
MADRIGAL_FIELDS_OF(cm_step::Connect, m.offer);
MADRIGAL_FIELDS_OF(cm_step::Accept, m.offer);
MADRIGAL_FIELDS_OF(cm_step::Reject, m.reason, m.private_data);
MADRIGAL_FIELDS_OF(cm_step::Establish);
MADRIGAL_FIELDS_OF(cm_step::Disconnect);
MADRIGAL_FIELDS_OF(cm_step::Destroy);

template <>
inline bool IsPossible(const CmAddress& value) {
  return value.family <= CmAddress::Family::kGid;
}

}  // namespace madrigal::internal

namespace madrigal::remote {

// Closing it destroys its IDs.
struct OpenCm {
  static constexpr Type kType = Type::kOpenCm;
  ObjectId id = 0;
  ObjectId ca = 0;
  MADRIGAL_FIELDS(m.id, m.ca)
  using Answer = Nothing;
};

struct BindCmId {
  static constexpr Type kType = Type::kBindCmId;
  ObjectId cm = 0;
  internal::CmId id = 0;
  internal::CmBind bind;
  MADRIGAL_FIELDS(m.cm, m.id, m.bind)
  using Answer = internal::CmEvent;
};

// It need not be a call, since its outcome comes as CmEventNews.
struct StepCmId {
  static constexpr Type kType = Type::kStepCmId;
  ObjectId cm = 0;
  internal::CmId id = 0;
  internal::CmStep step;
  MADRIGAL_FIELDS(m.cm, m.id, m.step)
  using Answer = Nothing;
};

struct CmEventNews {
  static constexpr Type kType = Type::kCmEventNews;
  ObjectId cm = 0;
  internal::CmEvent event;
  MADRIGAL_FIELDS(m.cm, m.event)
};

}  // namespace madrigal::remote
