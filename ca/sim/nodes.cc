#include "madrigal/ca/sim/nodes.h"

#include "madrigal/al/trace/point.h"
#include "madrigal/mad/wire/rules.h"
#include "madrigal/smi/agent/agent.h"
#include "madrigal/smi/directed/hop_rules.h"

namespace madrigal::internal {

Nodes::Nodes(std::shared_ptr<EventLoop> loop, Topology topology, uint64_t seed)
    : loop_(std::move(loop)),
      subnet_(std::move(topology)),
      network_(*loop_, subnet_, *this, seed) {}

void Nodes::Attach(NodeIndex node, Endpoint& endpoint) {
  endpoint.client = ++last_client_;
  hosts_[node].endpoints.PushBack(endpoint);
}

bool Nodes::IsClaimed(PortRef port, uint32_t qp, const Claim& claim) {
  for (const Endpoint& endpoint : hosts_[port.node].endpoints) {
    if (endpoint.port != port.port || endpoint.qp != qp) continue;
    if (std::ranges::any_of(endpoint.claims, std::bind_front(&Claim::Overlaps, &claim)))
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
  if (datagram.is_smp() && IsForAgent(datagram.mad.bytes)) return RunAgent(at, datagram);
  const PortRef port = subnet_.EndPortOf(at);
  if (!datagram.is_smp() && !IsInPartition(port, datagram.p_key)) {
    TRACE_ERROR(kCa, "drop tid={:#x} node={} reason=P_Key {:#x} is not one of the port's",
                datagram.mad.Get(Header::kTid), subnet_.Describe(at.node), datagram.p_key);
    return;
  }
  if (Endpoint* endpoint = FindEndpoint(port, datagram)) return endpoint->Deliver(datagram);
  if (datagram.destination_qp <= kGsiQp && MakeUnclaimedResponse(datagram.mad.bytes))
    SendBack(port, datagram);
}

void Nodes::RunAgent(PortRef at, Datagram& datagram) {
  const AgentEffects effects =
      HandleSmp(subnet_.node(at.node), at.port, loop_->now(), datagram.mad.bytes);
  if (effects.respond) SendBack(subnet_.EndPortOf(at), datagram);
  if (effects.retrain) Retrain({at.node, *effects.retrain}, effects.retrain_from);
  if (effects.changed) Notify(at, DeviceEvent::kPortChanged);
  if (effects.client_reregister) Notify(at, DeviceEvent::kClientReregister);
}

void Nodes::Retrain(PortRef port, PhysicalState from) {
  subnet_.TakeLinkDown(port, from);
  subnet_.Train(port);
  if (const PortRef peer = subnet_.PeerOf(port)) Notify(peer, DeviceEvent::kPortChanged);
}

// IBA 10.9.3. Two limited members cannot talk to each other.
bool Nodes::IsInPartition(PortRef port, uint16_t p_key) const {
  constexpr uint16_t kFullMember = 0x8000;
  const NodeState& node = subnet_.node(port.node);
  if (node.changed_blocks.empty()) return (p_key | kFullMember) == kDefaultPKey;
  return std::ranges::any_of(node.PKeysOf(port.port), [&](uint16_t own) {
    return (own | kFullMember) == (p_key | kFullMember) && ((own | p_key) & kFullMember) != 0;
  });
}

Endpoint* Nodes::FindEndpoint(PortRef port, const Datagram& datagram) {
  const auto host = hosts_.find(port.node);
  if (host == hosts_.end()) return nullptr;
  const ByteView mad = datagram.mad.bytes;
  const auto takes = [&](const Claim& claim) { return Takes(claim, mad); };
  for (Endpoint& endpoint : host->second.endpoints) {
    if (endpoint.port != port.port || endpoint.qp != datagram.destination_qp) continue;
    if (IsResponse(mad) ? endpoint.client == Read(mad, Header::kTid) >> 32
                        : std::ranges::any_of(endpoint.claims, takes)) {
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
