#include "madrigal/tools/cli/survey/link_text.h"

#include <fmt/format.h>

#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/tools/cli/stock/field_text.h"

namespace madrigal::cli {

using namespace internal;

namespace {

// The rate of one lane, as in PortInfo's text.
std::string SpeedText(LinkSpeed speed) {
  static constexpr std::array<const char*, Raw(LinkSpeed::kXdr) + 1> kTexts{
      "2.5 Gbps",      "5.0 Gbps",    "10.0 Gbps",   "10.0 Gbps (FDR10)", "14.0625 Gbps",
      "25.78125 Gbps", "53.125 Gbps", "106.25 Gbps", "212.5 Gbps"};
  return kTexts[Raw(speed)];
}

std::string ShortfallText(const SubnetMap& map, PortRef ref) {
  const std::optional<LinkRate> rate = map.port(ref).rate;
  const std::optional<LinkRate> best = BestCommonRate(map, ref, RateLimit::kSupported);
  if (!rate || !best) return " ";
  const std::string width =
      rate->width != best->width ? fmt::format("Could be {}X", Raw(best->width)) : "";
  if (rate->speed == best->speed) return width + " ";
  if (best->speed != LinkSpeed::kFdr10)
    return fmt::format("{} Could be {}", width, SpeedText(best->speed));
  return width + " Could be FDR10 (Found link at QDR but expected speed is FDR10)";
}

}  // namespace

std::string LinkStateText(const SubnetMap& map, PortRef ref) {
  const SubnetPort& port = map.port(ref);
  const PortInfo info = port.info.value_or(PortInfo());
  const std::string states = fmt::format("{:>6}/{:>8}", FieldText(PortInfo::kState, info.bytes),
                                         FieldText(PortInfo::kPhysicalState, info.bytes));
  // The other fields of a port that is down may hold anything.
  if (StateOf(port) == PortState::kDown) return fmt::format("({:14}{})", "", states);
  // A link that has no rate is one whose speed was lost, or is a code that has no name.
  const std::optional<LinkRate> own = ActiveRate(info, map.end_port(ref).info.value_or(info));
  const std::string speed = port.rate       ? SpeedText(port.rate->speed)
                            : !own          ? FieldText(PortInfo::kLinkSpeedActive, info.bytes)
                            : ref.port == 0 ? SpeedText(own->speed)
                                            : "unknown";
  return fmt::format("({:>3} {:>18} {})", FieldText(PortInfo::kLinkWidthActive, info.bytes), speed,
                     states);
}

std::string FarEndText(const SubnetMap& map, const NameMap& names, PortRef ref, bool with_guid) {
  const PortRef peer = map.port(ref).peer;
  if (!peer) return "           [  ] \"\" ( )\n";
  const SubnetNode& node = map.nodes[peer.node];
  return fmt::format("{}{:6} {:4}[  ] \"{}\" ({})\n",
                     with_guid ? ToString(map.end_port(peer).guid) + " " : "",
                     Raw(map.end_port(peer).lid), peer.port,
                     ShownName(names, node.guid, node.description), ShortfallText(map, ref));
}

}  // namespace madrigal::cli
