#include "madrigal/ca/sim/data/burst_router.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/sim/data/burst_forms.h"

namespace madrigal::internal {
namespace {

using remote::Burst;
using remote::BurstHeader;
using remote::Opcode;
using remote::TransportService;

// What all the links together hold while a delay is set.
constexpr size_t kDelayedBytesMax = size_t{256} << 20;

Lid PathBitsOf(Lid lid, const PortData& port) {
  return Lid{static_cast<uint16_t>(Raw(lid) & ((1U << port.info.Get(PortInfo::kLmc)) - 1))};
}

// IBA 4.1.1: a port also answers to its GUID under the default prefix.
bool HasGid(const PortData& port, const Gid& gid) {
  return gid == port.gid() || gid == Gid{kDefaultSubnetPrefix, port.guid};
}

}  // namespace

BurstRouter& BurstRouter::Of(Nodes& nodes) {
  if (nodes.burst_router() == nullptr) nodes.burst_router() = std::make_unique<BurstRouter>(nodes);
  return static_cast<BurstRouter&>(*nodes.burst_router());
}

BurstRouter::BurstRouter(Nodes& nodes) : nodes_(nodes), dice_(nodes.seed() ^ 0xDA7A) {}

FabricQp* BurstRouter::Find(uint32_t number) {
  const auto entry = qps_.find(number);
  return entry != qps_.end() ? &entry->second : nullptr;
}

FabricQp& BurstRouter::Add(Inbox& inbox, NodeIndex node, TransportService service) {
  while (true) {
    const uint32_t number = nodes_.NextQpNumber();
    if (const auto [entry, is_new] = qps_.try_emplace(number, inbox, node, number, service); is_new)
      return entry->second;
  }
}

void BurstRouter::Unbind(FabricQp& qp) {
  qp.port = {};
  qp.Unlink();
  while (!qp.requesters.empty()) {
    const FabricQp& requester = qp.requesters.PopFront();
    requester.inbox.PutNotice(
        {.opcode = Opcode::kPeerGone, .source_qp = qp.number, .destination_qp = requester.number});
  }
}

void BurstRouter::Remove(FabricQp& qp) {
  Unbind(qp);
  for (const auto& [group, lid] : std::set(qp.groups)) SetAttached(qp, group, lid, false);
  qps_.erase(uint32_t{qp.number});
}

bool BurstRouter::SetAttached(FabricQp& qp, const Gid& group, Lid lid, bool attached) {
  const std::tuple key(qp.node, group, lid);
  if (attached) {
    qp.groups.emplace(group, lid);
    members_[key].insert(qp.number);
    return true;
  }
  if (qp.groups.erase({group, lid}) == 0) return false;
  members_[key].erase(qp.number);
  if (members_[key].empty()) members_.erase(key);
  return true;
}

void BurstRouter::Publish() {
  while (!unpublished_.empty()) unpublished_.PopFront().Publish();
}

void BurstRouter::Stamp(const FabricQp& source, BurstHeader& header) const {
  const PortData& port = subnet().port(source.port);
  header.service = source.service;
  header.source_lid =
      Lid{static_cast<uint16_t>(Raw(port.lid()) | Raw(PathBitsOf(header.source_lid, port)))};
  header.source_gid = header.Has(BurstHeader::kGlobal) ? port.gid() : Gid();
  header.p_key = source.p_key;
  header.sl &= 0xF;
}

bool BurstRouter::MayDifferByPacket() const {
  const SimFaults& faults = nodes_.network().faults();
  return nodes_.network().cables().has_flaky() || faults.loss_percent > 0 ||
         faults.duplicate_percent > 0 || faults.reorder_percent > 0;
}

bool BurstRouter::MustWait(const BurstHeader& header) {
  const FabricQp* const qp = Find(header.destination_qp);
  return qp != nullptr && qp->service != TransportService::kRc &&
         qp->inbox.IsWorthWaitingFor(nodes_.loop());
}

void BurstRouter::Transmit(const Inbox& sender, Burst burst) {
  BurstHeader& header = burst.header;
  FabricQp* const source = Find(header.source_qp);
  if (source == nullptr || &source->inbox != &sender || !source->port) return;
  Stamp(*source, header);
  if (!IsWellFormed(header)) return;
  if (IsRequest(header.opcode)) source->addressee = header.destination_qp;
  if (header.opcode == Opcode::kLost) return Report(header, Opcode::kLost);
  if (header.packet_count() == 1 || !MayDifferByPacket())
    return Report(header, Forward(source->port, burst));
  Outcome outcome;
  for (uint32_t packet = 0; packet < header.packet_count() && outcome != Opcode::kHeldUp;
       ++packet) {
    if (const Outcome own = Forward(source->port, burst.Part(packet, 1))) outcome = own;
  }
  Report(header, outcome);
}

// The requester is told, whether it was its request or a response that went astray.
void BurstRouter::Report(const BurstHeader& header, Outcome outcome) {
  if (!outcome || header.service != TransportService::kRc) return;
  BurstHeader notice{.opcode = *outcome,
                     .source_qp = header.source_qp,
                     .destination_qp = header.destination_qp,
                     .attempt = header.attempt};
  if (IsRequest(header.opcode)) std::swap(notice.source_qp, notice.destination_qp);
  const FabricQp* const requester = Find(notice.destination_qp);
  if (requester != nullptr && requester->addressee == notice.source_qp)
    requester->inbox.PutNotice(notice);
}

auto BurstRouter::Forward(PortRef from, const Burst& burst) -> Outcome {
  CableConditions& cables = nodes_.network().cables();
  const Cargo cargo = CargoOf(burst.header, dice_);
  if (!IsMulticast(cargo.destination_lid))
    return Finish(burst, CarryToLid(subnet(), cables, from, cargo));
  if (burst.header.service != TransportService::kUd)
    return Drop(from, burst.header, "only a datagram can go to a group");
  for (const ForwardingResult& forwarding : CarryToGroup(subnet(), cables, from, cargo))
    Finish(burst, forwarding);
  return std::nullopt;
}

auto BurstRouter::Drop(PortRef at, const BurstHeader& header, std::string_view reason) const
    -> Outcome {
  TRACE_ERROR(kCa, "drop_burst source_qp={} destination_qp={} psn={} node={} reason={}",
              header.source_qp, header.destination_qp, header.psn, subnet().Describe(at.node),
              reason);
  return Opcode::kLost;
}

auto BurstRouter::Finish(const Burst& burst, ForwardingResult forwarding) -> Outcome {
  const SimFaults& faults = nodes_.network().faults();
  if (forwarding.dropped_because.empty() && dice_.Chance(faults.loss_percent)) {
    forwarding.dropped_because = "simulated loss";
    subnet().port(forwarding.at).Counters().Add(PortRcvErrorDetails::kLocalPhysicalErrors, 1);
  }
  if (forwarding.fault != ForwardingResult::Fault::kNone)
    nodes_.OnFault(forwarding.fault, forwarding.faulted_at, DatagramOf(burst));
  if (!forwarding.dropped_because.empty()) {
    const Outcome lost = Drop(forwarding.at, burst.header, forwarding.dropped_because);
    return forwarding.is_held_up ? Opcode::kHeldUp : lost;
  }
  const Outcome outcome = Launch(burst, forwarding);
  if (dice_.Chance(faults.duplicate_percent)) Launch(burst, forwarding);
  return outcome;
}

auto BurstRouter::Launch(const Burst& burst, const ForwardingResult& forwarding) -> Outcome {
  const SimFaults& faults = nodes_.network().faults();
  Duration delay = forwarding.hops * faults.delay_per_hop;
  if (dice_.Chance(faults.reorder_percent))
    delay += Duration(dice_.Below(static_cast<uint64_t>(faults.reorder_delay_max.count() + 1)));
  if (delay == Duration::zero()) return Arrive(forwarding.at, burst);
  if (delayed_bytes_ >= kDelayedBytesMax) return Opcode::kHeldUp;
  const auto entry = delayed_.emplace(delayed_.end());
  Delayed& delayed = entry->emplace(burst, [this, entry, at = forwarding.at] {
    decltype(delayed_) landing;
    landing.splice(landing.end(), delayed_, entry);
    const StoredBurst& stored = (*entry)->stored;
    delayed_bytes_ -= stored.cost();
    Report(stored.header, Arrive(at, stored.view()));
    Publish();
  });
  delayed_bytes_ += delayed.stored.cost();
  nodes_.loop().Schedule(delayed.arrive, delay);
  return std::nullopt;
}

auto BurstRouter::Arrive(PortRef at, const Burst& burst) -> Outcome {
  const BurstHeader& header = burst.header;
  if (nodes_.agent_faults().IsSilent(at.node)) return Drop(at, header, "the node is silent");
  const bool is_for_group = IsMulticast(header.destination_lid);
  // QP1 and the access layer's datagram QPs take MADs. Nothing may pass for an SMP.
  if (IsMad(header) && header.destination_qp != kSmiQp &&
      (is_for_group || Find(header.destination_qp) == nullptr)) {
    nodes_.network().HandOver(at, DatagramOf(burst));
    if (!is_for_group) return std::nullopt;
  }
  if (!is_for_group) return ArriveAtQp(at, burst);
  ArriveAtGroup(at, burst);
  return std::nullopt;
}

auto BurstRouter::ArriveAtQp(PortRef port, const Burst& burst) -> Outcome {
  const BurstHeader& header = burst.header;
  FabricQp* const qp = Find(header.destination_qp);
  if (qp == nullptr || qp->port != port || qp->service != header.service)
    return Drop(port, header, "the port has no such QP");
  if (header.Has(BurstHeader::kGlobal) && !HasGid(subnet().port(port), header.destination_gid))
    return Drop(port, header, "the port has no such GID");
  if (!PKeysMatch(qp->p_key, header.p_key)) {
    nodes_.port_errors().NoteBadPKey(port, DatagramOf(burst), /*inbound=*/true);
    return Drop(port, header, "its P_Key does not match the QP's");
  }
  if (header.service == TransportService::kRc && IsRequest(header.opcode)) {
    // A delayed request may be of a QP that has gone, or has another peer by now.
    FabricQp* const requester = Find(header.source_qp);
    if (requester != nullptr && requester->addressee == qp->number)
      qp->requesters.PushBack(*requester);
  }
  return Deliver(*qp, burst);
}

void BurstRouter::ArriveAtGroup(PortRef port, const Burst& burst) {
  const BurstHeader& header = burst.header;
  const auto group = members_.find({port.node, header.destination_gid, header.destination_lid});
  if (group == members_.end() || !header.Has(BurstHeader::kGlobal) ||
      header.destination_qp != remote::kMulticastQp) {
    return;
  }
  for (const uint32_t number : group->second) {
    FabricQp& qp = qps_.at(number);
    if (qp.port == port && PKeysMatch(qp.p_key, header.p_key)) Deliver(qp, burst);
  }
}

auto BurstRouter::Deliver(FabricQp& qp, Burst burst) -> Outcome {
  BurstHeader& header = burst.header;
  header.destination_qp = qp.number;
  header.destination_lid = PathBitsOf(header.destination_lid, subnet().port(qp.port));
  if (qp.inbox.Put(burst)) return std::nullopt;
  if (header.service != TransportService::kRc)
    subnet().port(qp.port).Counters().Add(PortRcvErrorDetails::kBufferOverrunErrors,
                                          header.packet_count());
  Drop(qp.port, header, "the adapter's queue is full");
  return Opcode::kHeldUp;
}

void BurstRouter::Take(PortRef port, const Datagram& datagram) {
  if (IsMulticast(datagram.destination_lid)) {
    ArriveAtGroup(port, BurstOf(datagram));
  } else if (Find(datagram.destination_qp) != nullptr) {
    ArriveAtQp(port, BurstOf(datagram));
  }
  Publish();
}

}  // namespace madrigal::internal
