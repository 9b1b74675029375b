#include "madrigal/smi/subnet/formats/parser_state.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_file.h"
#include "madrigal/mad/wire/smp.h"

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

// Ports that the file gives no GUID follow their node's, as on most real adapters.
void FillInPortGuids(SubnetNode& node) {
  for (size_t number = node.is_switch() ? 0 : 1;
       number < (node.is_switch() ? 1 : node.ports.size()); ++number) {
    if (node.ports[number].guid == Guid{0}) node.ports[number].guid = Guid{Raw(node.guid) + number};
  }
}

}  // namespace

absl::Status ParserState::ReadLines(
    std::string_view text, absl::FunctionRef<absl::StatusOr<bool>(std::string_view)> read) {
  return ForEachLine(file_name_, text, [&](std::string_view line, int number) -> absl::Status {
    line_ = number;
    ASSIGN_OR_RETURN(const bool understood, read(line));
    // Anything may stand above the first node: a title, a banner, a command line.
    if (!understood && !node_lines_.empty() && !IsKnownNoise(line)) {
      Warn("skipped a line that is not understood: " + Quoted(line));
    }
    return absl::OkStatus();
  });
}

std::optional<NodeIndex> ParserState::Find(std::string_view id) const {
  const auto entry = by_id_.find(id);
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
  by_id_.emplace(id, index);
  node_lines_.push_back(line_);
  return index;
}

absl::Status ParserState::AddCableEnd(const CableEnd& end) {
  if (ends_.size() == SubnetMapBuilder::kPortsMax) {
    return Error(Code::kResourceExhausted, "the file lists more than the limit of {} ports",
                 SubnetMapBuilder::kPortsMax);
  }
  ends_.push_back({end, line_});
  return absl::OkStatus();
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

absl::StatusOr<SubnetMapBuilder> ParserState::Finish() && {
  if (topology_.nodes().empty()) {
    return Error(
        Code::kInvalidArgument,
        "{}: it defines no node; expected the output of ibnetdiscover (with or without -p), "
        "an ibdiagnet topology or an ibsim net file",
        Escaped(file_name_));
  }
  for (const Listed& listed : ends_) {
    line_ = listed.line;
    if (absl::Status status = Connect(listed.end); !status.ok())
      return WithContext(Place(), status);
  }
  for (NodeIndex index = 0; index < topology_.nodes().size(); ++index)
    FillInPortGuids(topology_.node(index));
  PlaceGaps();
  if (origin_) topology_.set_origin(topology_.FindByGuid(*origin_));
  return std::move(topology_);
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
