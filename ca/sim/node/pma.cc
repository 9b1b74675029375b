#include "madrigal/ca/sim/node/pma.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

using Can = PerfCapabilities;
using Wide = PortCountersExtended;

constexpr uint16_t kAnyExtendedWidth = Can::kExtendedWidth | Can::kExtendedWidthWithoutCastCounters;

// PortOpRcvCounters to PortVLXmitWaitCounters, which break a total down by opcode or by VL.
constexpr AttributeId kFirstBreakdown{0x0017};
constexpr AttributeId kLastBreakdown{0x001C};

// All traffic counts as VL 0 and as the selected opcode. Flow control is not modelled, so its two
// attributes have no row here and stay at zero.
struct Breakdown {
  AttributeId attribute;
  uint16_t select_bit;
  FieldInfo field;
  const CounterField& total;
};

constexpr Breakdown kBreakdowns[] = {
    {AttributeId{0x17}, 1, {"", "PortOpRcvPkts", 32, 32}, Wide::kReceivePackets},
    {AttributeId{0x17}, 2, {"", "PortOpRcvData", 64, 32}, Wide::kReceiveData},
    {AttributeId{0x19}, 1, {"", "PortVLOpPackets0", 32, 16}, Wide::kReceivePackets},
    {AttributeId{0x1A}, 1, {"", "PortVLOpData0", 32, 32}, Wide::kReceiveData},
    {AttributeId{0x1C}, 1, {"", "PortVLXmitWait0", 32, 16}, Wide::kTransmitWait},
};
static_assert(std::size(kBreakdowns) == PortCounterSet().breakdown_bases.size());

ClassPortInfo UsualCapabilities(const NodeState& node) {
  constexpr uint16_t kEveryNode = Can::kExtendedWidth | Can::kTransmitWait | Can::kQp1Dropped;
  return ClassPortInfo()
      .Set(ClassPortInfo::kBaseVersion, kBaseVersion)
      .Set(ClassPortInfo::kClassVersion, 1)
      .Set(ClassPortInfo::kCapabilityMask,
           node.is_switch() ? kEveryNode | Can::kAllPortSelect : kEveryNode)
      .Set(ClassPortInfo::kCapabilityMask2, Can::kExtendedErrorCounters)
      .Set(ClassPortInfo::kResponseTime, 18);
}

ClassPortInfo Capabilities(const PerfNode& node) {
  ClassPortInfo info =
      node.state.performance_agent ? *node.state.performance_agent : UsualCapabilities(node.state);
  const auto take_away = [&](uint16_t bits) {
    info.Set(ClassPortInfo::kCapabilityMask, info.Get(ClassPortInfo::kCapabilityMask) & ~bits);
  };
  if (node.quirks.Has(AgentQuirk::kLacksAllPortSelect)) take_away(Can::kAllPortSelect);
  if (node.quirks.Has(AgentQuirk::kLacksExtendedCounters)) {
    take_away(kAnyExtendedWidth);
    info.Set(ClassPortInfo::kCapabilityMask2, 0);
  }
  return info;
}

bool HasCapability(const PerfNode& node, uint16_t bits) {
  return (Capabilities(node).Get(ClassPortInfo::kCapabilityMask) & bits) != 0;
}

// Every attribute of counters begins as PortCounters does. `visit` gets each selected port's
// counters and the request, and adds to the response.
template <typename Visit>
MadStatus ServePorts(const PerfNode& node, ByteSpan data, Visit visit) {
  const auto request = Wide::FromBytes(data);
  const PortNumber selected = request.Get(Wide::kPort);
  const PortNumber first = node.state.EndPortNumber(1);
  const PortNumber last = node.state.port_count();
  const bool all = selected == kAllPorts && HasCapability(node, Can::kAllPortSelect);
  const PortNumber one = selected < first ? node.arrival_port : selected;
  if (!all && one > last) return MadStatus::kBadValue;
  std::ranges::fill(data, 0);
  Write(data, Wide::kPort, selected);
  Write(data, Wide::kCounterSelect, request.Get(Wide::kCounterSelect));
  for (PortNumber port = all ? first : one; port <= (all ? last : one); ++port)
    visit(node.state.ports[port].Counters(), ByteView(request.bytes));
  return MadStatus::kOk;
}

template <typename Counters>
MadStatus ServeCounters(const PerfNode& node, bool is_set, ByteSpan data) {
  return ServePorts(node, data, [&](PortCounterSet& counters, ByteView request) {
    if (is_set) counters.Clear(Counters::FromBytes(request));
    auto sum = Counters::FromBytes(data);
    counters.AddTo(sum);
    std::ranges::copy(sum.bytes, data.begin());
  });
}

