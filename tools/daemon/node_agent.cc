#include "madrigal/tools/daemon/node_agent.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/tools/daemon/ping_responder.h"

namespace madrigal::daemon {
namespace {

using namespace internal;

std::string Describe(const PnpEvent& event) {
  std::string text = fmt::format("{} {}", ToString(event.type), Escaped(event.ca_name));
  if (!event.port) return text;
  return fmt::format("{} port {} lid {} sm_lid {}", text, event.port->number, Raw(event.port->lid),
                     Raw(event.port->sm_lid));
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
  for (const ConfiguredRegistration& configured : config.registrations) {
    const auto same = std::ranges::find(old, configured, &Kept::configured);
    if (same != old.end()) {
      kept_.splice(kept_.end(), old, same);
    } else {
      kept_.push_back({configured});
    }
  }
  // Without waiting: the loop would run, and withdraw a join that is only being changed.
  for (const Kept& kept : old) kept.registration.DestroyAsync().IgnoreError();
  if (ready_) OpenWhatIsMissing();
}

void NodeAgent::OnPnpEvent(const PnpEvent& event) {
  if (event.type == PnpEventType::kInitialStateDone) {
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
    const absl::StatusOr<Port> port = Port::Open(al_, {name.first, name.second});
    absl::StatusOr<MadService> opened = port.ok() ? AnswerPings(*port) : port.status();
    if (!opened.ok())
      log_(fmt::format("cannot answer ibping on {} port {}: {}", name.first, name.second,
                       Message(opened.status())));
    service = std::move(opened).value_or(MadService());
  }
}

absl::StatusOr<SaRegistration> NodeAgent::Register(Kept& kept) {
  const ConfiguredRegistration& configured = kept.configured;
  ASSIGN_OR_RETURN(const Port port,
                   Port::Open(al_, {configured.ca.empty() ? default_port_.ca_name : configured.ca,
                                    configured.port ? configured.port : default_port_.port}));
  ASSIGN_OR_RETURN(const SaClient sa, port.OpenSaClient());
  const auto on_change = [this, &kept](const absl::Status& status) { Note(kept, status); };
  if (const auto* group = std::get_if<GroupOptions>(&configured.subject))
    return sa.Join({group->record, group->mask},
                   {.join_state = group->join_state, .on_change = on_change});
  if (const auto* service = std::get_if<ServiceRecord>(&configured.subject))
    return sa.Register(*service, on_change);
  const auto on_notice = [this](const Notice& notice) { log_("trap " + DescribeNotice(notice)); };
  return sa.Subscribe(std::get<Trap>(configured.subject), on_notice, on_change);
}

void NodeAgent::Note(Kept& kept, const absl::Status& status) {
  kept.status = status;
  log_(fmt::format("{}: {}", ToString(kept.configured),
                   status.ok() ? "registered" : Message(status)));
}

std::vector<remote::QueryStatus::Registration> NodeAgent::ListRegistrations() const {
  std::vector<remote::QueryStatus::Registration> registrations;
  registrations.reserve(kept_.size());
  for (const Kept& kept : kept_) {
    const bool removed = kept.status.ok() && !kept.registration.alive();
    registrations.push_back({ToString(kept.configured),
                             removed ? "its adapter has been removed" : Message(kept.status)});
  }
  return registrations;
}

}  // namespace madrigal::daemon
