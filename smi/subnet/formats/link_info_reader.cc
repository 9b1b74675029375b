#include "madrigal/smi/subnet/formats/link_info_reader.h"

#include <map>
#include <set>

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/formats/link_info_line.h"

namespace madrigal::internal {
namespace {

// Locally administered, so that no real port has one.
constexpr uint64_t kFirstMadeUpGuid = 0x0200'0000'0010'0000;

struct Heading {
  NodeType type;
  std::optional<Guid> guid;
  std::string_view description;
};

// Early releases have no colon after "Switch".
std::optional<Heading> ParseHeading(std::string_view line) {
  if (!line.ends_with(':')) return std::nullopt;
  Scanner scanner(line.substr(0, line.size() - 1));
  Heading heading{NodeType::kSwitch};
  if (scanner.Skip("Switch: 0x") || scanner.Skip("Switch 0x")) {
    heading.guid = Guid{scanner.Hex()};
  } else if (scanner.Skip("CA:")) {
    heading.type = NodeType::kCa;
  } else if (scanner.Skip("Router:")) {
    heading.type = NodeType::kRouter;
  } else {
    return std::nullopt;
  }
  scanner.Skip(" ");
  heading.description = scanner.rest();
  return scanner.ok() ? std::optional(heading) : std::nullopt;
}

// Without -l a far end has no GUID, so all lines are read before any cable is made.
class LinkInfoReader {
 public:
  explicit LinkInfoReader(ParserState& parser) : parser_(parser) {}

  absl::StatusOr<bool> Read(std::string_view text) {
    while (text.starts_with("> ")) text = Trim(text.substr(1));  // As quoted in a mail.
    if (const std::optional<Heading> heading = ParseHeading(text)) {
      heading_ = heading;
      return true;
    }
    if (!IsLinkInfoLine(text)) return false;
    if (rows_.size() == SubnetMapBuilder::kPortsMax) return TooManyListedPorts();
    ASSIGN_OR_RETURN(const LinkInfoLine line, ParseLinkInfoLine(text, parser_));
    Row row{line, parser_.line()};
    if (line.near.description) RETURN_IF_ERROR(TakeFromLine(row));
    if (line.near.description || TakeFromHeading(row)) {
      rows_.push_back(row);
    } else {
      parser_.Warn("skipped a port that is under no heading of its own node");
    }
    return true;
  }

  absl::Status Build() {
    FindSwitches();
    for (Row& row : rows_) RETURN_IF_ERROR(parser_.AtLine(row.number, [&] { return Define(row); }));
    for (const Row& row : rows_)
      RETURN_IF_ERROR(parser_.AtLine(row.number, [&] { return Connect(row); }));
    if (!made_up_guids_.empty()) {
      parser_.topology().Warn(
          fmt::format("{} only as a neighbour, with no GUID, and {} a made-up one; iblinkinfo -l "
                      "gives every GUID",
                      Counted(made_up_guids_.size(), "node appears", "nodes appear"),
                      made_up_guids_.size() == 1 ? "gets" : "each gets"));
    }
    return absl::OkStatus();
  }

 private:
  struct Row {
    LinkInfoLine line;
    int number;
    std::optional<NodeType> type;
    Guid node{};  // The GUID of the node's first port.
    PortRef ref;
  };
  // All that the default form tells of a far end.
  using Mark = std::tuple<uint64_t /*LID*/, uint64_t /*port*/, std::string_view>;
  // The same of the far end's node.
  using NodeMark = std::pair<uint64_t /*LID*/, std::string_view>;

  static Mark MarkOf(const LinkInfoEnd& end) { return {end.lid, end.port, DescriptionOf(end)}; }
  static NodeMark NodeMarkOf(const LinkInfoEnd& end) { return {end.lid, DescriptionOf(end)}; }
  static std::string_view DescriptionOf(const LinkInfoEnd& end) {
    return Trim(end.description.value_or(""));
  }

  static absl::Status TakeFromLine(Row& row) {
    if (!row.line.near.guid) return absl::InvalidArgumentError("the port has no GUID");
    row.node = *row.line.near.guid;
    return absl::OkStatus();
  }

  bool TakeFromHeading(Row& row) {
    LinkInfoEnd& near = row.line.near;
    // A switch's ports are the ones with no GUID.
    if (!heading_ || near.guid.has_value() == (heading_->type == NodeType::kSwitch)) return false;
    if (!heading_->guid) heading_->guid = near.guid;
    row.type = heading_->type;
    row.node = heading_->guid.value_or(Guid{});
    near.guid = near.guid.value_or(row.node);
    near.description = heading_->description;
    return true;
  }

