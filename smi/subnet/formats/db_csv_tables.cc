#include "madrigal/smi/subnet/formats/db_csv_tables.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal::db_csv {
namespace {

using Wide = PortCountersExtended;

absl::StatusOr<NodeIndex> NodeIn(const Row& row, ParserState& parser,
                                 std::string_view column = "NodeGUID") {
  ASSIGN_OR_RETURN(const uint64_t guid, row.Required(column));
  if (const std::optional<NodeIndex> index = parser.Find(ToString(Guid{guid}))) return *index;
  return Error(Code::kInvalidArgument, "the table NODES has no node {}", ToString(Guid{guid}));
}

absl::StatusOr<PortRef> PortIn(const Row& row, ParserState& parser, std::string_view port_column,
                               std::string_view node_column = "NodeGUID") {
  ASSIGN_OR_RETURN(const NodeIndex index, NodeIn(row, parser, node_column));
  ASSIGN_OR_RETURN(const uint64_t number, row.Required(port_column));
  const SubnetNode& node = parser.topology().node(index);
  if (number < node.ports.size() && (number > 0 || node.is_switch()))
    return PortRef{index, static_cast<PortNumber>(number)};
  return Error(Code::kInvalidArgument, "{} has no port {}", DescribeNode(node), number);
}

// Leaves `attribute` as it is if the row has none of the columns.
template <typename Attribute>
absl::Status FillIfGiven(const Row& row, std::span<const Column> columns,
                         std::optional<Attribute>& attribute) {
  Attribute filled = attribute.value_or(Attribute());
  ASSIGN_OR_RETURN(const bool is_given, row.Fill(columns, filled.bytes));
  if (is_given) attribute = filled;
  return absl::OkStatus();
}

absl::Status ReadNodeRow(const Row& row, ParserState& parser) {
  for (const std::string_view column : {"NodeGUID", "NodeType", "NumPorts"})
    RETURN_IF_ERROR(row.Required(column).status());
  NodeInfo info;
  RETURN_IF_ERROR(row.Fill(kNodeInfo, info.bytes).status());
  SubnetNode node = NodeWith(info);
  node.description = row.Text("NodeDesc");
  ASSIGN_OR_RETURN(const NodeIndex index,
                   parser.AddNode(ToString(node.guid), node, info.Get(NodeInfo::kPortCount)));
  parser.StateOfNode(index).info = info;
  // ibdiagnet lists the nodes as it finds them, beginning with its own.
  parser.SetOrigin(info.Get(NodeInfo::kPortGuid));
  return absl::OkStatus();
}

absl::Status ReadPortRow(const Row& row, ParserState& parser) {
  ASSIGN_OR_RETURN(const PortRef ref, PortIn(row, parser, "PortNum"));
  ASSIGN_OR_RETURN(const uint64_t guid, row.Required("PortGuid"));
  RETURN_IF_ERROR(row.CheckHasColumns(
      {"LID", "CapMsk", "PortState", "PortPhyState", "LinkWidthActv", "LinkSpeedActv"}));
  SubnetPort& port = parser.topology().port(ref);
  if (port.info) return absl::InvalidArgumentError("the table has a row for this port already");
  RETURN_IF_ERROR(FillIfGiven(row, kPortInfo, port.info));
  MlnxExtPortInfo mellanox;
  RETURN_IF_ERROR(row.Fill(kMellanoxSpeeds, mellanox.bytes).status());
  if (mellanox != MlnxExtPortInfo())
    parser.StateOfNode(ref.node).blocks.push_back(
        {{MlnxExtPortInfo::kId, ref.port}, mellanox.bytes});
  port.supports_fdr10 =
      (mellanox.Get(MlnxExtPortInfo::kLinkSpeedSupported) & MlnxExtPortInfo::kFdr10) != 0;
  if (!port.info || &port != &parser.topology().map().end_port(ref)) return absl::OkStatus();
  port.guid = Guid{guid};
  port.lid = port.info->Get(PortInfo::kLid);
  port.lmc = port.info->Get(PortInfo::kLmc);
  return absl::OkStatus();
}

absl::Status ReadExtendedPortRow(const Row& row, ParserState& parser) {
  ASSIGN_OR_RETURN(const PortRef ref, PortIn(row, parser, "PortNum"));
  Block block{};
  RETURN_IF_ERROR(row.Fill(kPortInfoExtended, block).status());
  parser.StateOfNode(ref.node).blocks.push_back({{PortInfoExtended::kId, ref.port}, block});
  return absl::OkStatus();
}

absl::Status ReadSwitchRow(const Row& row, ParserState& parser) {
  ASSIGN_OR_RETURN(const NodeIndex index, NodeIn(row, parser));
  SubnetNode& node = parser.topology().node(index);
  RETURN_IF_ERROR(FillIfGiven(row, kSwitchInfo, node.switch_info));
  node.enhanced_port0 = node.switch_info.value_or(SwitchInfo()).Get(SwitchInfo::kEnhancedPort0);
  return absl::OkStatus();
}

std::optional<LinkRate> RateAt(PortRef ref, ParserState& parser) {
  const SubnetMap& map = parser.topology().map();
  const std::optional<PortInfo>& info = map.port(ref).info;
  const std::optional<PortInfo>& capabilities = map.end_port(ref).info;
  if (!info || !capabilities) return std::nullopt;
  MlnxExtPortInfo mellanox;
  for (const auto& [key, block] : parser.StateOfNode(ref.node).blocks) {
    if (key == BlockKey{MlnxExtPortInfo::kId, ref.port}) mellanox.bytes = block;
  }
  return ActiveRate(*info, *capabilities, mellanox);
}

absl::Status ReadLinkRow(const Row& row, ParserState& parser) {
  ASSIGN_OR_RETURN(const PortRef near, PortIn(row, parser, "PortNum1", "NodeGuid1"));
  ASSIGN_OR_RETURN(const PortRef far, PortIn(row, parser, "PortNum2", "NodeGuid2"));
  if (near.port == 0) return absl::InvalidArgumentError("a switch's port 0 has no link");
  for (const PortRef end : {near, far}) {
    if (!parser.topology().port(end).info)
      parser.topology().AddGap({SubnetGap::Kind::kMissingAttribute, end, "PortInfo"});
  }
  const std::optional<LinkRate> rate = RateAt(near, parser);
  return parser.AddCableEnd({.near = near,
                             .far_id = ToString(parser.topology().node(far.node).guid),
                             .far_port = far.port,
                             .rate = rate ? rate : RateAt(far, parser)});
}

absl::Status ReadManagerRow(const Row& row, ParserState& parser) {
  ASSIGN_OR_RETURN(PortRef ref, PortIn(row, parser, "PortNumber"));
  if (parser.topology().node(ref.node).is_switch()) ref.port = 0;
  SmInfo info;
  RETURN_IF_ERROR(row.Fill(kSmInfo, info.bytes).status());
  parser.snapshot().managers.push_back({ref, info});
  return absl::OkStatus();
}

// Returns whether the row has any of the counters that begin at `first`.
absl::StatusOr<bool> FillByLabel(const Row& row, std::span<const FieldInfo> fields,
                                 const FieldInfo& first, std::string_view suffix, ByteSpan bytes) {
  bool has_any = false;
  for (const FieldInfo& field : fields) {
    if (field.bit < first.bit || field.format != FieldFormat::kDecimal) continue;
    const std::string name = std::string(field.label) + std::string(suffix);
    ASSIGN_OR_RETURN(const bool has, row.Fill(std::array{Column{name, field}}, bytes));
    has_any = has_any || has;
  }
  return has_any;
}

// Those that every agent has. One that the row lacks must not pass for zero.
absl::StatusOr<bool> HasEveryErrorCounter(const Row& row) {
  for (const FieldInfo& field : PortCounters::kFields) {
    if (field.bit < PortCounters::kSymbolErrors.bit || field.bit > PortCounters::kVl15Dropped.bit ||
        field.bit == PortCounters::kQp1Dropped.bit || field.format != FieldFormat::kDecimal)
      continue;
    ASSIGN_OR_RETURN(const std::optional<uint64_t> value, row.Number(field.label));
    if (!value) return false;
  }
  return true;
}

// The file does not say what the agent has, but it has no value for what the agent lacks.
absl::Status ReadCounterRow(const Row& row, ParserState& parser) {
  ASSIGN_OR_RETURN(const PortRef ref, PortIn(row, parser, "PortNumber"));
  PortCounters narrow;
  Wide wide;
  ASSIGN_OR_RETURN(const bool has_narrow, HasEveryErrorCounter(row));
  if (!has_narrow) return absl::OkStatus();
  RETURN_IF_ERROR(
      FillByLabel(row, PortCounters::kFields, PortCounters::kSymbolErrors, "", narrow.bytes)
          .status());
  ASSIGN_OR_RETURN(const bool has_traffic, row.Fill(kWideTraffic, wide.bytes));
  ASSIGN_OR_RETURN(const bool has_casts, row.Fill(kWideCasts, wide.bytes));
  ASSIGN_OR_RETURN(const bool has_errors,
                   FillByLabel(row, Wide::kFields, Wide::kSymbolErrors, "Ext", wide.bytes));
  ASSIGN_OR_RETURN(const std::optional<uint64_t> wait, row.Number("PortXmitWait"));
  PortSnapshot& port = parser.StateOfPort(ref);
  port.counters = narrow;
  if (has_traffic) port.extended_counters = wide;
  using Has = PerfCapabilities;
  const uint16_t width = has_casts ? Has::kExtendedWidth : Has::kExtendedWidthWithoutCastCounters;
  parser.StateOfNode(ref.node).performance_agent =
      ClassPortInfo()
          .Set(ClassPortInfo::kBaseVersion, 1)
          .Set(ClassPortInfo::kClassVersion, 1)
          .Set(ClassPortInfo::kCapabilityMask,
               static_cast<uint16_t>((has_traffic ? width : 0) | (wait ? Has::kTransmitWait : 0)))
          .Set(ClassPortInfo::kCapabilityMask2, has_errors ? Has::kExtendedErrorCounters : 0);
  RETURN_IF_ERROR(FillIfGiven(row, kReceiveDetails, port.receive_details));
  return FillIfGiven(row, kDiscardDetails, port.discard_details);
}

absl::Status ReadFirmwareRow(const Row& row, ParserState& parser) {
  ASSIGN_OR_RETURN(const NodeIndex index, NodeIn(row, parser));
  std::optional<GeneralInfo>& firmware = parser.StateOfNode(index).firmware;
  RETURN_IF_ERROR(FillIfGiven(row, kGeneralInfo, firmware));
  if (firmware && !row.Text("FWInfo_PSID").empty())
    firmware->Set(GeneralInfo::kPsid, std::string(row.Text("FWInfo_PSID")));
  return absl::OkStatus();
}

// Only the entries that are in use have a row, and those of one block follow each other.
absl::Status ReadPKeyRow(const Row& row, ParserState& parser) {
  ASSIGN_OR_RETURN(const PortRef ref, PortIn(row, parser, "LocalPortNum"));
  ASSIGN_OR_RETURN(const uint64_t block, row.Required("BlockNum"));
  ASSIGN_OR_RETURN(const uint64_t index, row.Required("Index"));
  ASSIGN_OR_RETURN(const uint64_t partition, row.Required("PKey"));
  ASSIGN_OR_RETURN(const uint64_t membership, row.Required("Membership"));
  if (block > UINT16_MAX / PKeyTable::kEntryCount || partition > UINT16_MAX)
    return absl::InvalidArgumentError("the block or the key is out of range");
  auto& blocks = parser.StateOfNode(ref.node).blocks;
  const BlockKey key{PKeyTable::kId, ref.port, static_cast<uint32_t>(block)};
  const auto same = [&](const auto& each) { return each.first == key; };
  const auto recent = std::span(blocks).last(std::min<size_t>(blocks.size(), 1024));
  const auto found = std::find_if(recent.rbegin(), recent.rend(), same);
  Block& bytes = found != recent.rend() ? found->second : blocks.emplace_back(key, Block()).second;
  auto table = PKeyTable::FromBytes(bytes);
  table.Put(index, static_cast<uint16_t>(partition | (membership != 0 ? kFullMemberBit : 0)));
  bytes = table.bytes;
  return absl::OkStatus();
}

constexpr Table kTables[] = {
    {"NODES", 0, ReadNodeRow},
    {"PORTS",
     FabricPart::kLids | FabricPart::kPortStates | FabricPart::kBestRates |
         FabricPart::kPortSettings,
     ReadPortRow},
    {"PORT_INFO_EXTENDED", 0, ReadExtendedPortRow},
    {"SWITCHES", 0, ReadSwitchRow},
    {"LINKS", 0, ReadLinkRow},
    {"SM_INFO", FabricPart::kManagers, ReadManagerRow},
    {"PM_INFO", FabricPart::kCounters, ReadCounterRow},
    {"NODES_INFO", FabricPart::kFirmware, ReadFirmwareRow},
    {"PKEY", FabricPart::kPartitions, ReadPKeyRow},
};

// Where a table has no row, ibdiagnet had no answer, and the twin must not make one up.
void NoteMissingRows(const Snapshot& snapshot, const SubnetNode& described, NodeSnapshot& node) {
  if (snapshot.Holds(FabricPart::kFirmware) && !node.firmware)
    node.unread.push_back({ClassAttribute::Of<GeneralInfo>(), {}, MadStatus::kBadAttribute});
  const auto is_p_keys = [](const auto& block) { return block.first.attribute == PKeyTable::kId; };
  if (snapshot.Holds(FabricPart::kPartitions) && std::ranges::none_of(node.blocks, is_p_keys))
    node.unread.push_back({ClassAttribute::Of<PKeyTable>()});
  if (!snapshot.Holds(FabricPart::kCounters)) return;
  if (!node.performance_agent)
    return node.unread.push_back({{ManagementClass::kPerformance, ClassPortInfo::kId}});
  for (uint32_t number = 1; number < described.ports.size(); ++number) {
    if (StateOf(described.ports[number]) <= PortState::kDown || node.ports[number].counters)
      continue;
    node.unread.push_back({ClassAttribute::Of<PortCounters>(), number});
    node.unread.push_back({ClassAttribute::Of<Wide>(), number});
  }
}

void NoteSwitchGaps(NodeIndex index, SubnetMapBuilder& topology) {
  const SubnetNode& node = topology.node(index);
  if (!node.is_switch()) return;
  if (!node.ports[0].info)
    topology.AddGap({SubnetGap::Kind::kMissingAttribute, {index, 0}, "PortInfo"});
  if (!node.switch_info)
    topology.AddGap({SubnetGap::Kind::kMissingAttribute, {index, 0}, "SwitchInfo"});
}

}  // namespace

std::span<const Table> Tables() { return kTables; }

void Complete(ParserState& parser) {
  Snapshot& snapshot = parser.snapshot();
  for (NodeIndex index = 0; index < snapshot.topology.nodes().size(); ++index) {
    NoteMissingRows(snapshot, snapshot.topology.nodes()[index], parser.StateOfNode(index));
    NoteSwitchGaps(index, snapshot.topology);
  }
}

}  // namespace madrigal::internal::db_csv
