#include "madrigal/smi/subnet/formats/snapshot_reader.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/link_codes.h"
#include "madrigal/smi/subnet/formats/snapshot_layouts.h"

namespace madrigal::internal {
namespace {

// Several times a switch of 254 ports whose maps all differ.
constexpr size_t kSnapshotBlockBytesMax = size_t{16} << 20;

absl::Status Damaged(std::string_view what) {
  return Error(Code::kDataLoss, "the snapshot is damaged: {}", what);
}

template <typename Attribute>
void Load(const std::optional<ByteView>& bytes, std::optional<Attribute>& attribute) {
  if (bytes) attribute = Attribute::FromBytes(*bytes);
}

PortRef RefOf(stored::Place place) { return {place.node, place.port}; }

// A later release may know a rate that this one does not.
std::optional<LinkRate> RateOf(const std::optional<stored::Rate>& rate) {
  if (!rate || rate->speed >= kSpeedCodes.size() ||
      std::ranges::count(kWidthCodes, LinkWidth{rate->lanes}, &WidthCode::width) == 0)
    return std::nullopt;
  return LinkRate{LinkWidth{rate->lanes}, LinkSpeed{rate->speed}};
}

void LoadPort(const stored::Port& from, SubnetPort& port, PortSnapshot& state) {
  port = {.guid = Guid{from.guid},
          .lid = Lid{from.lid},
          .lmc = static_cast<uint8_t>(from.lmc % 8),
          .rate = RateOf(from.rate),
          .peer = from.peer ? RefOf(*from.peer) : PortRef(),
          .supports_fdr10 = from.supports_fdr10};
  Load(from.info, port.info);
  Load(from.counters, state.counters);
  Load(from.extended_counters, state.extended_counters);
  Load(from.receive_details, state.receive_details);
  Load(from.discard_details, state.discard_details);
}

void LoadState(const stored::Node& from, NodeSnapshot& state) {
  Load(from.info, state.info);
  Load(from.usual_sl_to_vl, state.usual_sl_to_vl);
  Load(from.performance_agent, state.performance_agent);
  Load(from.firmware, state.firmware);
  if (const std::optional<ByteView>& table = from.linear_forwarding)
    state.linear_forwarding.emplace(table->begin(), table->end());
  state.blocks.reserve(from.blocks.size());
  for (const auto& [attribute, port, block, bytes] : from.blocks)
    state.blocks.push_back({{AttributeId{attribute}, port, block}, BlockOf(bytes)});
  for (const auto& [management_class, attribute, selector, refusal] : from.unread) {
    state.unread.push_back({{ManagementClass{management_class}, AttributeId{attribute}},
                            selector,
                            refusal ? std::optional(MadStatus{*refusal}) : std::nullopt});
  }
}

class SnapshotReader {
 public:
  explicit SnapshotReader(InputFile& file) : file_(file) {}

  absl::StatusOr<Snapshot> Read() && {
    RETURN_IF_ERROR(Take(stored::kSnapshotMagic.size()).status());
    ASSIGN_OR_RETURN(const ByteView version_bytes, Take(sizeof(uint32_t)));
    if (const uint32_t version = Decode<uint32_t>(version_bytes).value_or(0);
        version != stored::kSnapshotVersion) {
      return Error(Code::kUnimplemented,
                   "it is a snapshot of version {}, and this release reads only version {}",
                   version, stored::kSnapshotVersion);
    }
    while (!has_ended_) RETURN_IF_ERROR(ReadBlock());
    // The checksum of a compressed file comes last.
    ASSIGN_OR_RETURN(const std::string_view rest, file_.Peek(1));
    if (!rest.empty()) return Damaged("something follows its end");
    RETURN_IF_ERROR(CheckReferences());
    if (const std::vector<std::string> unread = DescribeUnread(snapshot_); !unread.empty()) {
      snapshot_.topology.Warn(
          fmt::format("when the snapshot was taken, {}{}", unread[0],
                      unread.size() > 1 ? fmt::format("; {} more such", unread.size() - 1) : ""));
    }
    return std::move(snapshot_);
  }

 private:
  absl::StatusOr<ByteView> Take(size_t size) {
    taken_ += size;
    if (taken_ > kSnapshotBytesMax) {
      return Error(Code::kResourceExhausted, "unpacked, it is larger than the limit of {} MiB",
                   kSnapshotBytesMax >> 20);
    }
    ASSIGN_OR_RETURN(const std::string_view bytes, file_.Peek(size));
    if (bytes.size() < size) return Error(Code::kDataLoss, "the snapshot is cut short");
    file_.Skip(size);
    return AsBytes(bytes).first(size);
  }

  absl::Status ReadBlock() {
    ASSIGN_OR_RETURN(const ByteView header_bytes, Take(stored::BlockHeader::kSize));
    const auto header = Decode<stored::BlockHeader>(header_bytes).value_or(stored::BlockHeader());
    if (header.size == 0 || header.size > kSnapshotBlockBytesMax)
      return Damaged("a block has an impossible size");
    ASSIGN_OR_RETURN(const ByteView body, Take(header.size));
    switch (header.type) {
      case stored::BlockType::kNode:
        return AddDecoded<stored::Node>(body);
      case stored::BlockType::kManager:
        return AddDecoded<stored::Manager>(body);
      case stored::BlockType::kGroup:
        return AddDecoded<stored::Group>(body);
      case stored::BlockType::kService:
        return AddDecoded<stored::Service>(body);
      case stored::BlockType::kEnd:
        return AddDecoded<stored::End>(body);
    }
    return absl::OkStatus();  // A later release's.
  }

