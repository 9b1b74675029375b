// Whether each link is up, as fast as it could be, and set alike at both ends.

#include <map>

#include <absl/container/flat_hash_set.h>

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/check/end_port_targets.h"
#include "madrigal/smi/subnet/map/link_limits.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

using Kind = Finding::Kind;
using Severity = Finding::Severity;

bool IsBelow(LinkRate rate, LinkRate best) {
  return rate.width < best.width || rate.speed < best.speed;
}

std::optional<Finding> CompareWithSupported(const SubnetMap& map, PortRef ref, LinkRate rate,
                                            const std::set<PortRef>& fdr10_disabled) {
  const std::optional<LinkRate> supported = BestCommonRate(map, ref, Ability::kSupported);
  if (!supported || !IsBelow(rate, *supported)) return std::nullopt;
  const auto enabled_at = [&](PortRef end) {
    RateMasks masks = RateMasksOf(map, end, Ability::kEnabled);
    if (fdr10_disabled.contains(end)) masks.fdr10 = false;
    return masks;
  };
  const std::optional<LinkRate> enabled =
      BestCommonRate(enabled_at(ref), enabled_at(map.port(ref).peer));
  const bool is_set_so = enabled && !IsBelow(rate, *enabled);
  return Finding{
      is_set_so ? Severity::kWarning : Severity::kError,
      Kind::kLinkRate,
      {ref},
      fmt::format("the link runs at {}, but both ends support {}{}", ToString(rate),
                  ToString(*supported), is_set_so ? "; that is not enabled on both" : "")};
}

struct UsualRate {
  LinkRate rate;
  size_t count = 0;
};

// Of two that are as common, the faster.
UsualRate MostCommon(std::vector<LinkRate> rates) {
  std::ranges::sort(rates, IsSlower);
  UsualRate usual;
  UsualRate run;
  for (const LinkRate rate : rates) {
    run = {rate, rate == run.rate ? run.count + 1 : 1};
    if (run.count >= usual.count) usual = run;
  }
  return usual;
}

// A switch's links are alike if they lead to the same model of node.
void CompareWithNeighbors(const SubnetMap& map, NodeIndex index,
                          absl::flat_hash_set<PortRef>& reported, Findings& findings) {
  const auto model_at = [&](PortRef peer) {
    const SubnetNode& node = map.nodes[peer.node];
    return std::tuple(node.type, node.vendor_id, node.device_id);
  };
  const std::vector<SubnetPort>& ports = map.nodes[index].ports;
  std::map<decltype(model_at({})), std::vector<LinkRate>> rates;
  for (const SubnetPort& port : ports) {
    if (port.peer && port.rate) rates[model_at(port.peer)].push_back(*port.rate);
  }
  std::map<decltype(model_at({})), UsualRate> usual_rates;
  for (const auto& [model, alike] : rates) usual_rates[model] = MostCommon(alike);
  for (size_t number = 1; number < ports.size(); ++number) {
    const SubnetPort& port = ports[number];
    const PortRef ref{index, static_cast<PortNumber>(number)};
    if (!port.peer || !port.rate || reported.contains(ref)) continue;
    const UsualRate usual = usual_rates[model_at(port.peer)];
    if (!IsSlower(*port.rate, usual.rate)) continue;
    reported.insert({ref, port.peer});
    findings.push_back(
        {Severity::kWarning,
         Kind::kSlowerThanNeighbors,
         {ref},
         fmt::format("the link runs at {}, but {} of this switch's {} links to such nodes {} at {}",
                     ToString(*port.rate), usual.count, rates[model_at(port.peer)].size(),
                     usual.count == 1 ? "runs" : "run", ToString(usual.rate))});
  }
}

bool IsShortOfActive(const SubnetPort& port) {
  if (!port.info) return false;
  const PhysicalState physical = port.info->Get(PortInfo::kPhysicalState);
  if (StateOf(port) != PortState::kDown) return StateOf(port) != PortState::kActive;
  return physical == PhysicalState::kTraining || physical == PhysicalState::kErrorRecovery;
}

std::string MtuText(const PortInfo& info) {
  const uint8_t code = Raw(info.Get(PortInfo::kNeighborMtu));
  return code >= 1 && code <= 5 ? std::to_string(128 << code) : fmt::format("code {}", code);
}

}  // namespace

