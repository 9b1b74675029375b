#include "madrigal/tools/monitor/named_ports.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::cli {

using namespace internal;

remote::NamedPort NamedPortOf(const PortLabel& label) {
  const NodeLabel& node = *label.node;
  return {node.guid, label.number, label.needs_number, node.type, node.description, node.name};
}

void Rename(const NameMap& names, remote::NamedPort& port) {
  const auto entry = names.find(port.node);
  if (entry == names.end()) return;
  port.description = entry->second;
  port.name = Shortened(entry->second);
}

std::string NameOf(const remote::NamedPort& port) {
  return port.needs_number ? fmt::format("{} port {}", Escaped(port.name), port.port)
                           : Escaped(port.name);
}

std::string TextOf(const remote::FabricEvent& event) {
  std::map<std::string, std::string> names;
  for (const remote::NamedPort& subject : event.subjects)
    names.emplace(fmt::format("${}", names.size()), NameOf(subject));
  return absl::StrReplaceAll(Escaped(event.sentence), names);
}

Json JsonOf(const remote::NamedPort& port) {
  Json json = Json::Object()
                  .Set("guid", ToString(port.node))
                  .Set("type", ToString(port.type))
                  .Set("description", port.description)
                  .Set("name", port.name);
  if (port.port != 0) json.Set("port", port.port);
  return json;
}

}  // namespace madrigal::cli
