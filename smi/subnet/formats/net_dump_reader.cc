#include "madrigal/smi/subnet/formats/net_dump_reader.h"

#include <map>

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/formats/link_words.h"

namespace madrigal::internal {
namespace {

std::string_view WithoutQuotes(std::string_view text) {
  return text.size() >= 2 && text.starts_with('"') && text.ends_with('"')
             ? text.substr(1, text.size() - 2)
             : text;
}

class NetDumpReader {
 public:
  explicit NetDumpReader(ParserState& parser) : parser_(parser) {}

  absl::StatusOr<bool> Read(std::string_view line) {
    if (IsNetDumpHeader(line)) {
      RETURN_IF_ERROR(ReadSwitch(line));
    } else if (line.starts_with('#') && Has(line, "Neighbor Guid")) {
      columns_.clear();
      for (const std::string_view name : Split(line, ':')) columns_.push_back(Trim(name));
    } else if (!line.starts_with('#') && switch_ && !columns_.empty() && Has(line, " : ")) {
      RETURN_IF_ERROR(ReadPort(line, *switch_));
    } else {
      return false;
    }
    return true;
  }

  // A neighbour's port goes by its label, which may be explained further down.
  absl::Status ConnectNeighbors() {
    for (const Neighbor& neighbor : neighbors_)
      RETURN_IF_ERROR(parser_.AtLine(neighbor.line, [&] { return Connect(neighbor); }));
    return absl::OkStatus();
  }

 private:
  struct Neighbor {
    int line;
    PortRef near;
    std::optional<LinkRate> rate;
    Guid guid;
    std::string_view label;
    uint64_t lid;
    std::string_view description;
  };

  absl::Status ReadSwitch(std::string_view line) {
    const size_t close = line.rfind('"');
    const std::optional<uint64_t> guid = HexAfter(line.substr(close), ", 0x");
    const std::optional<uint64_t> lid = DecimalAfter(line.substr(close), "LID");
    if (!guid || !lid)
      return Error(Code::kInvalidArgument, "expected a GUID and a LID in {}", Quoted(line));
    const SubnetNode node{.type = NodeType::kSwitch,
                          .guid = Guid{*guid},
                          .system_image_guid = Guid{*guid},
                          .vendor_id = Has(line.substr(close), "Mellanox") ? kMellanoxVendorId : 0,
                          .description = std::string(WithoutQuotes(line.substr(0, close + 1)))};
    ASSIGN_OR_RETURN(switch_, parser_.AddNode(ToString(node.guid), node, 1));
    parser_.topology().port({*switch_, 0}).lid = LidFromFile(*lid);
    return absl::OkStatus();
  }

  // The last column is a description, which may hold colons.
  absl::Status SplitCells(std::string_view line) {
    cells_.clear();
    while (cells_.size() + 1 < columns_.size()) {
      if (!Has(line, ":"))
        return Error(Code::kInvalidArgument, "the line has {} of the table's {} columns",
                     cells_.size() + 1, columns_.size());
      const auto [cell, rest] = SplitOnce(line, ':');
      cells_.push_back(Trim(cell));
      line = rest;
    }
    cells_.push_back(Trim(line));
    return absl::OkStatus();
  }

  std::string_view Cell(std::string_view column) const {
    const auto place = static_cast<size_t>(std::ranges::find(columns_, column) - columns_.begin());
    return place < cells_.size() ? cells_[place] : "";
  }

  absl::Status ReadPort(std::string_view line, NodeIndex index) {
    RETURN_IF_ERROR(SplitCells(line));
    const std::optional<uint64_t> number = ParseNumber(Cell(Cell("IB#").empty() ? "#" : "IB#"));
    if (!number) return Error(Code::kInvalidArgument, "expected a port number in {}", Quoted(line));
    ASSIGN_OR_RETURN(const PortState state, ParsePortState(Cell("Sta")));
    RETURN_IF_ERROR(parser_.topology().GrowPorts(index, *number));
    const PortRef ref{index, static_cast<PortNumber>(*number)};
    by_label_[{index, Cell("#")}] = ref.port;
    PortSnapshot& port = parser_.StateOfPort(ref);
    port.state = state;
    port.physical_state = ParsePhysicalState(Cell("PhysSta"));
    if (const uint64_t mtu = ParseNumber(Cell("MTU")).value_or(0); mtu >= 1 && mtu <= 5)
      port.mtu = static_cast<Mtu>(mtu);
    return state == PortState::kDown ? absl::OkStatus() : NoteNeighbor(ref);
  }

  absl::Status NoteNeighbor(PortRef ref) {
    const std::string_view text = Cell("Neighbor Guid");
    if (text.empty()) {
      parser_.topology().AddGap({SubnetGap::Kind::kUnknownNeighbor, ref, "is not in the file"});
      return absl::OkStatus();
    }
    const std::optional<uint64_t> guid = ParseNumber(text, 16);
    if (!guid) return Error(Code::kInvalidArgument, "{} is not a GUID", Quoted(text));
    if (neighbors_.size() == SubnetMapBuilder::kPortsMax) return TooManyListedPorts();
    neighbors_.push_back({parser_.line(), ref, ReadLinkRate(Cell("LWA"), Cell("LSA"), parser_),
                          Guid{*guid}, Cell("N#"), ParseNumber(Cell("NLID")).value_or(0),
                          WithoutQuotes(Cell("Neighbor Description"))});
    return absl::OkStatus();
  }

  // An adapter's label ends with its port, as in "B184D0F0/0/0/1".
  std::optional<uint64_t> PortOf(const Neighbor& neighbor) const {
    const std::string_view label = neighbor.label;
    const std::optional<NodeIndex> index = parser_.Find(ToString(neighbor.guid));
    if (!index || !parser_.topology().node(*index).is_switch())
      return ParseNumber(label.substr(label.rfind('/') + 1));
    const auto entry = by_label_.find({*index, label});
    return entry != by_label_.end() ? entry->second : ParseNumber(label);
  }

  absl::Status Connect(const Neighbor& neighbor) {
    const std::optional<uint64_t> number = PortOf(neighbor);
    if (!number) {
      return Error(Code::kInvalidArgument, "{} has no port with the label {}",
                   Quoted(neighbor.description), Quoted(neighbor.label));
    }
    const std::string id = ToString(neighbor.guid);
    ASSIGN_OR_RETURN(const PortRef far,
                     parser_.Mention(id, {NodeType::kCa, neighbor.guid, neighbor.description,
                                          *number, neighbor.lid}));
    const PortSnapshot near = parser_.StateOfPort(neighbor.near);
    if (!parser_.StateOfPort(far).state) parser_.StateOfPort(far) = near;
    return parser_.AddCableEnd(
        {.near = neighbor.near, .far_id = id, .far_port = *number, .rate = neighbor.rate});
  }

  ParserState& parser_;
  std::optional<NodeIndex> switch_;
  std::vector<std::string_view> columns_;
  std::vector<std::string_view> cells_;
  std::map<std::pair<NodeIndex, std::string_view>, PortNumber> by_label_;
  std::vector<Neighbor> neighbors_;
};

}  // namespace

bool IsNetDumpHeader(std::string_view line) {
  return line.starts_with('"') && Has(line.substr(line.rfind('"')), ", LID ");
}

absl::Status ReadNetDump(std::string_view text, ParserState& parser) {
  parser.snapshot().held = Part::kPortStates;
  NetDumpReader reader(parser);
  RETURN_IF_ERROR(parser.ReadLines(text, [&](std::string_view line) { return reader.Read(line); }));
  return reader.ConnectNeighbors();
}

}  // namespace madrigal::internal
