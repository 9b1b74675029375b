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
      RETURN_IF_ERROR(ReadColumns(line));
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

  absl::Status ReadColumns(std::string_view line) {
    columns_.clear();
    for (const std::string_view name : Split(line, ':')) columns_.push_back(Trim(name));
    for (const std::string_view name :
         {"Sta", "LWA", "LSA", "N#", "NLID", "Neighbor Description"}) {
      if (std::ranges::count(columns_, name) == 0)
        return Error(Code::kInvalidArgument, "the table has no column {}", Quoted(name));
    }
    return absl::OkStatus();
  }

  // The one cell in quotes is a description, which may hold colons.
  absl::Status SplitCells(std::string_view line) {
    cells_.clear();
    while (cells_.size() + 1 < columns_.size()) {
      const size_t end = line.find(':', Trim(line).starts_with('"') ? line.rfind('"') : 0);
      if (end == std::string_view::npos)
        return Error(Code::kInvalidArgument, "the line has {} of the table's {} columns",
                     cells_.size() + 1, columns_.size());
      cells_.push_back(Trim(line.substr(0, end)));
      line.remove_prefix(end + 1);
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
    const std::optional<LinkRate> rate = ReadLinkRate(Cell("LWA"), Cell("LSA"), parser_);
    if (text.empty()) {
      parser_.AddUnlistedNeighbor(ref, rate);
      return absl::OkStatus();
    }
    const std::optional<uint64_t> guid = ParseNumber(text, 16);
    if (!guid) return Error(Code::kInvalidArgument, "{} is not a GUID", Quoted(text));
    if (neighbors_.size() == SubnetMapBuilder::kPortsMax) return TooManyListedPorts();
    neighbors_.push_back({parser_.line(), ref, rate, Guid{*guid}, Cell("N#"),
                          ParseNumber(Cell("NLID")).value_or(0),
                          WithoutQuotes(Cell("Neighbor Description"))});
    return absl::OkStatus();
  }

  // A file that was cut lacks some switches' tables, and these are told by their makers' names.
  bool IsSwitch(const Neighbor& neighbor) const {
    if (const std::optional<NodeIndex> index = parser_.Find(ToString(neighbor.guid)))
      return parser_.topology().node(*index).is_switch();
    return neighbor.description.starts_with("MF0;") ||
           (neighbor.description.starts_with("Quantum") &&
            Has(neighbor.description, " Mellanox Technologies")) ||
           ParseNumber(neighbor.label).value_or(0) > kAdapterPortsMax;
  }

  // An adapter's label ends with its port, as in "B184D0F0/0/0/1". Only its own table explains a
  // switch's.
  std::optional<uint64_t> PortOf(const Neighbor& neighbor) const {
    const std::string_view label = neighbor.label;
    if (!IsSwitch(neighbor)) return ParseNumber(label.substr(label.rfind('/') + 1));
    const std::optional<NodeIndex> index = parser_.Find(ToString(neighbor.guid));
    const auto entry = index ? by_label_.find({*index, label}) : by_label_.end();
    return entry != by_label_.end() ? entry->second : ParseNumber(label);
  }

  absl::Status Connect(const Neighbor& neighbor) {
    const std::optional<uint64_t> number = PortOf(neighbor);
    if (!number) {
      parser_.Warn(fmt::format("this cable is left out, since the file does not list port {} of {}",
                               Quoted(neighbor.label), Quoted(neighbor.description)));
      parser_.AddUnlistedNeighbor(neighbor.near, neighbor.rate);
      return absl::OkStatus();
    }
    const MentionedPort port{IsSwitch(neighbor) ? NodeType::kSwitch : NodeType::kCa, neighbor.guid,
                             neighbor.description, *number, neighbor.lid};
    ASSIGN_OR_RETURN(const PortRef far, parser_.Mention(ToString(neighbor.guid), port));
    return parser_.AddListedCable(neighbor.near, far, neighbor.rate);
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
  parser.snapshot().held = FabricPart::kPortStates;
  NetDumpReader reader(parser);
  RETURN_IF_ERROR(parser.ReadLines(text, [&](std::string_view line) { return reader.Read(line); }));
  return reader.ConnectNeighbors();
}

}  // namespace madrigal::internal
