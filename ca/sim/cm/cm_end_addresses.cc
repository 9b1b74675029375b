// How an ID is bound, and finds its peer's address and the route there.

#include "madrigal/ca/sim/cm/cm_end.h"
#include "madrigal/mad/cm/service/words.h"

namespace madrigal::internal {

CmEvent CmEnd::Bind(const CmBind& bind) {
  int error = phase_ != Phase::kNew ? EINVAL : binding_ ? 0 : BindTo(bind);
  if (error == 0 && bind.listens) error = node_.port_table().CheckListening(*binding_);
  if (error != 0) return EventOf(CmEvent::Kind::kAddressError, -error);
  binding_->listens |= bind.listens;
  return EventOf(CmEvent::Kind::kAddressResolved);
}

int CmEnd::BindTo(const CmBind& bind) {
  if (bind.address.family == CmAddress::Family::kNone) return EAFNOSUPPORT;
  const PortNumber port = node_.PortWith(bind.address);
  if (port == 0 && !bind.address.is_wildcard()) return EADDRNOTAVAIL;
  binding_ = PortBinding{bind, this, port};
  binding_->listens = false;
  if (const int error = node_.port_table().Add(*binding_)) {
    binding_.reset();
    return error;
  }
  is_datagram_ = bind.is_datagram;
  known_.source = binding_->address;
  known_.port = port;
  if (port != 0) {
    known_.path.Set(PathRecord::kSourceGid, node_.port(port)->gid())
        .Set(PathRecord::kPKey, kDefaultPKey);
  }
  return 0;
}

void CmEnd::Do(const cm_step::ResolveAddress& step) {
  using enum CmEvent::Kind;
  if (phase_ != Phase::kNew || (binding_ && binding_->listens)) return Tell(kAddressError, -EINVAL);
  if (const int error = ChooseSource(step)) {
    return Tell(
        kAddressError, -error,
        error == EADDRNOTAVAIL && !binding_ && step.source.family == CmAddress::Family::kNone
            ? "this host has no service port left to connect from"
            : "");
  }
  if (const int error = ResolveDestination(step))
    return Tell(kAddressError, -error,
                "no host of this fabric has the address " + HostText(step.destination));
  phase_ = Phase::kAddressKnown;
  Tell(kAddressResolved);
}

int CmEnd::ChooseSource(const cm_step::ResolveAddress& step) {
  const CmAddress::Family family = step.destination.family;
  if (!binding_) {
    const CmAddress any{.family = family, .service = ServiceIdOf(step.destination.space(), 0)};
    const bool is_given = step.source.family != CmAddress::Family::kNone;
    if (const int error =
            BindTo({.address = is_given ? step.source : any, .is_datagram = step.is_datagram})) {
      return error;
    }
  }
  if (known_.source.family != family) return EINVAL;
  if (known_.port != 0) return 0;
  const PortNumber port = step.port != 0 ? step.port : node_.DefaultPort();
  if (node_.port(port) == nullptr) return ENODEV;
  known_.port = port;
  known_.source.host = node_.AddressOf(port, family).host;
  return 0;
}

// A wildcard stands for the port that the ID leaves by. A group's address only chooses that port.
int CmEnd::ResolveDestination(const cm_step::ResolveAddress& step) {
  const Gid own = node_.port(known_.port)->gid();
  const bool is_own = step.destination.is_wildcard();
  const std::optional<Gid> gid = is_own || (is_datagram_ && step.destination.is_multicast())
                                     ? own
                                     : node_.GidWith(step.destination);
  if (!gid) return EHOSTUNREACH;
  known_.destination = step.destination;
  if (is_own) known_.destination.host = node_.AddressOf(known_.port, known_.source.family).host;
  known_.path.Set(PathRecord::kSourceGid, own)
      .Set(PathRecord::kDestinationGid, *gid)
      .Set(PathRecord::kPKey, step.p_key);
  return 0;
}

void CmEnd::Do(const cm_step::ResolveRoute& step) {
  if (phase_ != Phase::kAddressKnown) return Tell(CmEvent::Kind::kRouteError, -EINVAL);
  if (step.given) return OnRoute(*step.given);
  using Path = PathRecord;
  SaQuery<Path> query;
  query.Where(Path::kServiceId, known_.destination.service)
      .Where(Path::kDestinationGid, known_.path.Get(Path::kDestinationGid))
      .Where(Path::kSourceGid, known_.path.Get(Path::kSourceGid))
      .Where(Path::kPKey, known_.path.Get(Path::kPKey))
      .Where(Path::kReversible, true)
      .Where(Path::kPathCount, 1);
  if (step.qos_class != 0) query.Where(Path::kQosClass, step.qos_class);
  phase_ = Phase::kAskingForRoute;
  const absl::StatusOr<SendId> sent = node_.QueryPath(
      known_.port, query, [self = weak_from_this()](const absl::StatusOr<PathRecord>& path) {
        if (const std::shared_ptr<CmEnd> end = self.lock()) end->OnRoute(path);
      });
  if (!sent.ok()) return OnRoute(sent.status());
  path_query_ = *sent;
}

// The error numbers are Linux's.
void CmEnd::OnRoute(const absl::StatusOr<PathRecord>& path) {
  phase_ = path.ok() ? Phase::kRouteKnown : Phase::kAddressKnown;
  if (path.ok()) {
    known_.path = *path;
    return Tell(CmEvent::Kind::kRouteResolved);
  }
  const std::optional<MadStatus> answer = ResponseStatus(path.status());
  std::string cause = Message(path.status());
  if (answer == MadStatus::kSaNoRecords || answer == MadStatus::kSaInvalidGid) {
    cause = fmt::format("the SA knows none from port {} with P_Key {:#06x}", known_.port,
                        known_.path.Get(PathRecord::kPKey));
  }
  if (answer == MadStatus::kBadAttribute) cause = "no subnet manager is running: " + cause;
  Tell(CmEvent::Kind::kRouteError, answer ? -EINVAL : -ETIMEDOUT, cause);
}

}  // namespace madrigal::internal
