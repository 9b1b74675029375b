#include "madrigal/tools/daemon/node_agent.h"

#include <sys/utsname.h>

#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text.h"
#include "madrigal/ca/remote/ping.h"
#include "madrigal/mad/wire/describe.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/mad/wire/rules.h"

namespace madrigal::daemon {
namespace {

using namespace internal;

std::string Describe(const PnpEvent& event) {
  std::string text = fmt::format("{} {}", ToString(event.type), Escaped(event.ca_name));
  if (!event.port) return text;
  return fmt::format("{} port {} lid {} sm_lid {}", text, event.port->number, Raw(event.port->lid),
                     Raw(event.port->sm_lid));
}

void AnswerPing(const MadService& service, Mad ping) {
  utsname host{};
  uname(&host);
  const std::string_view domain = host.domainname;
  const std::string name = domain.empty() || domain == "(none)"
                               ? host.nodename
                               : fmt::format("{}.{}", host.nodename, domain);
  ping.ResizeData(kMadSize - DataOffset(remote::kPingClass));
  ping.Set(RmppHeader::kActive, false);
  std::fill(std::ranges::copy(name, ping.data().begin()).out, ping.data().end(), 0);
  service.Reply(std::move(ping)).IgnoreError();
}

}  // namespace

absl::Status NodeAgent::Start(const Config& config) {
  ASSIGN_OR_RETURN(pnp_,
                   PnpRegistration::Create(al_, std::bind_front(&NodeAgent::OnPnpEvent, this)));
  Reconfigure(config);
  return absl::OkStatus();
}

void NodeAgent::Reconfigure(const Config& config) {
  answers_ping_ = config.answers_ping;
  std::list<Kept> old = std::exchange(kept_, {});
  for (const Wish& wish : config.wishes) {
    const auto same = std::ranges::find(old, wish, &Kept::wish);
    same != old.end() ? kept_.splice(kept_.end(), old, same) : kept_.push_back({wish});
  }
  // Without waiting: the loop would run, and withdraw a join that is only being changed.
  for (const Kept& kept : old) kept.registration.DestroyAsync().IgnoreError();
  if (ready_) OpenWhatIsMissing();
}

void NodeAgent::OnPnpEvent(const PnpEvent& event) {
  if (event.type == PnpEventType::kReplayDone) {
    ready_ = true;
    return OpenWhatIsMissing();
  }
  log_(Describe(event));
  if (event.type == PnpEventType::kPortRemoved)
    ping_services_.erase({event.ca_name, event.port->number});
  if (event.type != PnpEventType::kPortAdded) return;
  if (event.port->link_layer == LinkLayer::kInfiniBand)
    ping_services_[{event.ca_name, event.port->number}];
  if (ready_) OpenWhatIsMissing();
}

void NodeAgent::OpenWhatIsMissing() {
  for (Kept& kept : kept_) {
    if (kept.registration.alive()) continue;
    absl::StatusOr<SaRegistration> registration = Register(kept);
    if (!registration.ok()) Note(kept, registration.status());
    kept.registration = std::move(registration).value_or(SaRegistration());
  }
  for (auto& [name, service] : ping_services_) {
    if (!answers_ping_) service.DestroyAsync().IgnoreError();
    if (!answers_ping_ || service.alive()) continue;
    absl::StatusOr<MadService> opened = AnswerPings(name);
    if (!opened.ok())
      log_(fmt::format("cannot answer ibping on {} port {}: {}", name.first, name.second,
                       Message(opened.status())));
    service = std::move(opened).value_or(MadService());
  }
}

absl::StatusOr<SaRegistration> NodeAgent::Register(Kept& kept) {
  const Wish& wish = kept.wish;
  ASSIGN_OR_RETURN(const Port port, Port::Open(al_, {wish.ca.empty() ? default_port_.ca : wish.ca,
                                                     wish.port ? wish.port : default_port_.port}));
  ASSIGN_OR_RETURN(const SaClient sa, port.OpenSaClient());
  const auto on_change = [this, &kept](const absl::Status& status) { Note(kept, status); };
  if (const auto* group = std::get_if<GroupWish>(&wish.subject))
    return sa.Join({group->record, group->mask},
                   {.join_state = group->join_state, .on_change = on_change});
  if (const auto* service = std::get_if<ServiceRecord>(&wish.subject))
    return sa.Register(*service, on_change);
  const auto on_notice = [this](const Notice& notice) { log_("trap " + DescribeNotice(notice)); };
  return sa.Subscribe(std::get<Trap>(wish.subject), on_notice, on_change);
}

void NodeAgent::Note(Kept& kept, const absl::Status& status) {
  kept.status = status;
  log_(fmt::format("{}: {}", ToString(kept.wish), status.ok() ? "registered" : Message(status)));
}

absl::StatusOr<MadService> NodeAgent::AnswerPings(const PortName& name) const {
  ASSIGN_OR_RETURN(const Port port, Port::Open(al_, {name.first, name.second}));
  return port.OpenService({.management_class = remote::kPingClass,
                           .oui = remote::kOpenIbOui,
                           .methods = {Method::kGet},
                           .on_request = AnswerPing});
}

std::vector<remote::QueryStatus::Registration> NodeAgent::ListRegistrations() const {
  std::vector<remote::QueryStatus::Registration> registrations;
  registrations.reserve(kept_.size());
  for (const Kept& kept : kept_) {
    const bool removed = kept.status.ok() && !kept.registration.alive();
    registrations.push_back(
        {ToString(kept.wish), removed ? "its adapter has been removed" : Message(kept.status)});
  }
  return registrations;
}

}  // namespace madrigal::daemon