  template <typename Body>
  absl::Status AddDecoded(ByteView bytes) {
    const std::optional<Body> body = Decode<Body>(bytes);
    return body ? Add(*body) : Damaged("a block ends too soon");
  }

  absl::Status Add(const stored::Node& from) {
    if (from.ports.empty() || from.description.size() > NodeDescription::kSize ||
        from.linear_forwarding.value_or(ByteView()).size() > Raw(kFirstMulticastLid))
      return Damaged("a node has an impossible size");
    SubnetNode node{.type = NodeType{from.type},
                    .guid = Guid{from.guid},
                    .system_image_guid = Guid{from.system_image_guid},
                    .vendor_id = from.vendor_id,
                    .device_id = from.device_id,
                    .description = from.description};
    Load(from.switch_info, node.switch_info);
    node.enhanced_port0 = node.switch_info.value_or(SwitchInfo()).Get(SwitchInfo::kEnhancedPort0);
    SubnetMapBuilder& topology = snapshot_.topology;
    ASSIGN_OR_RETURN(const NodeIndex index,
                     topology.AddNode(std::move(node), from.ports.size() - 1));
    NodeSnapshot& state = snapshot_.nodes.emplace_back();
    state.ports.resize(from.ports.size());
    for (size_t number = 0; number < from.ports.size(); ++number)
      LoadPort(from.ports[number], topology.node(index).ports[number], state.ports[number]);
    LoadState(from, state);
    for (const auto& [kind, port, detail, far_guid, far_port] : from.gaps) {
      if (kind <= Raw(SubnetGap::Kind::kDuplicateGuid))
        topology.AddGap({SubnetGap::Kind{kind}, {index, port}, detail, Guid{far_guid}, far_port});
    }
    return absl::OkStatus();
  }

  absl::Status Add(const stored::Manager& from) {
    snapshot_.managers.push_back({RefOf(from.place), SmInfo::FromBytes(from.info)});
    return absl::OkStatus();
  }

  absl::Status Add(const stored::Group& from) {
    snapshot_.groups.push_back(McMemberRecord::FromBytes(from.bytes));
    return absl::OkStatus();
  }

  absl::Status Add(const stored::Service& from) {
    snapshot_.services.push_back(ServiceRecord::FromBytes(from.bytes));
    return absl::OkStatus();
  }

  absl::Status Add(const stored::End& from) {
    if (!IsEndPort(RefOf(from.origin))) return Damaged("it was taken from no port of its own");
    has_ended_ = true;
    snapshot_.taken_at = std::chrono::sys_seconds(std::chrono::seconds(from.taken_at));
    snapshot_.topology.set_origin(RefOf(from.origin));
    snapshot_.held = from.held & FabricPart::kAll;
    for (const auto& [parts, reason] : from.omissions)
      snapshot_.omissions.push_back({parts, reason});
    return absl::OkStatus();
  }

  bool Exists(PortRef ref) const {
    const std::vector<SubnetNode>& nodes = snapshot_.topology.nodes();
    return ref.node < nodes.size() && ref.port < nodes[ref.node].ports.size();
  }
  bool IsEndPort(PortRef ref) const {
    return Exists(ref) && snapshot_.topology.nodes()[ref.node].is_switch() == (ref.port == 0);
  }

  absl::Status CheckReferences() const {
    const SubnetMap& map = snapshot_.topology.map();
    for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
      for (size_t number = 0; number < map.nodes[index].ports.size(); ++number) {
        const PortRef ref{index, static_cast<PortNumber>(number)};
        const PortRef peer = map.port(ref).peer;
        if (peer && (number == 0 || peer == ref || !Exists(peer) || map.port(peer).peer != ref))
          return Damaged("the ends of a cable do not agree");
      }
    }
    const auto is_placed = [&](const SubnetGap& gap) { return Exists(gap.port); };
    const auto is_seated = [&](const ManagerSnapshot& each) { return IsEndPort(each.port); };
    if (std::ranges::all_of(map.gaps, is_placed) &&
        std::ranges::all_of(snapshot_.managers, is_seated))
      return absl::OkStatus();
    return Damaged("it names a port that it does not have");
  }

  InputFile& file_;
  Snapshot snapshot_;
  size_t taken_ = 0;
  bool has_ended_ = false;
};

}  // namespace

absl::StatusOr<bool> IsSnapshot(InputFile& file) {
  ASSIGN_OR_RETURN(const std::string_view start, file.Peek(stored::kSnapshotMagic.size()));
  return start.starts_with(stored::kSnapshotMagic);
}

absl::StatusOr<Snapshot> ReadSnapshot(InputFile& file) { return SnapshotReader(file).Read(); }

}  // namespace madrigal::internal
