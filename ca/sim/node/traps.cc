#include "madrigal/ca/sim/node/traps.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

constexpr Duration kRepeatInterval = std::chrono::seconds(1);
constexpr size_t kWaitingMax = 8;

}  // namespace

void Traps::RaiseLinkChange(NodeIndex a_switch) {
  const PortRef port{a_switch, 0};
  Raise(port, Trap::kLinkStateChanged, Notice::kUrgent,
        Notice().Set(Notice::kSwitchLid, subnet_.port(port).lid()));
}

void Traps::RaiseCapabilityChange(PortRef end_port) {
  const PortData& port = subnet_.port(end_port);
  Raise(end_port, Trap::kCapabilitiesChanged, Notice::kInformational,
        Notice()
            .Set(Notice::kPortLid, port.lid())
            .Set(Notice::kNewCapabilityMask, port.info.Get(PortInfo::kCapabilityMask)));
}

void Traps::RaiseBadMKey(PortRef end_port, const Datagram& smp) {
  Raise(end_port, Trap::kBadMKey, Notice::kSecurity,
        Notice()
            .Set(Notice::kViolatorLid, smp.source_lid)
            .Set(Notice::kViolatingMethod, smp.mad.Get(Header::kMethod))
            .Set(Notice::kViolatingAttribute, smp.mad.Get(Header::kAttribute))
            .Set(Notice::kViolatingModifier, smp.mad.Get(Header::kModifier)));
}

void Traps::Raise(PortRef end_port, Trap trap, uint8_t type, Notice details) {
  const PortData& port = subnet_.port(end_port);
  if (!IsUnicast(port.info.Get(PortInfo::kSmLid))) return;
  auto& notices = pending_.try_emplace(end_port, *this, end_port).first->second.notices;
  details.Set(Notice::kGeneric, true)
      .Set(Notice::kType, type)
      .Set(Notice::kProducer, Raw(subnet_.node(end_port.node).info.Get(NodeInfo::kNodeType)))
      .Set(Notice::kTrap, trap)
      .Set(Notice::kIssuerLid, port.lid());
  if (notices.size() < kWaitingMax) notices.emplace_back(++last_tid_, details);
  if (notices.size() == 1) SendOldest(end_port);
}

void Traps::Repress(PortRef end_port, uint64_t tid) {
  const auto entry = pending_.find(end_port);
  if (entry == pending_.end() || entry->second.notices.front().first != tid) return;
  entry->second.notices.pop_front();
  if (!entry->second.notices.empty()) return SendOldest(end_port);
  pending_.erase(entry);
}

void Traps::SendOldest(PortRef end_port) {
  Pending& pending = pending_.at(end_port);
  const auto& [tid, notice] = pending.notices.front();
  const PortData& port = subnet_.port(end_port);
  TRACE_STORED(kTrapSent, notice.Get(Notice::kTrap), port.lid(), tid);
  Datagram trap{.source_lid = port.lid(), .destination_lid = port.info.Get(PortInfo::kSmLid)};
  trap.mad.Set(Header::kBaseVersion, kBaseVersion)
      .Set(Header::kClass, ManagementClass::kSubnetLidRouted)
      .Set(Header::kClassVersion, 1)
      .Set(Header::kMethod, Method::kTrap)
      .Set(Header::kTid, tid)
      .Set(Header::kAttribute, Notice::kId);
  std::copy_n(notice.bytes.begin(), kSmpDataSize, SmpData(ByteSpan(trap.mad.bytes)).begin());
  network_.Transmit(end_port, trap);
  loop_.Schedule(pending.repeat, kRepeatInterval);
}

}  // namespace madrigal::internal
