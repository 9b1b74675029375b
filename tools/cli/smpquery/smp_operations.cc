#include "madrigal/tools/cli/smpquery/smp_operations.h"

#include "madrigal/al/base/status.h"
#include "madrigal/tools/cli/stock/field_json.h"
#include "madrigal/tools/cli/stock/field_text.h"
#include "madrigal/tools/cli/stock/smp_tables.h"

namespace madrigal::cli {

using namespace internal;

namespace {

bool IsSwitch(const NodeInfo& node) { return node.Get(NodeInfo::kNodeType) == NodeType::kSwitch; }

// NodeInfo, once it is known that the node has the port that was asked for.
absl::StatusOr<NodeInfo> NodeWithPort(const SmpQuery& query) {
  ASSIGN_OR_RETURN(const NodeInfo node, query.Get<NodeInfo>());
  if (query.port <= node.Get(NodeInfo::kPortCount)) return node;
  return Error(Code::kInvalidArgument, "{} has no port {}: its last is {}", query.target.text,
               query.port, node.Get(NodeInfo::kPortCount));
}

// The heading ends with the port number if the operation takes one.
template <typename Attribute>
absl::Status ShowFields(const SmpQuery& query, std::string_view title, std::string_view key,
                        bool per_port) {
  ASSIGN_OR_RETURN(const Attribute attribute, query.Get<Attribute>(per_port ? query.port : 0));
  query.invocation.Print("# {}: {}{}\n{}", title, query.target.text,
                         per_port ? fmt::format(" port {}", query.port) : "",
                         FieldLines(Attribute::kFields, attribute.bytes));
  query.result.Set(key, AttributeJson(attribute));
  return absl::OkStatus();
}

absl::Status ShowNodeInfo(const SmpQuery& query) {
  return ShowFields<NodeInfo>(query, "Node info", "node_info", false);
}

absl::Status ShowSwitchInfo(const SmpQuery& query) {
  absl::Status status = ShowFields<SwitchInfo>(query, "Switch info", "switch_info", false);
  if (!ResponseStatus(status) || IsSwitch(query.Get<NodeInfo>().value_or(
                                     NodeInfo().Set(NodeInfo::kNodeType, NodeType::kSwitch)))) {
    return status;
  }
  return WithContext("the target is not a switch", status);
}

absl::Status ShowMlnxExtPortInfo(const SmpQuery& query) {
  return ShowFields<MlnxExtPortInfo>(query, "MLNX ext Port info", "mlnx_ext_port_info", true);
}

absl::Status ShowNodeDescription(const SmpQuery& query) {
  ASSIGN_OR_RETURN(const NodeInfo node, query.Get<NodeInfo>());
  ASSIGN_OR_RETURN(const NodeDescription description, query.Get<NodeDescription>());
  const std::string text = description.Get(NodeDescription::kText);
  const std::string name = query.session.NameOf(node.Get(NodeInfo::kNodeGuid), text);
  query.invocation.Print("Node Description:{}{}\n",
                         std::string(32 - std::min<size_t>(name.size(), 31), '.'), name);
  query.result.Set("node_guid", ToString(node.Get(NodeInfo::kNodeGuid)))
      .Set("description", text)
      .Set("name", name);
  return absl::OkStatus();
}

absl::Status ShowPortInfo(const SmpQuery& query) {
  const uint32_t flag =
      query.invocation.arguments().Has("extended") ? PortInfo::kExtendedSpeedsModifier : 0;
  const absl::StatusOr<PortInfo> info = query.Get<PortInfo>(query.port | flag);
  if (ResponseStatus(info.status())) RETURN_IF_ERROR(NodeWithPort(query).status());
  RETURN_IF_ERROR(info.status());
  query.invocation.Print(
      "# Port info: {} port {}\n{}", query.target.text, query.port,
      PortInfoLines(info->bytes, query.session.show_keys, query.session.version));
  query.result.Set("port_info", AttributeJson(*info, query.session.show_keys));
  return absl::OkStatus();
}

absl::Status ShowPortInfoExtended(const SmpQuery& query) {
  ASSIGN_OR_RETURN(const NodeInfo node, query.Get<NodeInfo>());
  ASSIGN_OR_RETURN(const PortInfo info, query.Get<PortInfo>(IsSwitch(node) ? 0 : query.port));
  if ((info.Get(PortInfo::kCapabilityMask) & PortInfo::kHasCapabilityMask2) == 0 ||
      (info.Get(PortInfo::kCapabilityMask2) & PortInfo::kHasPortInfoExtended) == 0) {
    return Error(Code::kUnimplemented,
                 "{} has no PortInfoExtended, according to its capability masks",
                 query.target.text);
  }
  return ShowFields<PortInfoExtended>(query, "Port info Extended", "port_info_extended", true);
}

// Prints whole rows of a table that comes in blocks, as far as its capacity.
template <typename Table>
absl::Status ShowRows(const SmpQuery& query, std::string_view noun, size_t capacity,
                      uint32_t modifier, size_t per_row) {
  constexpr int kDigits = 2 * Table::kSize / Table::kEntryCount;
  Json entries = Json::Array();
  for (uint32_t block = 0; block * Table::kEntryCount < capacity; ++block) {
    ASSIGN_OR_RETURN(const Table table, query.Get<Table>(modifier | block));
    const size_t first = block * Table::kEntryCount;
    AppendEntries(entries, table, capacity - first);
    for (size_t row = first; row < std::min(capacity, first + Table::kEntryCount); row += per_row) {
      query.invocation.Print("{:4}:", row);
      for (size_t index = row; index < row + per_row; ++index) {
        query.invocation.Print(" 0x{:0{}x}", static_cast<uint64_t>(table.At(index)), kDigits);
      }
      query.invocation.Print("\n");
    }
  }
  query.invocation.Print("{} {} capacity for this port\n", capacity, noun);
  query.result.Set("capacity", capacity).Set(noun, std::move(entries));
  return absl::OkStatus();
}

absl::Status ShowPKeys(const SmpQuery& query) {
  ASSIGN_OR_RETURN(const NodeInfo node, NodeWithPort(query));
  size_t capacity = node.Get(NodeInfo::kPartitionCap);
  if (IsSwitch(node) && query.port != 0) {
    ASSIGN_OR_RETURN(const SwitchInfo info, query.Get<SwitchInfo>());
    capacity = info.Get(SwitchInfo::kPartitionEnforcementCap);
  }
  return ShowRows<PKeyTable>(query, "pkeys", capacity, query.port << 16, 8);
}

absl::Status ShowGuids(const SmpQuery& query) {
  ASSIGN_OR_RETURN(const PortInfo info, query.Get<PortInfo>());
  return ShowRows<GuidInfo>(query, "guids", info.Get(PortInfo::kGuidCap), 0, 2);
}

absl::Status ShowSlToVl(const SmpQuery& query) {
  ASSIGN_OR_RETURN(const NodeInfo node, NodeWithPort(query));
  query.invocation.Print("# SL2VL table: {}\n#                 SL: |", query.target.text);
  for (size_t sl = 0; sl < SlToVlTable::kEntryCount; ++sl) query.invocation.Print("{:2}|", sl);
  query.invocation.Print("\n");
  const uint32_t output = IsSwitch(node) ? query.port : 0;
  Json rows = Json::Array();
  for (uint32_t input = 0; input <= (IsSwitch(node) ? node.Get(NodeInfo::kPortCount) : 0U);
       ++input) {
    ASSIGN_OR_RETURN(const SlToVlTable table, query.Get<SlToVlTable>(input << 8 | output));
    query.invocation.Print("ports: in {:2}, out {:2}: {}\n", input, output, SlToVlRow(table));
    rows.Append(Json::Object()
                    .Set("input_port", input)
                    .Set("output_port", output)
                    .Set("vls", AttributeJson(table)));
  }
  query.result.Set("sl_to_vl", std::move(rows));
  return absl::OkStatus();
}

absl::Status ShowArbitration(const SmpQuery& query, std::string_view title, std::string_view key,
                             uint32_t first_block, size_t capacity) {
  constexpr size_t kPerBlock = VlArbitrationTable::kEntryCount;
  Json entries = Json::Array();
  if (capacity > 0) query.invocation.Print("# {} priority VL Arbitration Table:", title);
  for (uint32_t block = 0; block < 2 && block * kPerBlock < capacity; ++block) {
    ASSIGN_OR_RETURN(const auto table,
                     query.Get<VlArbitrationTable>((first_block + block) << 16 | query.port));
    const size_t count = std::min(capacity - block * kPerBlock, kPerBlock);
    std::string vls;
    std::string weights;
    for (size_t index = 0; index < count; ++index) {
      vls += fmt::format("0x{:<2X}|", table.VlAt(index));
      weights += fmt::format("0x{:<2X}|", table.WeightAt(index));
    }
    query.invocation.Print("\nVL    : |{}\nWEIGHT: |{}\n", vls, weights);
    AppendEntries(entries, table, count);
  }
  query.result.Set(key, std::move(entries));
  return absl::OkStatus();
}

absl::StatusOr<bool> IsBasePort0(const SmpQuery& query) {
  if (query.port != 0) return false;
  ASSIGN_OR_RETURN(const NodeInfo node, query.Get<NodeInfo>());
  if (!IsSwitch(node)) return false;
  ASSIGN_OR_RETURN(const SwitchInfo info, query.Get<SwitchInfo>());
  return !info.Get(SwitchInfo::kEnhancedPort0);
}

absl::Status ShowVlArbitration(const SmpQuery& query) {
  ASSIGN_OR_RETURN(const bool has_none, IsBasePort0(query));
  ASSIGN_OR_RETURN(const PortInfo info, has_none ? PortInfo() : query.Get<PortInfo>(query.port));
  const uint8_t low = info.Get(PortInfo::kVlArbitrationLowCap);
  const uint8_t high = info.Get(PortInfo::kVlArbitrationHighCap);
  if (has_none) {
    query.invocation.Print("# No VLArbitration tables (BSP0): {} port 0\n", query.target.text);
  } else {
    query.invocation.Print("# VLArbitration tables: {} port {} LowCap {} HighCap {}\n",
                           query.target.text, query.port, low, high);
  }
  RETURN_IF_ERROR(
      ShowArbitration(query, "Low", "low_priority", VlArbitrationTable::kFirstLowBlock, low));
  return ShowArbitration(query, "High", "high_priority", VlArbitrationTable::kFirstHighBlock, high);
}

constexpr SmpOperation kOperations[] = {
    {"NodeInfo", "NI", false, ShowNodeInfo},
    {"NodeDesc", "ND", false, ShowNodeDescription},
    {"PortInfo", "PI", true, ShowPortInfo},
    {"PortInfoExtended", "PIE", true, ShowPortInfoExtended},
    {"SwitchInfo", "SI", false, ShowSwitchInfo},
    {"PKeyTable", "PKeys", true, ShowPKeys},
    {"SL2VLTable", "SL2VL", true, ShowSlToVl},
    {"VLArbitration", "VLArb", true, ShowVlArbitration},
    {"GUIDInfo", "GI", false, ShowGuids},
    {"MlnxExtPortInfo", "MEPI", true, ShowMlnxExtPortInfo},
};

}  // namespace

std::span<const SmpOperation> SmpOperations() { return kOperations; }

}  // namespace madrigal::cli
