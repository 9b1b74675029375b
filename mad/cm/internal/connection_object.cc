#include "madrigal/mad/cm/internal/connection_object.h"

#include <netdb.h>

#include "madrigal/al/base/text.h"
#include "madrigal/mad/cm/provider/socket_address.h"
#include "madrigal/mad/cm/service/words.h"
#include "madrigal/mad/wire/internal/p_keys.h"

namespace madrigal::internal {
namespace {

// Looking up a name could take seconds, with the loop's lock held.
absl::StatusOr<CmAddress> DestinationOf(const PeerAddress& peer) {
  if (peer.service_port == 0) return absl::InvalidArgumentError("the peer's service_port is 0");
  const uint64_t service = ServiceIdOf(PortSpace::kTcp, peer.service_port);
  const Gid* const gid = std::get_if<Gid>(&peer.host);
  if (gid != nullptr && *gid == Gid()) return absl::InvalidArgumentError("the peer's GID is 0");
  if (gid != nullptr) return CmAddress{CmAddress::Family::kGid, *gid, service};
  const auto& text = std::get<std::string>(peer.host);
  const addrinfo hints{.ai_flags = AI_NUMERICHOST};
  addrinfo* found = nullptr;
  if (getaddrinfo(text.c_str(), nullptr, &hints, &found) != 0)
    return Error(Code::kInvalidArgument, "{} is not an IP address in numbers", Quoted(text));
  CmAddress address = CmAddressOf(*found->ai_addr, PortSpace::kTcp);
  freeaddrinfo(found);
  address.service = service;
  return address;
}

RcConnectOptions QpOptionsOf(const CmQpSettings& settled, const ConnectionOptions& own) {
  return {.peer = settled.peer,
          .mtu = settled.mtu,
          .send_psn = settled.send_psn,
          .receive_psn = settled.receive_psn,
          .ack_timeout = own.ack_timeout.value_or(settled.ack_timeout),
          .retries = settled.retries,
          .rnr_retries = settled.rnr_retries,
          .rnr_timer = own.rnr_timer,
          .initiator_depth = own.initiator_depth,
          .responder_resources = own.responder_resources};
}

}  // namespace

absl::Status CheckPrivateData(ByteView data, size_t size_max) {
  if (data.size() <= size_max) return absl::OkStatus();
  return Error(Code::kInvalidArgument, "{} bytes of private data are more than the {} that fit",
               data.size(), size_max);
}

// A listener is bound to a GID, so the data still begins with the header.
PeerInfo RequesterIn(const CmEvent& request) {
  const auto header = CmIpHeader::FromBytes(request.private_data);
  const uint8_t ip_version = header.Get(CmIpHeader::kIpVersion);
  PeerInfo peer{.gid = request.path.Get(PathRecord::kDestinationGid),
                .p_key = request.path.Get(PathRecord::kPKey)};
  peer.address = {peer.gid, header.Get(CmIpHeader::kSourcePort)};
  if (ip_version == 4 || ip_version == 6) {
    peer.address.host =
        HostText({ip_version == 4 ? CmAddress::Family::kIpv4 : CmAddress::Family::kIpv6,
                  header.Get(CmIpHeader::kSource)});
  }
  if (request.private_data.size() > CmIpHeader::kSize)
    peer.private_data.assign(request.private_data.begin() + CmIpHeader::kSize,
                             request.private_data.end());
  return peer;
}

absl::Status ConnectionObject::Prepare(RcQpObject& qp, ConnectionOptions& options,
                                       size_t data_size_max) {
  RETURN_IF_ERROR(CheckPrivateData(options.private_data, data_size_max));
  if (options.timeout &&
      (*options.timeout <= Duration::zero() || *options.timeout > std::chrono::days(1)))
    return absl::InvalidArgumentError("a timeout must be above 0 and at most a day");
  // The same ranges hold, whatever the peer turns out to be.
  RETURN_IF_ERROR(CheckConnection(QpOptionsOf(
      {.peer = {.qp = qp.number()}, .retries = options.retries, .rnr_retries = options.rnr_retries},
      options)));
  ASSIGN_OR_RETURN(const ReadDepths most,
                   qp.CallProvider([&] { return qp.context().QueryReadDepths(); }));
  options.initiator_depth = std::min(options.initiator_depth, most.initiator);
  options.responder_resources = std::min(options.responder_resources, most.responder);
  return absl::OkStatus();
}

absl::Status ConnectionObject::CheckIsFree(RcQpObject& qp) {
  if (!qp.alive()) return qp.DeadError();
  if (qp.has_connection()) return absl::FailedPreconditionError("the QP has a connection already");
  return qp.CheckIsNew();
}

absl::StatusOr<RcConnection> ConnectionObject::Connect(RcQpObject& qp, const PeerAddress& peer,
                                                       ConnectionOptions options,
                                                       AttemptCallback callback) {
  TRACE_CALL(kMad);
  const Ref<RcQpObject> keep(&qp);
  ASSIGN_OR_RETURN(const CmAddress destination, DestinationOf(peer));
  RETURN_IF_ERROR(Prepare(qp, options, kConnectDataMax));
  ASSIGN_OR_RETURN(const Handle cm, CmObject::Of(qp.context().ca()));
  RETURN_IF_ERROR(CheckIsFree(qp));
  auto& made =
      Make<ConnectionObject>(qp, ObjectOf<CmObject>(cm), std::move(options), std::move(callback));
  made.id_ = made.cm_.NewId(made);
  made.Begin(Phase::kConnecting, peer);
  made.cm_.cm().Do(
      made.id_,
      cm_step::ResolveAddress{.destination = destination, .port = qp.port(), .p_key = qp.p_key()});
  return HandleTo<RcConnection>(made);
}

absl::StatusOr<RcConnection> ConnectionObject::Accept(RcQpObject& qp, CmObject& cm,
                                                      CmEvent& request, ConnectionOptions options,
                                                      AttemptCallback callback) {
  TRACE_CALL(kMad);
  RETURN_IF_ERROR(CheckIsFree(qp));
  PeerInfo peer = RequesterIn(request);
  if (&qp.context().ca() != &cm.ca() || qp.port() != request.port ||
      !InSamePartition(qp.p_key(), peer.p_key)) {
    return Error(
        Code::kInvalidArgument,
        "this request needs a QP of the listener's AL, on {} port {} and with P_Key {:#06x}",
        cm.ca().name(), request.port, peer.p_key);
  }
  auto& made = Make<ConnectionObject>(qp, cm, std::move(options), std::move(callback));
  cm.SetOwner(made.id_ = std::exchange(request.id, 0), made);
  made.Begin(Phase::kAccepting, peer.address);
  made.peer_ = std::move(peer);
  made.has_answer_ = true;
  made.trace_.peer_node = request.peer_node;
  if (const absl::Status status = made.MakeQpReady(request.qp); status.ok()) {
    cm.cm().Do(made.id_, cm_step::Accept{made.Offer()});
  } else {
    made.End(status);
  }
  return HandleTo<RcConnection>(made);
}

ConnectionObject::ConnectionObject(RcQpObject& qp, CmObject& cm, ConnectionOptions options,
                                   AttemptCallback callback)
    : Object("RcConnection", qp),
      qp_(qp),
      cm_(cm),
      options_(std::move(options)),
      callback_(std::move(callback)) {
  Use(cm);
}

void ConnectionObject::Begin(Phase phase, const PeerAddress& peer) {
  phase_ = phase;
  qp_.set_disconnect([this] { Disconnect(absl::OkStatus()); });
  peer_.address = peer;
  const Gid* const gid = std::get_if<Gid>(&peer.host);
  trace_ = {.node = cm_.node(),
            .peer = gid != nullptr ? ToString(*gid) : std::get<std::string>(peer.host),
            .service_port = phase == Phase::kConnecting ? peer.service_port : uint16_t{0}};
  if (options_.timeout) loop().Schedule(give_up_, *options_.timeout);
}

CmOffer ConnectionObject::Offer() const {
  CmOffer offer{.qp = qp_.number(),
                .responder_resources = options_.responder_resources,
                .initiator_depth = options_.initiator_depth,
                .retries = options_.retries,
                .rnr_retries = options_.rnr_retries,
                .has_srq = qp_.has_srq(),
                .private_data = options_.private_data};
  // A header with no IP version, so that a listener finds the data at one place in every request.
  if (phase_ == Phase::kConnecting && std::holds_alternative<Gid>(peer_.address.host))
    offer.private_data.insert(offer.private_data.begin(), CmIpHeader::kSize, 0);
  return offer;
}

absl::Status ConnectionObject::MakeQpReady(const CmQpSettings& settings) {
  options_.initiator_depth = std::min(options_.initiator_depth, settings.initiator_depth);
  options_.responder_resources =
      std::min(options_.responder_resources, settings.responder_resources);
  const RcConnectOptions connection = QpOptionsOf(settings, options_);
  RETURN_IF_ERROR(CheckConnection(connection));
  RETURN_IF_ERROR(qp_.CheckIsNew());
  qp_is_ready_ = true;
  return qp_.MakeReady(AttributesOf(connection, qp_.port(), settings.mtu));
}

absl::StatusOr<PeerInfo> ConnectionObject::QueryPeer() const {
  if (!has_answer_) return absl::FailedPreconditionError("the peer has not accepted");
  return peer_;
}

void ConnectionObject::OnEvent(const CmEvent& event) {
  using enum CmEvent::Kind;
  if (phase_ == Phase::kEnded) return cm_.Destroy(id_);
  // A peer that has not had the RTU yet disconnects by a REJ.
  if (phase_ == Phase::kUp && event.kind == kRejected &&
      event.status == Raw(RejectReason::kConsumer))
    return End(absl::OkStatus());
  if (const absl::Status failure = FailureIn(event); !failure.ok()) return End(failure);
  if (event.kind == kAddressResolved) return cm_.cm().Do(id_, cm_step::ResolveRoute());
  if (event.kind == kRouteResolved) return cm_.cm().Do(id_, cm_step::Connect{Offer()});
  if (event.kind == kConnectResponse) return OnResponse(event);
  // A DREQ that overtakes the RTU shows that the peer had the connection, too.
  if (phase_ == Phase::kAccepting && (event.kind == kEstablished || event.kind == kDisconnected))
    NoteUp();
  if (event.kind != kDisconnected) return;
  End(absl::OkStatus());
  cm_.Destroy(id_);
}

void ConnectionObject::OnResponse(const CmEvent& event) {
  peer_.gid = event.path.Get(PathRecord::kDestinationGid);
  peer_.p_key = event.path.Get(PathRecord::kPKey);
  peer_.private_data = event.private_data;
  has_answer_ = true;
  trace_.peer_node = event.peer_node;
  if (const absl::Status status = MakeQpReady(event.qp); !status.ok()) return End(status);
  cm_.cm().Do(id_, cm_step::Establish());
  NoteUp();
}

void ConnectionObject::NoteUp() {
  phase_ = Phase::kUp;
  give_up_.Cancel();
  trace_.NoteUp();
  outcome_ = absl::OkStatus();
  loop().Post(notify_);
}

void ConnectionObject::Disconnect(const absl::Status& cause) {
  End(phase_ == Phase::kUp ? cause : absl::CancelledError("it was disconnected first"));
}

// The ID of a connection stays until the peer has answered, since Linux stops repeating the DREQ of
// an ID that is destroyed.
void ConnectionObject::End(const absl::Status& cause) {
  const Phase phase = std::exchange(phase_, Phase::kEnded);
  if (phase == Phase::kEnded) return;
  qp_.set_disconnect(nullptr);
  give_up_.Cancel();
  trace_.NoteEnd(cause);
  if (qp_is_ready_) qp_.EnterError().IgnoreError();
  if (phase == Phase::kUp) {
    disconnection_ = cause;
    cm_.cm().Do(id_, cm_step::Disconnect());
  } else {
    outcome_ = WithContext(
        fmt::format("cannot {} {}", phase == Phase::kAccepting ? "accept" : "connect to",
                    ToString(peer_.address)),
        cause);
    cm_.Destroy(id_);
  }
  loop().Post(notify_);
}

void ConnectionObject::Notify() {
  if (outcome_) {
    loop().CallBack(callback_.caller, [done = std::exchange(callback_.done, nullptr),
                                       outcome = *std::exchange(outcome_, {})]() mutable {
      std::exchange(done, nullptr)(std::move(outcome));
    });
  }
  const std::optional<absl::Status> cause = std::exchange(disconnection_, {});
  const bool was_destroyed_by_program = !alive() && absl::IsCancelled(CancelledError());
  if (cause && !was_destroyed_by_program && options_.on_disconnected)
    loop().CallUser([&] { options_.on_disconnected(*cause); });
}

void ConnectionObject::OnDestroying() {
  const absl::Status cause = CancelledError();
  End(phase_ == Phase::kUp && absl::IsCancelled(cause) ? absl::OkStatus() : cause);
  cm_.Destroy(id_);
}

void ConnectionObject::OnDestroyed() {
  notify_.Cancel();
  Notify();
  if (options_.on_disconnected) loop().CallUser([this] { options_.on_disconnected = nullptr; });
}

}  // namespace madrigal::internal
