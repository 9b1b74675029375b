#include "madrigal/ca/sim/node/traps.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

constexpr Duration kRepeatInterval = std::chrono::seconds(1);
constexpr size_t kWaitingMax = 8;

// IBA 14.2.5.1. The details of traps 257 and 259.
struct KeyViolation {
  template <typename T>
  using F = Field<Notice, T>;

  static constexpr F<uint16_t> kValidFields{"valid", "DataValid", 80, 16};  // 259.
  static constexpr F<Lid> kSourceLid{"source_lid", "LIDADDR1", 96, 16};
  static constexpr F<Lid> kDestinationLid{"destination_lid", "LIDADDR2", 112, 16};
  // Trap 257 has 16 more bits before these.
  static constexpr F<uint16_t> kPKey{"p_key", "PKEY", 128, 16};
  static constexpr F<uint8_t> kSl{"sl", "SL", 144, 4};
  static constexpr F<uint32_t> kSourceQp{"source_qp", "QP1", 152, 24};
  static constexpr F<uint32_t> kDestinationQp{"destination_qp", "QP2", 184, 24};
  static constexpr F<Lid> kSwitchLid{"switch_lid", "SWLIDADDR", 464, 16};  // 259, like the next.
  static constexpr F<PortNumber> kSwitchPort{"port", "PORTNO", 480, 8};
};

Notice DetailsOfViolation(const Datagram& datagram, uint16_t gap_bits) {
  Notice notice;
  const auto put = [&](const FieldInfo& field, uint64_t value) {
    WriteBits(notice.bytes, field.bit + size_t{gap_bits}, field.width, value);
  };
  put(KeyViolation::kPKey, datagram.p_key);
  put(KeyViolation::kSl, datagram.sl);
  put(KeyViolation::kSourceQp, datagram.source_qp);
  put(KeyViolation::kDestinationQp, datagram.destination_qp);
  return notice.Set(KeyViolation::kSourceLid, datagram.source_lid)
      .Set(KeyViolation::kDestinationLid, datagram.destination_lid);
}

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

void Traps::RaiseThreshold(Trap trap, PortRef port) {
  if (!TakeTurn(port, trap)) return;
  const PortRef end_port = subnet_.EndPortOf(port);
  Raise(end_port, trap, Notice::kUrgent,
        Notice()
            .Set(Notice::kPortLid, subnet_.port(end_port).lid())
            .Set(Notice::kPortNumber, port.port));
}

void Traps::RaiseBadPKey(PortRef port, const Datagram& datagram) {
  // The LIDs, the key, the SL and the QPs, but not the GIDs.
  constexpr uint16_t kValidFields = 0xFC00;
  const PortRef end_port = subnet_.EndPortOf(port);
  const Trap trap = port == end_port ? Trap::kBadPKey : Trap::kBadPKeyAtSwitch;
  if (!TakeTurn(port, trap)) return;
  Notice details = DetailsOfViolation(datagram, port == end_port ? 16 : 0);
  if (port != end_port) {
    details.Set(KeyViolation::kValidFields, kValidFields)
        .Set(KeyViolation::kSwitchLid, subnet_.port(end_port).lid())
        .Set(KeyViolation::kSwitchPort, port.port);
  }
  Raise(end_port, trap, Notice::kSecurity, details);
}

bool Traps::TakeTurn(PortRef port, Trap trap) {
  Instant& next = next_turns_[{port, trap}];
  if (loop_.now() < next) return false;
  next = loop_.now() + kRepeatInterval;
  return true;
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
