#include "madrigal/tools/cli/survey/map_json.h"

#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::cli {

using namespace internal;

namespace {

Json WithPortAddress(Json json, const SubnetMap& map, PortRef ref) {
  return std::move(json)
      .Set("port", ref.port)
      .Set("port_guid", ToString(map.end_port(ref).guid))
      .Set("lid", Raw(map.end_port(ref).lid));
}

Json WithLink(Json json, const SubnetMap& map, PortRef ref) {
  const SubnetPort& port = map.port(ref);
  const std::optional<PortState> state = StateOf(port);
  return std::move(json)
      .Set("state", state ? Json(ToString(*state)) : Json::Null())
      .Set("rate", RateJson(port))
      .Set("peer", PortJson(map, port.peer));
}

Json WholeNodeJson(const SubnetMap& map, NodeIndex index) {
  const SubnetNode& node = map.nodes[index];
  Json ports = Json::Array();
  for (size_t number = 0; number < node.ports.size(); ++number) {
    const PortRef ref{index, static_cast<PortNumber>(number)};
    if (!map.port(ref).info && !map.port(ref).peer) continue;
    ports.Append(WithLink(
        WithPortAddress(Json::Object(), map, ref).Set("lmc", map.end_port(ref).lmc), map, ref));
  }
  return NodeJson(node)
      .Set("system_image_guid", ToString(node.system_image_guid))
      .Set("vendor_id", node.vendor_id)
      .Set("device_id", node.device_id)
      .Set("port_count", node.ports.size() - 1)
      .Set("ports", std::move(ports));
}

}  // namespace

Json NodeJson(const SubnetNode& node) {
  return Json::Object()
      .Set("guid", ToString(node.guid))
      .Set("type", ToString(node.type))
      .Set("description", node.description)
      .Set("name", ShortName(node.description));
}

Json PortJson(const SubnetMap& map, PortRef ref) {
  return ref ? WithPortAddress(NodeJson(map.nodes[ref.node]), map, ref) : Json::Null();
}

Json RateJson(const SubnetPort& port) {
  return port.rate ? Json(ToString(*port.rate)) : Json::Null();
}

Json LinkJson(const SubnetMap& map, PortRef ref) { return WithLink(PortJson(map, ref), map, ref); }

Json LinksJson(const SubnetMap& map, std::span<const PortRef> refs) {
  Json links = Json::Array();
  for (const PortRef ref : refs) links.Append(LinkJson(map, ref));
  return links;
}

Json StringsJson(std::span<const std::string> texts) {
  Json strings = Json::Array();
  for (const std::string& text : texts) strings.Append(text);
  return strings;
}

Json GapsJson(const SubnetMap& map) {
  Json gaps = Json::Array();
  for (const SubnetGap& gap : map.gaps) {
    gaps.Append(Json::Object()
                    .Set("kind", ToString(gap.kind))
                    .Set("port", PortJson(map, gap.port))
                    .Set("text", DescribeGap(map, gap)));
  }
  return gaps;
}

Json MapJson(const SubnetMap& map) {
  Json nodes = Json::Array();
  for (NodeIndex index = 0; index < map.nodes.size(); ++index)
    nodes.Append(WholeNodeJson(map, index));
  return Json::Object()
      .Set("origin", PortJson(map, map.origin))
      .Set("nodes", std::move(nodes))
      .Set("gaps", GapsJson(map));
}

}  // namespace madrigal::cli