MadStatus ServeExtendedCounters(const PerfNode& node, bool is_set, ByteSpan data) {
  if (!HasCapability(node, kAnyExtendedWidth)) return MadStatus::kBadAttribute;
  const MadStatus status = ServeCounters<Wide>(node, is_set, data);
  if (node.quirks.Has(AgentQuirk::kCountsLikeConnectX7)) Write(data, Wide::kSymbolErrors, 0);
  return status;
}

template <typename Details>
MadStatus ServeDetails(const PerfNode& node, bool is_set, ByteSpan data,
                       Details PortCounterSet::* member) {
  return ServePorts(node, data, [&](PortCounterSet& counters, ByteView request) {
    uint32_t select = is_set ? Read(request, Details::kCounterSelect) : 0;
    for (const FieldInfo& field : std::span(Details::kFields).subspan(3)) {
      if ((select & 1) != 0) WriteBits((counters.*member).bytes, field.bit, field.width, 0);
      select >>= 1;
    }
    AddCounters(Details::kFields, (counters.*member).bytes, data);
  });
}

MadStatus ServeBreakdown(const PerfNode& node, bool is_set, AttributeId attribute, ByteSpan data) {
  return ServePorts(node, data, [&](PortCounterSet& counters, ByteView request) {
    for (size_t index = 0; index < std::size(kBreakdowns); ++index) {
      const Breakdown& row = kBreakdowns[index];
      if (row.attribute != attribute) continue;
      uint64_t& base = counters.breakdown_bases[index];
      if (is_set && (Read(request, Wide::kCounterSelect) & row.select_bit) != 0)
        base = counters.Total(row.total);
      AddSaturating(data, row.field, counters.Total(row.total) - base);
    }
  });
}

MadStatus Redirect(const PerfNode& node, ByteSpan data) {
  const ClassPortInfo info =
      Capabilities(node)
          .Set(ClassPortInfo::kRedirectLid, node.state.EndPort(node.arrival_port).lid())
          .Set(ClassPortInfo::kRedirectQp, kRedirectedPmaQp)
          .Set(ClassPortInfo::kRedirectQKey, kGsiQKey)
          .Set(ClassPortInfo::kRedirectPKey, kDefaultPKey);
  std::ranges::copy(info.bytes, data.begin());
  return MadStatus::kRedirect;
}

MadStatus Serve(const PerfNode& node, ByteSpan mad) {
  if (Read(mad, Header::kBaseVersion) != kBaseVersion || Read(mad, Header::kClassVersion) != 1)
    return MadStatus::kBadVersion;
  const ByteSpan data = mad.subspan(DataOffset(ManagementClass::kPerformance));
  if (node.quirks.Has(AgentQuirk::kRedirects) && node.arrival_qp == kGsiQp)
    return Redirect(node, data);
  const bool is_set = MethodOf(mad) == Method::kSet;
  const AttributeId attribute = Read(mad, Header::kAttribute);
  if (attribute == PortCounters::kId) return ServeCounters<PortCounters>(node, is_set, data);
  if (attribute == Wide::kId) return ServeExtendedCounters(node, is_set, data);
  if (attribute == PortRcvErrorDetails::kId)
    return ServeDetails(node, is_set, data, &PortCounterSet::receive_details);
  if (attribute == PortXmitDiscardDetails::kId)
    return ServeDetails(node, is_set, data, &PortCounterSet::discard_details);
  if (attribute >= kFirstBreakdown && attribute <= kLastBreakdown)
    return ServeBreakdown(node, is_set, attribute, data);
  if (attribute != ClassPortInfo::kId || is_set) return MadStatus::kBadAttribute;
  std::ranges::copy(Capabilities(node).bytes, data.begin());
  return MadStatus::kOk;
}

}  // namespace

bool IsForPma(ByteView mad) {
  return ClassOf(mad) == ManagementClass::kPerformance &&
         (MethodOf(mad) == Method::kGet || MethodOf(mad) == Method::kSet);
}

bool IsKnownToPma(ByteView mad) {
  const AttributeId attribute = Read(mad, Header::kAttribute);
  return attribute == ClassPortInfo::kId || attribute == PortCounters::kId ||
         (attribute >= PortRcvErrorDetails::kId && attribute <= Wide::kId);
}

void HandlePerfMad(const PerfNode& node, ByteSpan mad) {
  TRACE_CALL(kMad);
  MakeResponse(mad, Serve(node, mad));
}

}  // namespace madrigal::internal
