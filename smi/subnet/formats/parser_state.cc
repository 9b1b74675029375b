#include "madrigal/smi/subnet/formats/parser_state.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_file.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

// What ibnetdiscover prints around the topology, on either of its outputs.
bool IsKnownNoise(std::string_view line) {
  for (const std::string_view start :
       {"#", "ibwarn:", "src/", "DR path ", "Chassis ", "Non-Chassis Nodes", "Hostname:"}) {
    if (line.starts_with(start)) return true;
  }
  return IsPasteDebris(line);
}

// A file with state is served with the LIDs that it has. Otherwise a manager gives out the rest.
FabricParts PartsInMap(const SubnetMap& map, bool has_state) {
  const std::vector<PortRef> ports = EndPortsOf(map);
  const auto has_lid = [&](PortRef ref) { return IsUnicast(map.port(ref).lid); };
  const bool has_lids =
      std::ranges::any_of(ports, has_lid) && (has_state || std::ranges::all_of(ports, has_lid));
  const auto has_rate = [&](const Cable& cable) { return map.port(cable.near).rate.has_value(); };
  return (has_lids ? FabricPart::kLids : 0) |
         (std::ranges::all_of(CablesOf(map), has_rate) ? FabricPart::kRates : 0);
}

}  // namespace

absl::Status TooManyListedPorts() {
  return Error(Code::kResourceExhausted, "the file lists more than the limit of {} ports",
               SubnetMapBuilder::kPortsMax);
}

absl::Status ParserState::ReadLines(
    std::string_view text, absl::FunctionRef<absl::StatusOr<bool>(std::string_view)> read) {
  return ForEachLine(file_name_, text, [&](std::string_view line, int number) -> absl::Status {
    line_ = number;
    ASSIGN_OR_RETURN(const bool understood, read(line));
    // Anything may stand above the first node: a title, a banner, a command line.
    has_begun_ = has_begun_ || (understood && defines_nodes_late_) || !node_lines_.empty();
    if (!understood && has_begun_ && !IsKnownNoise(line)) {
      Warn("skipped a line that is not understood: " + Quoted(line));
    }
    return absl::OkStatus();
  });
}

std::optional<NodeIndex> ParserState::Find(std::string_view id) const {
  const auto entry = by_id_.find(absl::string_view(id.data(), id.size()));
  return entry != by_id_.end() ? std::optional(entry->second) : std::nullopt;
}

absl::StatusOr<NodeIndex> ParserState::AddNode(std::string_view id, SubnetNode node,
                                               uint64_t port_count) {
  if (const std::optional<NodeIndex> earlier = Find(id)) {
    return Error(Code::kInvalidArgument, "node {} is already defined on line {}", Quoted(id),
                 node_lines_[*earlier]);
  }
  if (node.description.size() > NodeDescription::kSize) {
    Warn("the description is cut to the 64 bytes that a node can hold");
    node.description.resize(NodeDescription::kSize);
  }
  ASSIGN_OR_RETURN(const NodeIndex index, topology_.AddNode(std::move(node), port_count));
  by_id_.emplace(std::string(id), index);
  node_lines_.push_back(line_);
  return index;
}

absl::StatusOr<PortRef> ParserState::Mention(std::string_view id, const MentionedPort& port) {
  std::optional<NodeIndex> index = Find(id);
  if (!index) {
    const SubnetNode node{.type = port.type,
                          .guid = port.guid,
                          .system_image_guid = port.guid,
                          .description = std::string(port.description)};
    ASSIGN_OR_RETURN(index, AddNode(id, node, port.number));
  }
  RETURN_IF_ERROR(topology_.GrowPorts(*index, port.number));
  const PortRef ref{*index, static_cast<PortNumber>(port.number)};
  SubnetNode& node = topology_.node(*index);
  SubnetPort& end_port = node.ports[node.is_switch() ? 0 : ref.port];
  end_port.guid = port.guid;
  end_port.lid = LidFromFile(port.lid);
  return ref;
}

NodeSnapshot& ParserState::StateOfNode(NodeIndex index) {
  snapshot_.nodes.resize(topology_.nodes().size());
  snapshot_.nodes[index].ports.resize(topology_.nodes()[index].ports.size());
  return snapshot_.nodes[index];
}

absl::Status ParserState::AtLine(int line, absl::FunctionRef<absl::Status()> work) {
  line_ = line;
  const absl::Status status = work();
  return status.ok() ? status : WithContext(Place(), status);
}

absl::Status ParserState::AddCableEnd(const CableEnd& end) {
  if (ends_.size() == SubnetMapBuilder::kPortsMax) return TooManyListedPorts();
  ends_.push_back({end, line_});
  return absl::OkStatus();
}

