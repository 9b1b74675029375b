// Whether each link is as fast as it could be.

#include <map>

#include <absl/container/flat_hash_set.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/link_limits.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/sweep/end_port_targets.h"

namespace madrigal::internal {
namespace {

using Kind = Finding::Kind;
using Severity = Finding::Severity;

bool IsBelow(LinkRate rate, LinkRate best) {
  return rate.width < best.width || rate.speed < best.speed;
}

std::optional<Finding> CompareWithSupported(const SubnetMap& map, PortRef ref, LinkRate rate,
                                            const std::set<PortRef>& fdr10_disabled) {
  const std::optional<LinkRate> supported = BestCommonRate(map, ref, RateLimit::kSupported);
  if (!supported || !IsBelow(rate, *supported)) return std::nullopt;
  const auto enabled_at = [&](PortRef end) {
    RateMasks masks = RateMasksOf(map, end, RateLimit::kEnabled);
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

// By node, the ports that have a link, or may have one, whose rate or far end is not known.
std::vector<size_t> CountUnknownLinks(const SubnetMap& map) {
  std::set<PortRef> unknown;
  for (const SubnetGap& gap : map.gaps) {
    const SubnetPort& port = map.port(gap.port);
    if (gap.port.port != 0 && !port.peer) unknown.insert(gap.port);
    if (port.peer && !port.rate) unknown.insert({gap.port, port.peer});
  }
  // A discovery of some hosts leaves ports unprobed, with no gap.
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    for (size_t number = 1; number < map.nodes[index].ports.size(); ++number) {
      const PortRef ref{index, static_cast<PortNumber>(number)};
      if (!map.port(ref).peer && StateOf(map.port(ref)) > PortState::kDown) unknown.insert(ref);
    }
  }
  std::vector<size_t> counts(map.nodes.size());
  for (const PortRef ref : unknown) ++counts[ref.node];
  return counts;
}

// Whether `rate` could be the most common one after all, were the unknown links known.
bool CouldBeUsual(LinkRate rate, UsualRate usual, const std::vector<LinkRate>& alike,
                  size_t unknown_count) {
  const auto no_faster =
      std::ranges::count_if(alike, [&](LinkRate other) { return !IsSlower(rate, other); });
  return unknown_count > 0 && static_cast<size_t>(no_faster) + unknown_count > usual.count;
}

// A switch's links are alike if they lead to the same model of node.
void CompareWithNeighbors(const SubnetMap& map, NodeIndex index, size_t unknown_count,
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
    if (!IsSlower(*port.rate, usual.rate) ||
        CouldBeUsual(*port.rate, usual, rates[model_at(port.peer)], unknown_count))
      continue;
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

// A saved port does not say what it supports, but few were ever built with one lane.
void CheckSavedWidth(const SubnetMap& map, PortRef ref, Findings& findings) {
  const SubnetPort& port = map.port(ref);
  if (port.info || map.port(port.peer).info || !port.rate || port.rate->width != LinkWidth::k1x ||
      MayBeBuiltForItsRate(map, ref))
    return;
  findings.push_back({Severity::kWarning,
                      Kind::kLinkRate,
                      {ref},
                      fmt::format("the link runs at {}, on a single lane", ToString(*port.rate))});
}

}  // namespace

absl::StatusOr<std::set<PortRef>> FindPortsWithFdr10Disabled(SmpQueryService& smp,
                                                             const SubnetMap& map,
                                                             Findings& findings) {
  std::set<PortRef> disabled;
  const auto note = [&](PortRef end, const absl::StatusOr<MlnxExtPortInfo>& info) {
    if (!info.ok() ||
        (info->Get(MlnxExtPortInfo::kLinkSpeedEnabled) & MlnxExtPortInfo::kFdr10) == 0)
      disabled.insert(end);
    if (!info.ok())
      findings.push_back({Severity::kWarning,
                          Kind::kNoAnswer,
                          {end},
                          "the port did not tell if FDR10 is enabled"});
  };
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) {
    EndPortTargets targets(batch, map);
    for (const auto& [near, far] : CablesOf(map)) {
      const SubnetPort& port = map.port(near);
      if (!port.rate || port.rate->speed != LinkSpeed::kQdr) continue;
      if (!port.supports_fdr10 || !map.port(far).supports_fdr10) continue;
      for (const PortRef end : {near, far})
        batch.Get<MlnxExtPortInfo>(targets.For(end), {.modifier = end.port},
                                   std::bind_front(note, end));
    }
  }));
  return disabled;
}

void CheckRates(const SubnetMap& map, const std::set<PortRef>& fdr10_disabled,
                CheckReport& report) {
  const std::vector<Cable> cables = CablesOf(map);
  absl::flat_hash_set<PortRef> reported;
  CheckReport::Omission doubtful{"link rates", kBuiltForItsRateReason};
  for (const auto& [near, far] : cables) {
    const std::optional<LinkRate> rate = map.port(near).rate;
    std::optional<Finding> finding =
        rate ? CompareWithSupported(map, near, *rate, fdr10_disabled) : std::nullopt;
    if (!finding) continue;
    if (MayBeBuiltForItsRate(map, near)) {
      doubtful.ports.push_back(near);
      continue;
    }
    report.findings.push_back(*std::move(finding));
    reported.insert({near, far});
  }
  if (!doubtful.ports.empty()) report.not_checked.push_back(std::move(doubtful));
  const std::vector<size_t> unknown_counts = CountUnknownLinks(map);
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    if (map.nodes[index].is_switch())
      CompareWithNeighbors(map, index, unknown_counts[index], reported, report.findings);
  }
  for (const Cable& cable : cables) {
    if (!reported.contains(cable.near)) CheckSavedWidth(map, cable.near, report.findings);
  }
}

}  // namespace madrigal::internal
