#include "madrigal/ca/sim/cm/node_cm.h"

#include "madrigal/ca/sim/cm/cm_end.h"

namespace madrigal::internal {

NodeCm::NodeCm(CaObject& ca, Home home)
    : CmService(ca, {.ca_guid = home.nodes.subnet().node(home.node).info.Get(NodeInfo::kNodeGuid),
                     .first_id = static_cast<CommunicationId>(home.dice.Below(UINT32_MAX))}),
      home_(std::move(home)) {}

void NodeCm::RemoveUser() {
  --user_count_;
  OnSettled();
}

void NodeCm::Abandon(CommunicationId id) {
  ends_.erase(id);
  WithEngine([id](CmEngine& engine) { engine.Abandon(id); });
}

const PortData* NodeCm::port(PortNumber number) const {
  const NodeState& node = home_.nodes.subnet().node(home_.node);
  return number >= 1 && number <= node.port_count() ? &node.ports[number] : nullptr;
}

PortNumber NodeCm::DefaultPort() const {
  for (PortNumber number = 1; port(number) != nullptr; ++number) {
    if (port(number)->state() == PortState::kActive) return number;
  }
  return 1;
}

PortNumber NodeCm::PortWith(const CmAddress& address) const {
  const std::optional<Gid> gid = GidWith(address);
  for (PortNumber number = 1; gid && port(number) != nullptr; ++number) {
    if (port(number)->gid() == *gid) return number;
  }
  return 0;
}

CmAddress NodeCm::AddressOf(PortNumber number, CmAddress::Family family) const {
  if (family == CmAddress::Family::kGid) return {family, port(number)->gid()};
  constexpr uint64_t kMappedIpv4 = 0xFFFF'0000'0000;
  const uint64_t address = home_.addresses.Of({home_.node, number}).value_or(0);
  return {family, {0, Guid{family == CmAddress::Family::kIpv6 ? kMappedIpv4 | address : address}}};
}

std::optional<Gid> NodeCm::GidWith(const CmAddress& address) const {
  if (address.family == CmAddress::Family::kGid) return address.host;
  const PortRef found = home_.addresses.Find(address.ipv4().value_or(0));
  return found ? std::optional(home_.nodes.subnet().port(found).gid()) : std::nullopt;
}

// A dump may not give it.
Mtu NodeCm::MtuOf(PortNumber number) const {
  const Mtu mtu = port(number)->info.Get(PortInfo::kMtuCap);
  return mtu >= Mtu::k256 && mtu <= Mtu::k4096 ? mtu : Mtu::k4096;
}

void NodeCm::OnNews(const CmNews& news) {
  if (news.kind == CmNews::Kind::kReqReceived || news.kind == CmNews::Kind::kSidrReqReceived)
    return OnRequest(news);
  if (const auto end = ends_.find(news.id); end != ends_.end()) end->second->OnNews(news);
}

// Linux, too, answers for a listener at another address as if its program had refused.
void NodeCm::OnRequest(const CmNews& news) {
  const IncomingRequest request = IncomingRequest::In(news);
  CmEnd* const listener =
      port_table_.FindListener(request.target, news.way.port, request.is_datagram);
  if (listener == nullptr || !listener->TakeRequest(request)) Abandon(news.id);
}

void NodeCm::OnSettled() {
  if (user_count_ == 0 && !has_work()) BeginDestroy();
}

void NodeCm::OnDestroying() {
  CmService::OnDestroying();
  home_.on_gone();
}

}  // namespace madrigal::internal
