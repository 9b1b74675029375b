#include "madrigal/ca/sim/node/pma.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

ClassPortInfo Capabilities(const PerfNode& node) {
  constexpr uint16_t kEveryNode = PerfCapabilities::kExtendedWidth |
                                  PerfCapabilities::kTransmitWait | PerfCapabilities::kQp1Dropped;
  return ClassPortInfo()
      .Set(ClassPortInfo::kBaseVersion, kBaseVersion)
      .Set(ClassPortInfo::kClassVersion, 1)
      .Set(ClassPortInfo::kCapabilityMask,
           node.first_port == 0 ? kEveryNode | PerfCapabilities::kAllPortSelect : kEveryNode)
      .Set(ClassPortInfo::kCapabilityMask2, PerfCapabilities::kExtendedErrorCounters)
      .Set(ClassPortInfo::kResponseTime, 18);
}

template <typename Counters>
MadStatus ServeCounters(const PerfNode& node, bool is_set, ByteSpan data) {
  const auto request = Counters::FromBytes(data);
  const PortNumber selected = request.Get(Counters::kPort);
  const bool all = selected == kAllPorts && node.first_port == 0;
  const PortNumber one = selected < node.first_port ? node.arrival_port : selected;
  if (!all && one > node.last_port) return MadStatus::kBadValue;
  auto sum = Counters()
                 .Set(Counters::kPort, selected)
                 .Set(Counters::kCounterSelect, request.Get(Counters::kCounterSelect));
  for (PortNumber port = all ? node.first_port : one; port <= (all ? node.last_port : one);
       ++port) {
    if (is_set) node.counters(port).Clear(request);
    node.counters(port).AddTo(sum);
  }
  std::ranges::copy(sum.bytes, data.begin());
  return MadStatus::kOk;
}

MadStatus Serve(const PerfNode& node, ByteSpan mad) {
  if (Read(mad, Header::kBaseVersion) != kBaseVersion || Read(mad, Header::kClassVersion) != 1)
    return MadStatus::kBadVersion;
  const ByteSpan data = mad.subspan(DataOffset(ManagementClass::kPerformance));
  const bool is_set = MethodOf(mad) == Method::kSet;
  const AttributeId attribute = Read(mad, Header::kAttribute);
  if (attribute == PortCounters::kId) return ServeCounters<PortCounters>(node, is_set, data);
  if (attribute == PortCountersExtended::kId)
    return ServeCounters<PortCountersExtended>(node, is_set, data);
  if (attribute != ClassPortInfo::kId || is_set) return MadStatus::kBadAttribute;
  std::ranges::copy(Capabilities(node).bytes, data.begin());
  return MadStatus::kOk;
}

}  // namespace

bool IsForPma(ByteView mad) {
  return ClassOf(mad) == ManagementClass::kPerformance &&
         (MethodOf(mad) == Method::kGet || MethodOf(mad) == Method::kSet);
}

void HandlePerfMad(const PerfNode& node, ByteSpan mad) {
  TRACE_CALL(kMad);
  MakeResponse(mad, Serve(node, mad));
}

}  // namespace madrigal::internal