absl::StatusOr<std::set<PortRef>> FindPortsWithFdr10Disabled(SmpQueryService& smp,
                                                             const SubnetMap& map) {
  std::set<PortRef> disabled;
  const auto ask = [&](SmpBatch& batch, QueryBatch::Target target, PortRef end) {
    batch.Get<MlnxExtPortInfo>(target, {.modifier = end.port},
                               [&disabled, end](const absl::StatusOr<MlnxExtPortInfo>& info) {
                                 if (info.ok() && (info->Get(MlnxExtPortInfo::kLinkSpeedEnabled) &
                                                   MlnxExtPortInfo::kFdr10) == 0)
                                   disabled.insert(end);
                               });
  };
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) {
    EndPortTargets targets(batch, map);
    for (const auto& [near, far] : CablesOf(map)) {
      const SubnetPort& port = map.port(near);
      if (!port.rate || port.rate->speed != LinkSpeed::kQdr) continue;
      if (!port.supports_fdr10 || !map.port(far).supports_fdr10) continue;
      for (const PortRef end : {near, far}) ask(batch, targets.For(end), end);
    }
  }));
  return disabled;
}

void CheckRates(const SubnetMap& map, const std::set<PortRef>& fdr10_disabled, Findings& findings) {
  const std::vector<Cable> cables = CablesOf(map);
  absl::flat_hash_set<PortRef> reported;
  for (const auto& [near, far] : cables) {
    const std::optional<LinkRate> rate = map.port(near).rate;
    std::optional<Finding> finding =
        rate ? CompareWithSupported(map, near, *rate, fdr10_disabled) : std::nullopt;
    if (!finding) continue;
    findings.push_back(*std::move(finding));
    reported.insert({near, far});
  }
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    if (map.nodes[index].is_switch()) CompareWithNeighbors(map, index, reported, findings);
  }
  // A saved port does not say what it supports, but few were ever built with one lane.
  for (const auto& [near, far] : cables) {
    const SubnetPort& port = map.port(near);
    if (port.info || !port.rate || port.rate->width != LinkWidth::k1x || reported.contains(near))
      continue;
    findings.push_back(
        {Severity::kWarning,
         Kind::kLinkRate,
         {near},
         fmt::format("the link runs at {}, on a single lane", ToString(*port.rate))});
  }
}

// The manager sets the MTU before it arms a port.
void CheckMtus(const SubnetMap& map, Findings& findings) {
  for (const auto& [near, far] : CablesOf(map)) {
    const std::optional<PortInfo>& one = map.port(near).info;
    const std::optional<PortInfo>& other = map.port(far).info;
    if (!one || !other ||
        std::min(StateOf(map.port(near)), StateOf(map.port(far))) < PortState::kArmed ||
        one->Get(PortInfo::kNeighborMtu) == other->Get(PortInfo::kNeighborMtu)) {
      continue;
    }
    findings.push_back({.kind = Kind::kMtu,
                        .ports = {near},
                        .text = fmt::format("the MTU is {} at this end and {} at the other",
                                            MtuText(*one), MtuText(*other))});
  }
}

std::vector<PortRef> PortsShortOfActive(const SubnetMap& map) {
  std::vector<PortRef> ports;
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    const SubnetNode& node = map.nodes[index];
    // A base port 0 has no state of its own.
    for (size_t number = node.enhanced_port0 ? 0 : 1; number < node.ports.size(); ++number) {
      if (IsShortOfActive(node.ports[number]))
        ports.push_back({index, static_cast<PortNumber>(number)});
    }
  }
  return ports;
}

void CheckPortStates(const SubnetMap& map, Findings& findings) {
  for (const PortRef ref : PortsShortOfActive(map)) {
    const SubnetPort& port = map.port(ref);
    if (port.peer && port.peer < ref && IsShortOfActive(map.port(port.peer))) continue;
    const PortState state = StateOf(port).value_or(PortState::kDown);
    findings.push_back(
        {.kind = Kind::kPortState,
         .ports = {ref},
         .text = state == PortState::kDown
                     ? "the port sees a signal, but its link does not finish training"
                     : fmt::format("the port is in {}, and no manager has made it Active",
                                   ToString(state))});
  }
}

}  // namespace madrigal::internal
