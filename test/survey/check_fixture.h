// Runs the live check on an embedded fabric that a test can change and tap.
#pragma once

#include "madrigal/smi/subnet/check/check.h"
#include "madrigal/test/support/tapped_fabric.h"

namespace madrigal::testing_support {

using namespace internal;
using namespace std::chrono_literals;

class Check : public testing::Test {
 protected:
  explicit Check(const std::string& name = "demo", const FabricOptions& options = {})
      : net(name, options) {}

  // A line for each finding: "error kind: text @ node port - node port".
  std::string Findings() {
    SmpQueryService query_service = net.NewSmpService();
    PerfQueryService perf = net.NewPerfService();
    SubnetMap now = Must(Discover(query_service, {.probe_both_ends = true}));
    const auto name = [&](PortRef ref) {
      return fmt::format("{} {}", now.nodes[ref.node].description.substr(0, 9), ref.port);
    };
    std::string text;
    const CheckReport report = Must(CheckLive({query_service, perf, 2s}, now));
    not_checked.clear();
    for (const auto& [check, reason, ports] : report.not_checked) {
      // No SA is given, and the other two are never checked.
      if (check == "multicast" || check == "cable optics" || check == "adaptive routing") continue;
      not_checked += check;
      for (const PortRef ref : ports) not_checked += " @ " + name(ref);
      not_checked += "; ";
    }
    for (const Finding& finding : report.findings) {
      text += fmt::format("{} {}: {}", ToString(finding.severity), ToString(finding.kind),
                          finding.text);
      for (const PortRef ref : finding.ports)
        text += " @ " + name(ref) + (now.port(ref).peer ? " - " + name(now.port(ref).peer) : "");
      text += "\n";
    }
    return text;
  }

  Route To(std::string_view node) const {
    return Route::Directed(map.nodes[NodeCalled(map, node)].path.value());
  }

  template <typename Attribute, typename Change>
  void Alter(std::string_view node, uint32_t modifier, Change change) {
    Attribute value = Must(smp.Get<Attribute>(To(node), modifier));
    if constexpr (std::is_same_v<Attribute, PortInfo>)
      value.Set(PortInfo::kState, PortState::kNoChange)
          .Set(PortInfo::kPhysicalState, PhysicalState::kNoChange);
    change(value);
    ASSERT_OK(smp.Set(To(node), modifier, value));
  }

  void Forward(std::string_view node, size_t lid, PortNumber port) {
    Alter<LinearForwardingTable>(node, 0, [&](auto& table) { table.Put(lid, port); });
  }

  std::string not_checked;  // By the last call of Findings().
  TappedFabric net;
  const SmpClient smp = Must(net.port.OpenSmpClient());
  const SubnetMap map = net.Discover();
};

}  // namespace madrigal::testing_support