absl::Status ParserState::AddListedCable(PortRef near, PortRef far, std::optional<LinkRate> rate) {
  const PortSnapshot listed = StateOfPort(near);
  if (!StateOfPort(far).state) StateOfPort(far) = listed;
  return AddCableEnd({.near = near,
                      .far_id = ToString(topology_.node(far.node).guid),
                      .far_port = far.port,
                      .rate = rate});
}

void ParserState::AddUnlistedNeighbor(PortRef near, std::optional<LinkRate> rate) {
  topology_.port(near).rate = rate;
  topology_.AddGap({SubnetGap::Kind::kUnknownNeighbor, near, "is not in the file"});
}

absl::Status ParserState::AddGap(GapLine gap) {
  if (gaps_.size() == SubnetMapBuilder::kPortsMax) {
    return Error(Code::kResourceExhausted, "the file lists more than the limit of {} gaps",
                 SubnetMapBuilder::kPortsMax);
  }
  gaps_.emplace_back(std::move(gap), line_);
  return absl::OkStatus();
}

void ParserState::PlaceGaps() {
  for (auto& [listed, line] : gaps_) {
    line_ = line;
    const std::optional<NodeIndex> index = Find(listed.node_id);
    if (!index || listed.gap.port.port >= topology_.node(*index).ports.size()) {
      Warn("this gap is left out, since the file does not define its port");
      continue;
    }
    listed.gap.port.node = *index;
    topology_.AddGap(std::move(listed.gap));
  }
}

void ParserState::Warn(std::string_view text) {
  topology_.Warn(fmt::format("{}: {}", Place(), text));
}

std::string ParserState::Place() const { return fmt::format("{}:{}", Escaped(file_name_), line_); }

absl::StatusOr<Snapshot> ParserState::Finish() && {
  if (topology_.nodes().empty()) {
    return Error(Code::kInvalidArgument, "{}: it defines no node; {}", Escaped(file_name_),
                 kFormatsThatAreRead);
  }
  for (const Listed& listed : ends_)
    RETURN_IF_ERROR(AtLine(listed.line, [&] { return Connect(listed.end); }));
  for (NodeIndex index = 0; index < topology_.nodes().size(); ++index)
    FillInPortGuids(topology_.node(index));
  PlaceGaps();
  if (origin_) topology_.set_origin(topology_.FindByGuid(*origin_));
  if (snapshot_.has_state()) snapshot_.MatchTopology();
  snapshot_.held |= PartsInMap(topology_.map(), snapshot_.has_state());
  return std::move(snapshot_);
}

absl::Status ParserState::Connect(const CableEnd& end) {
  const std::optional<NodeIndex> far_index = Find(end.far_id);
  if (!far_index) {
    Warn(fmt::format("the link to {} is left out, since the file does not define that node",
                     Quoted(end.far_id)));
    return absl::OkStatus();
  }
  SubnetNode& far_node = topology_.node(*far_index);
  if (end.far_port < 1 || end.far_port >= far_node.ports.size()) {
    return Error(Code::kInvalidArgument, "{} has {}, so nothing can link to its port {}",
                 Quoted(end.far_id), Counted(far_node.ports.size() - 1, "port", "ports"),
                 end.far_port);
  }
  const PortRef far{*far_index, static_cast<PortNumber>(end.far_port)};
  if (far == end.near) return absl::InvalidArgumentError("a port cannot link to itself");
  RETURN_IF_ERROR(CheckFree(end.near, far));
  RETURN_IF_ERROR(CheckFree(far, end.near));

  const std::optional<LinkRate> other = topology_.port(far).rate;
  std::optional<LinkRate> rate = end.rate ? end.rate : other;
  if (rate && other && *other != *rate) {
    Warn(fmt::format("this end says {} and the other {}; the slower is used", ToString(*rate),
                     ToString(*other)));
    if (Gbps(*other) < Gbps(*rate)) rate = other;
  }
  topology_.Connect(end.near, far, rate);
  // What a node says about itself counts for more than what its neighbour says.
  SubnetPort& far_end_port = far_node.ports[far_node.is_switch() ? 0 : far.port];
  if (far_end_port.guid == Guid{0}) far_end_port.guid = end.far_guid;
  if (far_end_port.lid == Lid{0}) far_end_port.lid = end.far_lid;
  return absl::OkStatus();
}

absl::Status ParserState::CheckFree(PortRef port, PortRef wanted_peer) {
  const PortRef peer = topology_.port(port).peer;
  if (!peer || peer == wanted_peer) return absl::OkStatus();
  const auto describe = [&](PortRef ref) {
    const SubnetNode& node = topology_.node(ref.node);
    return fmt::format("port {} of {}", ref.port, DescribeNode(node.description, node.guid));
  };
  return Error(Code::kInvalidArgument, "{} is already linked to {}", describe(port),
               describe(peer));
}

}  // namespace madrigal::internal
