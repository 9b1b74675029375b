#include "madrigal/smi/subnet/formats/lst_reader.h"

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/formats/link_words.h"

namespace madrigal::internal {
namespace {

struct LstEnd {
  std::string id() const { return ToString(node.guid); }

  SubnetNode node;
  uint64_t port_count = 0;
  uint32_t revision = 0;
  Guid port_guid{};
  uint64_t lid = 0;
  uint64_t port = 0;
  bool runs_master = false;
};

NodeType TypeOfLstWord(std::string_view word) {
  if (word == "SW") return NodeType::kSwitch;
  return EqualsIgnoringCase(word, "Rt") || word == "RTR" ? NodeType::kRouter : NodeType::kCa;
}

absl::StatusOr<LstEnd> TakeLstEnd(Scanner& scanner) {
  const std::string_view start = scanner.Blanks().rest();
  const auto number = [&](std::string_view key) { return scanner.Blanks().Expect(key).Hex(); };
  const auto [type, mark] = SplitOnce(scanner.Expect("{").Word(), '-');
  LstEnd end{.node = {.type = TypeOfLstWord(type)}, .runs_master = mark == "SM"};
  end.port_count = number("Ports:");
  end.node.system_image_guid = Guid{number("SystemGUID:")};
  end.node.guid = Guid{number("NodeGUID:")};
  end.port_guid = Guid{number("PortGUID:")};
  end.node.vendor_id = static_cast<uint32_t>(number("VenID:"));
  // At the far end OpenSM widens the id before it swaps its bytes.
  const uint64_t device_id = number("DevID:");
  end.node.device_id = static_cast<uint16_t>(device_id > UINT16_MAX ? device_id >> 16 : device_id);
  end.revision = static_cast<uint32_t>(number("Rev:"));
  end.node.description = scanner.Blanks().Expect("{").Until("} LID:");
  end.lid = scanner.Hex();
  end.port = number("PN:");
  if (scanner.Blanks().Expect("}").ok()) return end;
  return Error(Code::kInvalidArgument, "expected the whole of a link's end in {}", Quoted(start));
}

absl::StatusOr<PortRef> DefineLstEnd(const LstEnd& end, ParserState& parser) {
  if (end.port > end.port_count) {
    return Error(Code::kInvalidArgument, "there is no port {} on a node with {}", end.port,
                 Counted(end.port_count, "port", "ports"));
  }
  if (!parser.Find(end.id())) {
    ASSIGN_OR_RETURN(const NodeIndex index, parser.AddNode(end.id(), end.node, end.port_count));
    parser.StateOfNode(index).info = NodeInfo().Set(NodeInfo::kRevision, end.revision);
  }
  ASSIGN_OR_RETURN(const PortRef ref,
                   parser.Mention(end.id(), {end.node.type, end.port_guid, "", end.port, end.lid}));
  // The mark says that the port's LID is its manager's, so it is also on ports that have neither.
  std::vector<ManagerSnapshot>& managers = parser.snapshot().managers;
  if (end.runs_master && IsUnicast(LidFromFile(end.lid)) && managers.empty()) {
    parser.SetOrigin(end.port_guid);
    managers.push_back(
        {{ref.node, parser.topology().node(ref.node).is_switch() ? PortNumber{0} : ref.port},
         SmInfo().Set(SmInfo::kGuid, end.port_guid).Set(SmInfo::kState, SmState::kMaster)});
  }
  return ref;
}

absl::Status ReadLstLine(std::string_view line, ParserState& parser) {
  Scanner scanner(line);
  ASSIGN_OR_RETURN(const LstEnd near, TakeLstEnd(scanner));
  ASSIGN_OR_RETURN(const LstEnd far, TakeLstEnd(scanner));
  const std::string_view link = scanner.rest();
  if (!Has(link, "SPD="))
    return Error(Code::kInvalidArgument, "expected PHY=, LOG= and SPD= in {}", Quoted(link));
  ASSIGN_OR_RETURN(const PortState state, ParsePortState(WordAfter(link, "LOG=")));
  ASSIGN_OR_RETURN(const PortRef ref, DefineLstEnd(near, parser));
  ASSIGN_OR_RETURN(const PortRef far_ref, DefineLstEnd(far, parser));
  if (state == PortState::kDown) return absl::OkStatus();
  // ibdiagnet lists a link from one end only.
  parser.StateOfPort(ref).state = state;
  return parser.AddListedCable(
      ref, far_ref, ReadLinkRate(WordAfter(link, "PHY="), WordAfter(link, "SPD="), parser));
}

}  // namespace

bool IsLstLine(std::string_view line) { return line.starts_with('{') && Has(line, " Ports:"); }

absl::Status ReadLst(std::string_view text, ParserState& parser) {
  parser.snapshot().held = FabricPart::kPortStates;
  return parser.ReadLines(text, [&](std::string_view line) -> absl::StatusOr<bool> {
    if (!IsLstLine(line)) return false;
    RETURN_IF_ERROR(ReadLstLine(line, parser));
    return true;
  });
}

}  // namespace madrigal::internal
