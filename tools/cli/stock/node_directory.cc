#include "madrigal/tools/cli/stock/node_directory.h"

#include <absl/strings/ascii.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/lookup.h"

namespace madrigal::cli {

using namespace internal;

namespace {

absl::StatusOr<NodeDirectory> DirectoryOf(absl::StatusOr<SubnetMap> map, const NameMap& names) {
  if (!map.ok()) return WithContext("cannot look the name up", map.status());
  const SubnetNames resolver(*map, names);
  return NodeDirectory{*std::move(map), resolver};
}

// Those with a LID, or before a manager has given any, those with a link.
std::vector<PortNumber> PortsInSubnet(const SubnetNode& node) {
  std::vector<PortNumber> ports;
  for (size_t number = 1; number < node.ports.size(); ++number) {
    if (IsUnicast(node.ports[number].lid)) ports.push_back(static_cast<PortNumber>(number));
  }
  if (!ports.empty()) return ports;
  for (size_t number = 1; number < node.ports.size(); ++number) {
    if (node.ports[number].info) ports.push_back(static_cast<PortNumber>(number));
  }
  return ports;
}

}  // namespace

bool IsNumber(const std::string& text) {
  return text.find_first_not_of("0123456789+-, ") == std::string::npos || ParseCNumber(text);
}

bool MayBeMistypedNumber(const std::string& text, const absl::Status& as_name) {
  const bool fits_nodes = as_name.ok() || absl::IsInvalidArgument(as_name);
  return !fits_nodes && absl::ascii_isdigit(static_cast<uint8_t>(text[0]));
}

absl::StatusOr<const NodeDirectory*> NodeDirectory::Of(const StockSession& session) {
  if (session.directory == nullptr) {
    ASSIGN_OR_RETURN(NodeDirectory directory,
                     DirectoryOf(ListNodes(session.port, session.survey_options()), session.names));
    session.directory = std::make_shared<NodeDirectory>(std::move(directory));
  }
  return session.directory.get();
}

absl::StatusOr<NodeDirectory> NodeDirectory::Discover(const StockSession& session) {
  return DirectoryOf(session.port.Discover(session.survey_options().discovery), session.names);
}

absl::StatusOr<PortRef> NodeDirectory::FindEndPort(const Invocation& invocation,
                                                   std::string_view name,
                                                   std::optional<uint64_t> wanted) const {
  ASSIGN_OR_RETURN(const NodeIndex node, names.FindNode(name));
  if (map.nodes[node].is_switch()) return PortRef{node, 0};
  const std::vector<PortNumber> ports = PortsInSubnet(map.nodes[node]);
  if (ports.empty())
    return Error(Code::kUnavailable, "{} tells of no port", DescribeNode(map.nodes[node]));
  if (const auto port = std::ranges::find(ports, wanted); port != ports.end())
    return PortRef{node, *port};
  if (ports.size() > 1) {
    invocation.Warn(fmt::format("{} has {} ports in the subnet; this is port {}",
                                Quoted(names.NameOf(node)), ports.size(), ports[0]));
  }
  return PortRef{node, ports[0]};
}

absl::StatusOr<Lid> NodeDirectory::LidOf(PortRef port) const {
  if (IsUnicast(map.port(port).lid)) return map.port(port).lid;
  return Error(Code::kFailedPrecondition, "{} has no LID; is a subnet manager running?",
               DescribePort(map, port));
}

absl::Status NodeDirectory::CheckLidIsOwn(PortRef port) const {
  const std::vector<PortRef> ports = EndPortsOf(map);
  const auto other = std::ranges::find_if(ports, [&](PortRef ref) {
    return ref.node != port.node && map.port(ref).lid == map.port(port).lid;
  });
  if (other == ports.end()) return absl::OkStatus();
  return Error(Code::kFailedPrecondition,
               "{} shares LID {} with {}; with -D a name means a directed route",
               DescribeNode(map.nodes[port.node]), Raw(map.port(port).lid),
               DescribeNode(map.nodes[other->node]));
}

}  // namespace madrigal::cli