  // With -l no line says what a node is. Only a switch has one GUID and LID for several ports.
  void FindSwitches() {
    std::map<std::pair<Guid, NodeMark>, uint64_t> first_ports;
    const auto note = [&](const LinkInfoEnd& end) {
      const auto key = std::pair(end.guid.value_or(Guid{}), NodeMarkOf(end));
      if (end.port > kAdapterPortsMax ||
          first_ports.emplace(key, end.port).first->second != end.port)
        switches_.insert(key);
    };
    for (const Row& row : rows_) {
      note(row.line.near);
      if (row.line.far) note(*row.line.far);
    }
  }

  MentionedPort Mentioned(const LinkInfoEnd& end, Guid guid, std::optional<NodeType> type) const {
    const bool is_switch = switches_.contains({end.guid.value_or(Guid{}), NodeMarkOf(end)});
    return {type.value_or(is_switch ? NodeType::kSwitch : NodeType::kCa), guid, DescriptionOf(end),
            end.port, end.lid};
  }

  absl::Status Define(Row& row) {
    const LinkInfoLine& line = row.line;
    const Guid guid = line.near.guid.value_or(row.node);
    ASSIGN_OR_RETURN(row.ref,
                     parser_.Mention(ToString(row.node), Mentioned(line.near, guid, row.type)));
    if (parser_.StateOfPort(row.ref).state.value_or(line.state) != line.state) {
      return absl::InvalidArgumentError(
          "this port is listed twice, in different states; does the file hold two runs?");
    }
    parser_.StateOfPort(row.ref) = {
        .state = line.state, .physical_state = line.physical_state, .best_rate = line.best_rate};
    if (!line.far) return absl::OkStatus();
    const auto [entry, is_new] =
        by_marks_.try_emplace({MarkOf(line.near), MarkOf(*line.far)}, &row);
    if (!is_new && entry->second != nullptr && entry->second->ref != row.ref)
      entry->second = nullptr;
    by_node_mark_.try_emplace(NodeMarkOf(line.near), guid);
    return absl::OkStatus();
  }

  absl::StatusOr<PortRef> FindFarEnd(const LinkInfoLine& line, const LinkInfoEnd& far) {
    const auto opposite = by_marks_.find({MarkOf(far), MarkOf(line.near)});
    if (far.guid || opposite == by_marks_.end()) return DefineFarEnd(far);
    if (opposite->second != nullptr) return opposite->second->ref;
    return Error(Code::kInvalidArgument,
                 "several nodes have the description {} and LID {}, so this link's end cannot be "
                 "told; save the output of iblinkinfo -l instead",
                 Quoted(DescriptionOf(far)), far.lid);
  }

  absl::StatusOr<PortRef> DefineFarEnd(const LinkInfoEnd& far) {
    std::optional<Guid> guid = far.guid;
    if (const auto listed = by_node_mark_.find(NodeMarkOf(far));
        !guid && listed != by_node_mark_.end() && IsUnicast(LidFromFile(far.lid)))
      guid = listed->second;
    if (!guid) {
      // Nodes with no LID cannot be told apart, so each such link gets its own.
      const uint64_t own = IsUnicast(LidFromFile(far.lid)) ? 0 : made_up_guids_.size() + 1;
      const Guid next{kFirstMadeUpGuid + made_up_guids_.size()};
      guid = made_up_guids_.try_emplace({NodeMarkOf(far), own}, next).first->second;
    }
    return parser_.Mention(ToString(*guid), Mentioned(far, *guid, std::nullopt));
  }

  absl::Status Connect(const Row& row) {
    const LinkInfoLine& line = row.line;
    if (line.state == PortState::kDown) return absl::OkStatus();
    if (!line.far) {
      parser_.AddUnlistedNeighbor(row.ref, line.rate);
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const PortRef far, FindFarEnd(line, *line.far));
    return parser_.AddListedCable(row.ref, far, line.rate);
  }

  ParserState& parser_;
  std::optional<Heading> heading_;
  std::vector<Row> rows_;
  std::set<std::pair<Guid, NodeMark>> switches_;
  // By the near and the far end. Null where several ports would fit.
  std::map<std::pair<Mark, Mark>, const Row*> by_marks_;
  std::map<NodeMark, Guid> by_node_mark_;
  std::map<std::pair<NodeMark, uint64_t>, Guid> made_up_guids_;
};

}  // namespace

absl::Status ReadLinkInfo(std::string_view text, ParserState& parser) {
  parser.snapshot().held = FabricPart::kPortStates | FabricPart::kBestRates;
  parser.DefineNodesLate();
  LinkInfoReader reader(parser);
  RETURN_IF_ERROR(parser.ReadLines(text, [&](std::string_view line) { return reader.Read(line); }));
  return reader.Build();
}

}  // namespace madrigal::internal
