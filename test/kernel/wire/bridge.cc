#include "madrigal/test/kernel/wire/bridge.h"

#include <infiniband/verbs.h>

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;

wire_frame FrameOf(const PortAttributes& port) {
  const auto p_key_count = static_cast<uint16_t>(std::min<size_t>(port.p_keys.size(), WIRE_P_KEYS));
  wire_frame frame{.kind = WIRE_PORT,
                   .port = port.number,
                   .attributes = {.prefix = htobe64(port.subnet_prefix),
                                  .guid = htobe64(Raw(port.guid)),
                                  .caps = port.capability_mask,
                                  .lid = Raw(port.lid),
                                  .sm_lid = Raw(port.sm_lid),
                                  .p_key_count = p_key_count,
                                  .state = Raw(port.state),
                                  .physical_state = Raw(port.physical_state),
                                  .lmc = port.lmc,
                                  .sm_sl = port.sm_sl,
                                  .subnet_timeout = port.subnet_timeout}};
  std::copy_n(port.p_keys.begin(), p_key_count, frame.attributes.p_keys);
  return frame;
}

wire_frame FrameOf(PortNumber port, ibv_event_type event) {
  return {.kind = WIRE_EVENT, .port = port, .value = event};
}

// The kernel caches GIDs, P_Keys and the LMC, and reads them again only after an event.
std::vector<ibv_event_type> EventsBetween(const PortAttributes& old, const PortAttributes& now) {
  std::vector<ibv_event_type> events;
  if (now.lid != old.lid || now.lmc != old.lmc) events.push_back(IBV_EVENT_LID_CHANGE);
  if (now.sm_lid != old.sm_lid || now.sm_sl != old.sm_sl) events.push_back(IBV_EVENT_SM_CHANGE);
  if (now.subnet_prefix != old.subnet_prefix) events.push_back(IBV_EVENT_GID_CHANGE);
  if (now.p_keys != old.p_keys) events.push_back(IBV_EVENT_PKEY_CHANGE);
  const bool is_active = now.state == PortState::kActive;
  if (is_active != (old.state == PortState::kActive))
    events.push_back(is_active ? IBV_EVENT_PORT_ACTIVE : IBV_EVENT_PORT_ERR);
  return events;
}

}  // namespace

Bridge::BridgedPort::BridgedPort(Nodes& nodes, PortRef port, const ModuleFile& module,
                                 DeviceKind kind)
    : cable(nodes, port, module) {
  if (kind.has_qp1) cable.Connect(kGsiQp);
  if (!kind.has_qp0) return;
  cable.Connect(kSmiQp);
  agent.emplace(nodes, port, module);
}

Bridge::Bridge(EmbeddedFabric& fabric, NodeIndex node, const ModuleFile& module,
               const std::string& name, DeviceKind kind)
    : loop_(fabric.event_loop()),
      module_(module),
      kind_(kind),
      provider_(fabric.OpenProvider(node)),
      device_(Must(provider_->OpenDevice(Must(provider_->ListDevices()).at(0), *this))) {
  const CaAttributes adapter = Must(device_->Query());
  for (const PortAttributes& port : adapter.ports) {
    ports_.try_emplace(port.number, fabric.nodes(), PortRef{node, port.number}, module, kind);
    Refresh(port.number);
  }
  Register(name, adapter);
  EXPECT_OK(loop_.Watch(module.descriptor(), read_));
}

Bridge::~Bridge() { loop_.Unwatch(module_.descriptor()); }

void Bridge::OnDeviceEvent(DeviceEvent event, PortNumber number) {
  // A Set that comes in by one port may change another.
  for (const auto& [each, port] : ports_) Refresh(each);
  if (event == DeviceEvent::kClientReregister)
    module_.Write(FrameOf(number, IBV_EVENT_CLIENT_REREGISTER));
}

void Bridge::Register(const std::string& name, const CaAttributes& adapter) const {
  wire_frame frame{.kind = WIRE_DEVICE,
                   .device = {.guid = htobe64(Raw(adapter.node_guid)),
                              .system_guid = htobe64(Raw(adapter.system_image_guid)),
                              .port_count = adapter.ports.back().number,
                              .has_qp0 = kind_.has_qp0,
                              .has_verbs = kind_.has_verbs,
                              .needs_grh = kind_.needs_grh}};
  name.copy(frame.device.name, sizeof(frame.device.name) - 1);
  module_.Write(frame);
}

void Bridge::Refresh(PortNumber number) {
  PortAttributes now = *Must(device_->Query()).FindPort(number);
  // The kernel knows for itself whether it has a manager.
  now.capability_mask &= ~PortInfo::kIsSm;
  if (!kind_.has_qp0) now.capability_mask |= PortInfo::kIsSmDisabled;
  const PortAttributes old = std::exchange(ports_.at(number).told, now);
  module_.Write(FrameOf(now));
  for (const ibv_event_type event : EventsBetween(old, now)) module_.Write(FrameOf(number, event));
}

void Bridge::Obey(const wire_frame& frame) {
  const auto number = static_cast<PortNumber>(frame.port);
  BridgedPort& port = ports_.at(number);
  if (frame.kind == WIRE_LOCAL) port.agent.value().Ask(frame);
  if (frame.kind == WIRE_CAPS) SetIsSm(number, (frame.value & PortInfo::kIsSm) != 0);
  if (frame.kind != WIRE_PACKET) return;
  if (const std::optional<Datagram> datagram = port.cable.Transmit(frame.packet))
    sent_.push_back(*datagram);
}

void Bridge::SetIsSm(PortNumber number, bool is_sm) {
  std::unique_ptr<ManagerRole>& role = ports_.at(number).manager_role;
  if (is_sm == (role != nullptr)) return;
  role = is_sm ? Must(device_->TakeManagerRole(number)) : nullptr;
}

}  // namespace madrigal::testing_support
