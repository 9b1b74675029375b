// How the connection manager's events become the program's.

#include "madrigal/al/provider/verbs_address.h"
#include "madrigal/tools/dropin/rdmacm/id.h"

namespace madrigal::rdmacm {
namespace {

using internal::VerbsGidOf;
using Kind = internal::CmEvent::Kind;

ibv_sa_path_rec VerbsPath(const PathRecord& path) {
  using Path = PathRecord;
  return {.dgid = VerbsGidOf(path.Get(Path::kDestinationGid)),
          .sgid = VerbsGidOf(path.Get(Path::kSourceGid)),
          .dlid = htobe16(Raw(path.Get(Path::kDestinationLid))),
          .slid = htobe16(Raw(path.Get(Path::kSourceLid))),
          .flow_label = htobe32(path.Get(Path::kFlowLabel)),
          .hop_limit = path.Get(Path::kHopLimit),
          .traffic_class = path.Get(Path::kTrafficClass),
          .reversible = path.Get(Path::kReversible),
          .numb_path = 1,
          .pkey = htobe16(path.Get(Path::kPKey)),
          .sl = path.Get(Path::kSl),
          .mtu_selector = Raw(Selector::kExactly),
          .mtu = Raw(path.Get(Path::kMtu)),
          .rate_selector = Raw(Selector::kExactly),
          .rate = path.Get(Path::kRate),
          .packet_life_time_selector = Raw(Selector::kExactly),
          .packet_life_time = path.Get(Path::kPacketLifetime),
          .preference = path.Get(Path::kPreference)};
}

// The phase in which the program finds its ID when it has read the event.
void NoteProgress(Id& id, const internal::CmEvent& news) {
  using Phase = Id::Phase;
  const Session::Lock lock(id.session);
  if (news.kind == Kind::kAddressError && id.phase == Phase::kResolvingAddress)
    id.phase = Phase::kBound;
  if (news.kind == Kind::kAddressResolved || news.kind == Kind::kRouteError)
    id.phase = Phase::kAddressKnown;
  if (news.kind == Kind::kRouteResolved) id.phase = Phase::kRouteKnown;
  if (news.kind == Kind::kConnectResponse) id.phase = Phase::kResponded;
  if (news.kind == Kind::kEstablished) id.phase = Phase::kConnected;
  if (news.kind == Kind::kConnectResponse ||
      (news.kind == Kind::kConnectRequest && !id.is_datagram()))
    id.settings = news.qp;
  if (news.kind <= Kind::kConnectRequest && news.status == 0) id.NoteAddresses(news);
}

void FillParameters(Event& event, const Id& id) {
  const internal::CmEvent& news = *event.news;
  const void* const data = news.private_data.empty() ? nullptr : news.private_data.data();
  const auto size = static_cast<uint8_t>(news.private_data.size());
  const internal::CmQpSettings& qp = news.qp;
  if (id.is_datagram()) {
    event.param.ud = {data, size};
    if (news.kind != Kind::kEstablished) return;
    event.param.ud = {data, size, AhAttributesFor(qp.peer, id.port_num, id.path.rate), qp.peer.qp,
                      qp.peer.q_key};
  } else if (news.kind == Kind::kConnectRequest || news.kind == Kind::kConnectResponse) {
    event.param.conn = {data,
                        size,
                        qp.responder_resources,
                        qp.initiator_depth,
                        news.peer_has_flow_control,
                        news.kind == Kind::kConnectRequest ? qp.retries : uint8_t{0},
                        qp.rnr_retries,
                        news.peer_has_srq,
                        qp.peer.qp};
  } else {
    event.param.conn = {data, size};
  }
}

// With a QP on the ID, the library finishes the handshake. Otherwise rdma_establish() does.
void FinishHandshake(Event& event, Id& id) {
  using Phase = Id::Phase;
  int error_number = MakeQpReady(id);
  if (error_number == 0)
    error_number = id.Step({Phase::kResponded}, Phase::kConnected, internal::cm_step::Establish());
  if (error_number != 0) FlushQp(id);
  event.event = error_number == 0 ? RDMA_CM_EVENT_ESTABLISHED : RDMA_CM_EVENT_CONNECT_ERROR;
  event.status = -error_number;
}

}  // namespace

ibv_ah_attr AhAttributesFor(const Address& peer, PortNumber port, uint8_t rate) {
  ibv_ah_attr attributes = internal::AhAttributesOf(peer, port);
  attributes.static_rate = rate;
  return attributes;
}

void Id::Push(rdma_cm_event_type type, int status, std::unique_ptr<Event> added) {
  if (added->id == nullptr) added->id = this;
  added->event = type;
  added->status = status;
  EventChannel::Of(channel).Push(std::move(added));
}

// As in Linux, a program hears nothing more of a request until it has answered.
void Id::OnEvent(internal::CmEvent news) {
  if (phase == Phase::kRequested || phase == Phase::kWithdrawn) {
    phase = Phase::kWithdrawn;
    return;
  }
  auto added = std::make_unique<Event>();
  if (news.kind == Kind::kConnectRequest) {
    auto* const request = new Id(session, channel, context, ps, qp_type);
    request->phase = Phase::kRequested;
    request->ack_timeout = ack_timeout;
    session.Add(*request, news.id);
    added->id = request;
    added->listen_id = this;
  }
  const auto type = static_cast<rdma_cm_event_type>(news.kind);
  const int status = news.status;
  added->news = std::move(news);
  Push(type, status, std::move(added));
}

void Id::NoteAddresses(const internal::CmEvent& news) {
  const uint16_t p_key = news.port != 0 ? news.path.Get(PathRecord::kPKey) : kDefaultPKey;
  route.addr.src_storage = SocketAddressOf(news.source, p_key);
  route.addr.dst_storage = SocketAddressOf(news.destination, p_key);
  if (news.port == 0) return;
  verbs = session.verbs();
  if (pd == nullptr) pd = session.pd();
  port_num = news.port;
  path = VerbsPath(news.path);
  route.addr.addr.ibaddr = {path.sgid, path.dgid, path.pkey};
  route.num_paths = path.dlid != 0 ? 1 : 0;
  route.path_rec = path.dlid != 0 ? &path : nullptr;
}

void PrepareForProgram(Event& event) {
  if (event.registration != 0) return PrepareGroupEvent(event);
  if (!event.news) return;
  const internal::CmEvent& news = *event.news;
  Id& id = Id::Of(event.id);
  if (!news.cause.empty())
    Complain((news.kind == Kind::kRouteError ? "no path: " : "") + news.cause);
  NoteProgress(id, news);
  FillParameters(event, id);
  if (news.kind == Kind::kConnectResponse && id.qp != nullptr) FinishHandshake(event, id);
  if (news.kind == Kind::kRejected) FlushQp(id);
  if (news.kind != Kind::kConnectRequest) return;
  id.context = event.listen_id->context;
  if (event.owner().own_channel != nullptr && rdma_migrate_id(&id, nullptr) != 0)
    event.status = -errno;
}

}  // namespace madrigal::rdmacm
