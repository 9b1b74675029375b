#include "madrigal/ca/sim/node/nodes.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/sim/node/pma.h"
#include "madrigal/mad/wire/internal/p_key_index.h"
#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/smi/agent/sma.h"
#include "madrigal/smi/directed/hop_rules.h"

namespace madrigal::internal {

Nodes::Nodes(std::shared_ptr<EventLoop> loop, SubnetMapBuilder topology, uint64_t seed)
    : loop_(std::move(loop)),
      subnet_(std::move(topology)),
      network_(*loop_, subnet_, *this, seed) {}

void Nodes::Attach(NodeIndex node, Endpoint& endpoint) {
  endpoint.client = ++last_client_;
  hosts_[node].endpoints.PushBack(endpoint);
}

bool Nodes::IsRegistered(PortRef port, uint32_t qp, const MethodRegistration& registration) {
  for (const Endpoint& endpoint : hosts_[port.node].endpoints) {
    if (endpoint.port != port.port || endpoint.qp != qp) continue;
    if (std::ranges::any_of(endpoint.registrations,
                            std::bind_front(&MethodRegistration::Overlaps, &registration)))
      return true;
  }
  return false;
}

void Nodes::Notify(PortRef port, DeviceEvent event) {
  const auto host = hosts_.find(port.node);
  if (host == hosts_.end()) return;
  for (const DeviceWatcher& watcher : host->second.watchers) {
    watcher.listener.OnDeviceEvent(event, subnet_.EndPortOf(port).port);
  }
}

void Nodes::OnArrival(PortRef at, Datagram& datagram) {
  TRACE_CALL(kCa);
  if (silent_.contains(at.node)) {
    TRACE_STORED(kDropAtNode, datagram.mad.Get(Header::kTid), subnet_.Describe(at.node),
                 "the node is silent");
    return;
  }
  if (datagram.is_smp() && IsForSma(datagram.mad.bytes)) return RunSma(at, datagram);
  const PortRef port = subnet_.EndPortOf(at);
  if (!datagram.is_smp()) {
    const std::optional<uint16_t> own = PKeyToReceive(port, datagram.p_key);
    if (!own) {
      TRACE_STORED(kDropForPKey, datagram.mad.Get(Header::kTid), subnet_.Describe(at.node),
                   datagram.p_key);
      return;
    }
    datagram.p_key = *own;
  }
  if (datagram.destination_qp > kGsiQp) return DeliverToDatagramQps(port, datagram);
  if (!datagram.is_smp() && datagram.q_key != kGsiQKey) return;
  if (!datagram.is_smp() && IsForPma(datagram.mad.bytes)) return RunPma(at, datagram);
  if (Endpoint* endpoint = FindEndpoint(port, datagram)) return endpoint->Deliver(datagram);
  if (MakeUnclaimedResponse(datagram.mad.bytes)) SendBack(port, datagram);
}

void Nodes::RunSma(PortRef at, Datagram& datagram) {
  if (network_.QueueAtAgent(at, datagram)) return;
  const SmaEffects effects =
      HandleSmp(subnet_.node(at.node), at.port, loop_->now(), datagram.mad.bytes);
  if (effects.respond) SendBack(subnet_.EndPortOf(at), datagram);
  if (effects.m_key_violation) traps_.RaiseBadMKey(subnet_.EndPortOf(at), datagram);
  if (effects.trap_repressed) traps_.Repress(subnet_.EndPortOf(at), datagram.mad.Get(Header::kTid));
  if (effects.retrain) Retrain({at.node, *effects.retrain}, effects.retrain_from);
  if (effects.changed) Notify(at, DeviceEvent::kPortChanged);
  if (effects.client_reregister) Notify(at, DeviceEvent::kClientReregister);
}

void Nodes::RunPma(PortRef at, Datagram& datagram) {
  if (network_.QueueAtAgent(at, datagram)) return;
  NodeState& node = subnet_.node(at.node);
  const auto counters = [&](PortNumber port) -> PortCounterSet& {
    return node.ports[port].Counters();
  };
  HandlePerfMad({node.EndPortNumber(1), node.port_count(), at.port, counters}, datagram.mad.bytes);
  SendBack(subnet_.EndPortOf(at), datagram);
}

void Nodes::DeliverToDatagramQps(PortRef port, const Datagram& datagram) {
  const auto host = hosts_.find(port.node);
  if (host == hosts_.end()) return;
  for (Endpoint& endpoint : host->second.endpoints) {
    const bool addressed =
        IsMulticast(datagram.destination_lid)
            ? endpoint.groups.contains({datagram.destination_gid, datagram.destination_lid})
            : endpoint.qp == datagram.destination_qp;
    const bool keys_fit =
        endpoint.q_key == datagram.q_key && InSamePartition(endpoint.p_key, datagram.p_key);
    if (endpoint.port == port.port && addressed && keys_fit) endpoint.Deliver(datagram);
  }
}

void Nodes::NotifyAllOfChange() {
  for (const auto& [node, host] : hosts_) Notify({node, 1}, DeviceEvent::kPortChanged);
}

void Nodes::SetCablePlugged(PortRef port, bool plugged) {
  for (const PortRef end : {port, subnet_.PeerOf(port)}) {
    if (plugged) unplugged_.erase(end);
    if (!plugged) unplugged_.insert(end);
  }
  if (plugged) {
    TrainLink(port);
  } else {
    TakeLinkDown(port);
  }
}

void Nodes::SetRemoved(NodeIndex node, bool removed) {
  if (removed ? !removed_.insert(node).second : removed_.erase(node) == 0) return;
  if (removed) Notify({node, 1}, DeviceEvent::kRemoved);
  for (PortNumber port = 1; port <= subnet_.node(node).port_count(); ++port) {
    if (removed) {
      TakeLinkDown({node, port});
    } else {
      TrainLink({node, port});
    }
  }
}

void Nodes::SetSilent(NodeIndex node, bool silent) {
  if (silent) silent_.insert(node);
  if (!silent) silent_.erase(node);
}

void Nodes::Retrain(PortRef port, PhysicalState from) {
  TakeLinkDown(port, from);
  TrainLink(port);
}

bool Nodes::HasManager(PortRef port) const {
  return (subnet_.port(port).info.Get(PortInfo::kCapabilityMask) & PortInfo::kIsSm) != 0;
}

void Nodes::SetHasManager(PortRef port, bool has_manager) {
  PortInfo& info = subnet_.port(port).info;
  const uint32_t others = info.Get(PortInfo::kCapabilityMask) & ~PortInfo::kIsSm;
  info.Set(PortInfo::kCapabilityMask, has_manager ? others | PortInfo::kIsSm : others);
  traps_.RaiseCapabilityChange(port);
}

void Nodes::TakeLinkDown(PortRef port, PhysicalState state) {
  const bool was_up = subnet_.port(port).link_up();
  subnet_.TakeLinkDown(port, state);
  if (was_up) AnnounceLinkChange(port, DeviceEvent::kPortDown);
}

void Nodes::TrainLink(PortRef port) {
  const bool possible =
      !unplugged_.contains(port) && !IsRemoved(port.node) && !IsRemoved(subnet_.PeerOf(port).node);
  if (possible && subnet_.Train(port)) AnnounceLinkChange(port, DeviceEvent::kPortChanged);
}

// A switch tells the manager, and an adapter tells its host.
void Nodes::AnnounceLinkChange(PortRef port, DeviceEvent event) {
  for (const PortRef end : {port, subnet_.PeerOf(port)}) {
    if (subnet_.node(end.node).is_switch()) {
      traps_.RaiseLinkChange(end.node);
    } else {
      Notify(end, event);
    }
  }
}

std::optional<uint16_t> Nodes::PKeyToReceive(PortRef port, uint16_t p_key) const {
  const NodeState& node = subnet_.node(port.node);
  if (node.changed_blocks.empty())
    return PKeysMatch(kDefaultPKey, p_key) ? std::optional(kDefaultPKey) : std::nullopt;
  for (const uint16_t own : node.PKeysOf(port.port)) {
    if (PKeysMatch(own, p_key)) return own;
  }
  return std::nullopt;
}

absl::StatusOr<uint16_t> Nodes::PKeyToSend(PortRef port, uint16_t p_key) const {
  const NodeState& node = subnet_.node(port.node);
  if (node.changed_blocks.empty() && InSamePartition(p_key, kDefaultPKey)) return kDefaultPKey;
  const std::vector<uint16_t> table = node.PKeysOf(port.port);
  ASSIGN_OR_RETURN(const uint16_t index,
                   IndexOfPKey([&](bool /*reread*/) { return std::span(table); }, p_key));
  return table[index];
}

Endpoint* Nodes::FindEndpoint(PortRef port, const Datagram& datagram) {
  const auto host = hosts_.find(port.node);
  if (host == hosts_.end()) return nullptr;
  const ByteView mad = datagram.mad.bytes;
  const auto takes = [&](const MethodRegistration& registration) {
    return Takes(registration, mad);
  };
  for (Endpoint& endpoint : host->second.endpoints) {
    if (endpoint.port != port.port || endpoint.qp != datagram.destination_qp) continue;
    if (IsResponse(mad) ? endpoint.client == Read(mad, Header::kTid) >> 32
                        : std::ranges::any_of(endpoint.registrations, takes)) {
      return &endpoint;
    }
  }
  return nullptr;
}

// The datagram's MAD has already become the response.
void Nodes::SendBack(PortRef port, Datagram& datagram) {
  std::swap(datagram.source_lid, datagram.destination_lid);
  std::swap(datagram.source_qp, datagram.destination_qp);
  if (datagram.global) datagram.global->gid = subnet_.port(port).gid();
  const ByteSpan mad = datagram.mad.bytes;
  if (datagram.is_smp() && IsDirected(mad) && !StartsByLid(mad)) {
    const Hop hop = ApplySendRule(mad, {subnet_.node(port.node).is_switch(), port.port});
    if (hop.action == Hop::Action::kDiscard) return;
    datagram.destination_lid = hop.action == Hop::Action::kByLid ? hop.lid : kPermissiveLid;
  }
  network_.Transmit(port, datagram);
}

}  // namespace madrigal::internal
