#include "madrigal/mad/cm/service/cm_service.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/internal/management_address.h"
#include "madrigal/mad/sa/internal/request.h"

namespace madrigal::internal {
namespace {

// Each of a cluster's hosts may ask at the same moment.
constexpr size_t kCmBacklogMax = size_t{1} << 17;
// qperf's server tells its client the port before it listens. That works on two machines, but here
// the client may run first.
constexpr Duration kListenGrace = std::chrono::milliseconds(500);

absl::StatusOr<Mad> MadWith(const ServiceObject& service, const Packet& packet) {
  ASSIGN_OR_RETURN(Mad mad, service.NewMad({}, {}));
  std::ranges::copy(packet.bytes, mad.bytes().begin());
  return mad;
}

}  // namespace

absl::Status CmService::Open() {
  TRACE_CALL(kMad);
  const Pd pd = HandleTo<Pd>(*this);
  ASSIGN_OR_RETURN(const CaAttributes adapter, ca().device().Query());
  ASSIGN_OR_RETURN(const MadPool pool, MadPool::Create(HandleTo<Al>(ca().al())));
  ASSIGN_OR_RETURN(const PoolKey key, PoolKey::Create(pool, pd));
  for (const PortAttributes& port : adapter.ports) {
    ASSIGN_OR_RETURN(const Qp qp, pd.OpenQp(port.number, QpType::kGsi));
    const auto on_request = [this, number = port.number](const MadService& /*service*/,
                                                         const Mad& mad) { OnMad(number, mad); };
    PortServices& services = ports_[port.number];
    ASSIGN_OR_RETURN(services.cm,
                     ServiceObject::Create(ObjectOf<QpObject>(qp), key,
                                           {.management_class = ManagementClass::kCommunication,
                                            .methods = {Method::kSend},
                                            .on_request = on_request,
                                            .backlog_max = kCmBacklogMax},
                                           Caller::kLibrary));
    ASSIGN_OR_RETURN(
        services.sa,
        MadService::Create(qp, key, {.management_class = ManagementClass::kSubnetAdministration}));
  }
  return absl::OkStatus();
}

absl::StatusOr<SendId> CmService::QueryPath(PortNumber port, const SaQuery<PathRecord>& query,
                                            PathCallback done) {
  TRACE_CALL(kMad);
  ASSIGN_OR_RETURN(const PortAttributes local, ca().QueryPort(port));
  if (local.state != PortState::kActive || !IsUnicast(local.sm_lid)) {
    return Error(Code::kUnavailable, "port {} {}", port,
                 local.state == PortState::kActive ? "knows no subnet manager" : "is not Active");
  }
  auto& sa = ObjectOf<ServiceObject>(ports_.at(port).sa);
  ASSIGN_OR_RETURN(Mad request, MadWith(sa, SaPacket(Method::kGet, query)));
  return sa.Request(std::move(request), SaAddressFrom(local), {},
                    [done = std::move(done)](const absl::StatusOr<Mad>& response) mutable {
                      std::move(done)(AttributeIn<PathRecord>(response));
                    });
}

void CmService::CancelPathQuery(PortNumber port, SendId id) {
  if (alive()) ObjectOf<ServiceObject>(ports_.at(port).sa).Cancel(id).IgnoreError();
}

void CmService::OnMad(PortNumber port, const Mad& mad) {
  TRACE_CALL(kMad);
  const Packet packet = Packet::FromBytes(mad.bytes());
  const CmWay way{port, mad.source()};
  if (packet.Get(Header::kAttribute) != CmReq::kId ||
      !IsOnlyBound(CmMessageIn<CmReq>(packet).Get(CmReq::kServiceId))) {
    return Take(packet, way);
  }
  if (held_.size() == kCmBacklogMax) return;
  held_.push_back({loop().now() + kListenGrace, {packet, way}});
  if (!release_.pending()) loop().ScheduleAt(release_, held_.front().first);
}

void CmService::ReleaseOldest() {
  const CmSend request = held_.front().second;
  held_.pop_front();
  if (!held_.empty()) loop().ScheduleAt(release_, held_.front().first);
  Take(request.packet, request.way);
}

void CmService::Take(const Packet& packet, const CmWay& way) {
  const absl::StatusOr<PortAttributes> local = ca().QueryPort(way.port);
  if (!local.ok()) return;
  const auto listens = std::bind_front(&CmService::Listens, this);
  WithEngine(
      [&](CmEngine& engine) { engine.OnPacket(packet, {way, *local, MtuOf(way.port), listens}); });
}

void CmService::WithEngine(absl::FunctionRef<void(CmEngine&)> use) {
  engine_.AdvanceTo(loop().now());
  use(engine_);
  while (alive()) {
    const std::optional<CmAction> action = engine_.NextAction();
    if (!action) break;
    std::visit([this](const auto& each) { this->Do(each); }, *action);
  }
  if (!alive()) return;
  if (const std::optional<Instant> deadline = engine_.deadline(); !deadline) {
    timer_.Cancel();
  } else if (!timer_.pending() || deadline != timer_deadline_) {
    loop().ScheduleAt(timer_, *(timer_deadline_ = deadline));
  }
  OnSettled();
}

// A message that cannot be sent is as one that is lost, and the protocol copes with that.
void CmService::Do(const CmSend& send) {
  auto& service = ObjectOf<ServiceObject>(ports_.at(send.way.port).cm);
  if (absl::StatusOr<Mad> mad = MadWith(service, send.packet); mad.ok())
    service.Send(*std::move(mad), send.way.peer).IgnoreError();
}

void CmService::Do(const CmChange& change) const {
  TRACE_STORED(kCmState, ca_guid_, change.id, NameOf(change.from), NameOf(change.to));
}

std::string CmService::Details() const { return fmt::format("{} connections", engine_.size()); }

void CmService::OnDestroying() {
  timer_.Cancel();
  release_.Cancel();
  ports_.clear();
}

}  // namespace madrigal::internal
