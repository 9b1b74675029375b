#include "madrigal/ca/sim/network/cable_conditions.h"

#include <cmath>

#include "madrigal/smi/subnet/map/link_limits.h"

namespace madrigal::internal {
namespace {

using Wide = PortCountersExtended;

// A load is made of packets of the largest MTU, with their headers and CRCs.
constexpr double kWordsInLoadPacket = (4096 + 24) / 4.0;
// A real cable corrupts its idle symbols too, so its fault shows with no traffic.
constexpr double kIdleErrorsPerSecondAndPercent = 10;

}  // namespace

uint64_t CableConditions::Tally::Add(double amount) {
  double whole = 0;
  remainder_ = std::modf(remainder_ + amount, &whole);
  return static_cast<uint64_t>(std::min(whole, 1e19));
}

CableConditions::End& CableConditions::Prepare(PortRef end) {
  for (const PortRef each : {end, subnet_.PeerOf(end)})
    ends_.try_emplace(each, End{.counted_until = loop_.now()});
  CatchUp(end.node);
  return ends_[end];
}

void CableConditions::SetLoss(PortRef end, double percent) {
  for (const PortRef each : {end, subnet_.PeerOf(end)}) {
    Prepare(each).loss_percent = percent;
    flaky_ends_.erase(each);
    if (percent > 0) flaky_ends_.insert(each);
  }
}

void CableConditions::SetStalled(PortRef end, bool stalled) {
  for (const PortRef each : {end, subnet_.PeerOf(end)}) {
    Prepare(each).is_waiting &= stalled;
    stalled_ends_.erase(each);
    if (stalled) stalled_ends_.insert(each);
  }
}

bool CableConditions::BeginWaiting(PortRef from) {
  if (!stalled_ends_.contains(from)) return false;
  Prepare(from).is_waiting = true;
  return true;
}

double CableConditions::LossOf(PortRef end) const {
  const auto entry = ends_.find(end);
  return entry != ends_.end() ? entry->second.loss_percent : 0;
}

void CableConditions::SetLoad(PortRef from, LinkLoad load) { Prepare(from).load = load; }

void CableConditions::Forget(PortRef end) {
  for (const PortRef each : {end, subnet_.PeerOf(end)}) {
    ends_.erase(each);
    flaky_ends_.erase(each);
    stalled_ends_.erase(each);
  }
}

void CableConditions::CatchUp(NodeIndex node) {
  for (auto entry = ends_.lower_bound({node, 0}); entry != ends_.end() && entry->first.node == node;
       ++entry) {
    const PortRef peer = subnet_.PeerOf(entry->first);
    Count(entry->first, entry->second);
    Count(peer, ends_[peer]);
  }
}

void CableConditions::Count(PortRef from, End& end) {
  const Instant now = loop_.now();
  const double seconds =
      std::chrono::duration<double>(now - std::exchange(end.counted_until, now)).count();
  const PortRef to = subnet_.LinkedPeerOf(from);
  if (!to) return;
  PortCounterSet& sender = subnet_.port(from).Counters();
  PortCounterSet& receiver = subnet_.port(to).Counters();
  receiver.Add(Wide::kSymbolErrors,
               end.symbol_errors.Add(seconds * end.loss_percent * kIdleErrorsPerSecondAndPercent));
  if (subnet_.port(from).state() != PortState::kActive) return;
  const double room = seconds * DataBytesPerSecond(subnet_.RateOf(from).value_or(LinkRate())) / 4;
  const bool is_blocked = end.is_waiting || (end.load.percent > 0 && stalled_ends_.contains(from));
  const LinkLoad load = is_blocked ? LinkLoad{.wait_percent = 100} : end.load;
  const double sent = room * load.percent / 100;
  const uint64_t words = end.words.Add(sent);
  const uint64_t packets = end.packets.Add(sent / kWordsInLoadPacket);
  sender.CountPackets(/*transmitted=*/true, packets, words, /*multicast=*/false);
  receiver.CountPackets(/*transmitted=*/false, packets, words, /*multicast=*/false);
  sender.Add(Wide::kTransmitWait, end.waits.Add(room * load.wait_percent / 100));
  receiver.Add(PortRcvErrorDetails::kLocalPhysicalErrors,
               end.lost_packets.Add(static_cast<double>(packets) * end.loss_percent / 100));
}

}  // namespace madrigal::internal
