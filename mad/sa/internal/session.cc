#include "madrigal/mad/sa/internal/session.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/internal/management_address.h"
#include "madrigal/pnp/internal/poller.h"

namespace madrigal::internal {
namespace {

absl::StatusOr<SaSession::Parts> MakeParts(CaObject& ca, PortNumber number) {
  SaSession::Parts parts;
  ASSIGN_OR_RETURN(parts.port, ca.QueryPort(number));
  ASSIGN_OR_RETURN(const Pd pd, HandleTo<Ca>(ca).AllocatePd());
  ASSIGN_OR_RETURN(const MadPool pool, MadPool::Create(HandleTo<Al>(ca.al())));
  ASSIGN_OR_RETURN(parts.key, PoolKey::Create(pool, pd));
  ASSIGN_OR_RETURN(parts.qp, pd.OpenQp(number, QpType::kGsi));
  ASSIGN_OR_RETURN(parts.sa, pd.CreateAv({}));
  ASSIGN_OR_RETURN(parts.service, MadService::Create(parts.qp, parts.key,
                                                     {.management_class =
                                                          ManagementClass::kSubnetAdministration}));
  return parts;
}

}  // namespace

absl::Status CheckSaOptions(const SaOptions& options) {
  if (options.restore_jitter_max < Duration::zero() ||
      options.restore_jitter_max > std::chrono::hours(24)) {
    return absl::InvalidArgumentError("restore_jitter_max must be from 0 to a day");
  }
  return CheckSendOptions(options.send);
}

absl::StatusOr<SaSession*> SaSession::Of(CaObject& ca, PortNumber port) {
  TRACE_CALL(kMad);
  const auto same = [&](SaSession& each) { return each.port().number == port; };
  if (auto* open = ca.FindChild<SaSession>(same)) return open;
  // The session is newer than its parts, so it is destroyed first and can still send its leaves.
  ASSIGN_OR_RETURN(Parts parts, MakeParts(ca, port));
  // Another thread may have opened one meanwhile.
  if (auto* open = ca.FindChild<SaSession>(same)) return open;
  auto& session = Make<SaSession>(ca, std::move(parts));
  session.pnp_ = *PnpPoller::Register(ca.al(), std::bind_front(&SaSession::OnPnpEvent, &session),
                                      {.ca_name = ca.name()}, Caller::kLibrary);
  return &session;
}

// The GUID seeds the jitter, so that it differs between nodes and yet a simulated run repeats.
SaSession::SaSession(CaObject& ca, Parts parts)
    : Object("SaSession", ca),
      al_(ca.al()),
      device_(ca.device().innermost()),
      registrar_(dynamic_cast<Registrar*>(&ca.device().innermost())),
      ca_name_(ca.name()),
      parts_(std::move(parts)),
      active_(port().state == PortState::kActive),
      random_(Raw(port().guid)) {
  ObjectOf<AvObject>(parts_.sa).set_address(SaAddressFrom(port()));
}

absl::Status SaSession::CheckReachable(const SaOptions& options) const {
  if (!alive()) return DeadError();
  if (active_ && (options.sa_address || IsUnicast(port().sm_lid))) return absl::OkStatus();
  return Error(Code::kUnavailable, "the SA cannot be reached: {} port {} {}", ca_name_,
               port().number, active_ ? "knows no subnet manager" : "is not Active");
}

absl::StatusOr<SendId> SaSession::Ask(ServiceObject& service, const Packet& request,
                                      const SaOptions& options, MadService::ResponseCallback done,
                                      Caller caller) {
  RETURN_IF_ERROR(CheckReachable(options));
  ASSIGN_OR_RETURN(Mad mad, service.NewMad({}, {}));
  std::ranges::copy(request.bytes, mad.bytes().begin());
  mad.Set(SaHeader::kSmKey, options.sm_key);
  SendOptions send = options.send;
  send.keep_error_responses = false;
  return service.Request(std::move(mad),
                         options.sa_address ? Destination(*options.sa_address) : parts_.sa, send,
                         std::move(done), caller);
}

absl::Status SaSession::Add(RegistrationUser& user, const SaOptions& options) {
  if (!alive()) return DeadError();
  if (registrar_ != nullptr) return registrar_->Add(port().number, user, options);
  if (std::get<AttributeId>(user.request->key()) == InformInfo::kId)
    RETURN_IF_ERROR(AcceptReports());
  self_ = HandleTo<Handle>(*this);
  return shared_registrations_.try_emplace(user.request->key(), *this, user.request, options)
      .first->second.Add(user, options);
}

void SaSession::Remove(RegistrationUser& user) {
  if (registrar_ != nullptr) return registrar_->Remove(user);
  if (const auto found = shared_registrations_.find(user.request->key());
      found != shared_registrations_.end())
    found->second.Remove(user);
}

void SaSession::Request(const Packet& request, const SaOptions& options,
                        MadService::ResponseCallback done) {
  const auto finish = [self = Ref(this), done = std::make_shared<MadService::ResponseCallback>(
                                             std::move(done))](absl::StatusOr<Mad> response) {
    if (!self->alive()) return;
    // The manager may have moved without the adapter saying so.
    if (absl::IsDeadlineExceeded(response.status())) self->pnp_.RequestPoll().IgnoreError();
    std::move (*done)(std::move(response));
  };
  const absl::Status started =
      Ask(ObjectOf<ServiceObject>(parts_.service), request, options, finish, Caller::kLibrary)
          .status();
  if (!started.ok()) loop().Defer({}, [finish, started] { finish(started); });
}

// Straight to the dispatcher, since the pool may already be dying.
void SaSession::SendOnce(Packet request, const SaOptions& options) {
  request.Set(SaHeader::kSmKey, options.sm_key).Set(Header::kTid, random_());
  ObjectOf<ServiceObject>(parts_.service)
      .dispatcher()
      .Answer(request, options.sa_address.value_or(SaAddressFrom(port())));
}

void SaSession::Erase(RegistrationRequest::Key key) {
  shared_registrations_.erase(key);
  if (!shared_registrations_.empty()) return;
  report_service_ = {};
  self_ = {};
}

bool SaSession::KernelMayHold(const RegistrationRequest& request) const {
  const RegistrationRequest::Key key = request.key();
  return std::get<AttributeId>(key) == McMemberRecord::kId &&
         device_.KernelMayJoin(std::get<Gid>(key));
}

double SaSession::DrawJitter() {
  return static_cast<double>(random_() >> 11) / static_cast<double>(uint64_t{1} << 53);
}

void SaSession::OnPnpEvent(const PnpEvent& event) {
  if (event.type == PnpEventType::kInitialStateDone) replayed_ = true;
  if (!event.port || event.port->number != port().number) return;
  const PortAttributes& now = *event.port;
  if (!replayed_) {
    // Only what has changed since the session read the port for itself is news.
    const bool active = now.state == PortState::kActive;
    if (active != active_ || now.sm_lid != port().sm_lid || now.gid() != port().gid())
      Adopt(now, active);
  } else if (event.type == PnpEventType::kPortActive || event.type == PnpEventType::kPortDown) {
    Adopt(now, event.type == PnpEventType::kPortActive);
  } else if (event.type != PnpEventType::kSubnetTimeoutChanged) {
    Adopt(now, active_);
  }
}

void SaSession::Adopt(const PortAttributes& port, bool active) {
  TRACE_EVENT(kMad, "sa_address port={} active={} sm_lid={}", port.number, active, port.sm_lid);
  parts_.port = port;
  active_ = active;
  if (IsUnicast(port.sm_lid)) ObjectOf<AvObject>(parts_.sa).set_address(SaAddressFrom(port));
  const double jitter = DrawJitter();
  for (auto& [key, shared] : shared_registrations_) shared.Restore(jitter);
}

absl::Status SaSession::AcceptReports() {
  if (report_service_.alive()) return absl::OkStatus();
  ASSIGN_OR_RETURN(report_service_, ServiceObject::Create(
                                        ObjectOf<QpObject>(parts_.qp), parts_.key,
                                        {.management_class = ManagementClass::kSubnetAdministration,
                                         .methods = {Method::kReport},
                                         .on_request = std::bind_front(&SaSession::OnReport, this)},
                                        Caller::kLibrary));
  return absl::OkStatus();
}

void SaSession::OnReport(const MadService& service, Mad report) {
  TRACE_CALL(kMad);
  const auto notice = report.As<Notice>();
  std::vector<const SharedRegistration*> subscribed;
  for (const Trap trap : {notice.Get(Notice::kTrap), Trap::kAll}) {
    const auto found = shared_registrations_.find(TrapRequest(trap)->key());
    if (found != shared_registrations_.end() && !found->second.users().empty())
      subscribed.push_back(&found->second);
  }
  const bool is_notice =
      report.Get(Header::kAttribute) == Notice::kId && notice.Get(Notice::kTrap) != Trap::kAll;
  if (is_notice && report_filter_.IsNew(loop().now(), report, subscribed.size())) {
    for (const SharedRegistration* shared : subscribed) {
      for (RegistrationUser* user : shared->users()) user->OnNotice(notice);
    }
  }
  service.Reply(std::move(report), is_notice ? MadStatus::kOk : MadStatus::kBadAttribute)
      .IgnoreError();
}

std::string SaSession::Details() const {
  return fmt::format("port {}, {} registered", port().number, shared_registrations_.size());
}

void SaSession::OnDestroying() {
  for (auto& [key, shared] : shared_registrations_) shared.WithdrawOnClose(/*can_send=*/active_);
  shared_registrations_.clear();
  pnp_ = {};
  report_service_ = {};
  parts_ = {parts_.port};
  self_ = {};
}

}  // namespace madrigal::internal
