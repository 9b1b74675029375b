#include "madrigal/smi/subnet/snapshot/table_reader.h"

#include <list>

#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

// Enough to fill the sweep's window several times over. Each node's tables are then read close
// together in time, so that a manager's sweep is less likely to fall between them.
constexpr size_t kEndPortsAtOnce = 128;

constexpr uint32_t BlocksFor(size_t entries, size_t entries_in_block) {
  return static_cast<uint32_t>((entries + entries_in_block - 1) / entries_in_block);
}

bool IsAllZeros(const Block& block) { return block == Block(); }

// Gets of one attribute, of which each waits for the one before. So the requests of a whole
// subnet, which are millions, never queue at once.
struct Series {
  AttributeId attribute;
  uint32_t count;
  absl::AnyInvocable<uint32_t(uint32_t index) const> modifier;
  // It may raise the count.
  absl::AnyInvocable<void(Series& series, uint32_t index, const Block& answer)> take;
};

// Asks one end port. A switch's port 0 answers for all its ports.
class EndPortReader {
 public:
  EndPortReader(SmpBatch& batch, Snapshot& snapshot, PortRef ref,
                const std::function<void()>& on_done)
      : batch_(batch),
        on_done_(on_done),
        snapshot_(snapshot),
        ref_(ref),
        target_(batch.AddTarget(RouteTo(snapshot.topology.map(), ref))),
        described_(snapshot.topology.nodes()[ref.node]),
        node_(snapshot.nodes[ref.node]) {}

  void Begin(Lid highest_group) {
    const PortInfo own = described_.ports[ref_.port].info.value_or(PortInfo());
    ReadOne(NodeInfo::kId,
            [this](const Block& answer) { OnNodeInfo(NodeInfo::FromBytes(answer)); });
    if ((own.Get(PortInfo::kCapabilityMask) & PortInfo::kIsSm) != 0) ReadManager();
    if ((own.Get(PortInfo::kCapabilityMask) & PortInfo::kHasSlMapping) != 0) ReadSlToVlMaps();
    ReadPortBlocks(own);
    if (!described_.is_switch() || !described_.switch_info) return;
    ReadLinearForwarding(*described_.switch_info);
    ReadMulticastForwarding(*described_.switch_info, highest_group);
  }

 private:
  struct Wanted {
    uint32_t modifier;
    BlockKey key;
  };

  void Start(Series series) {
    if (series.count == 0) return;
    ++open_series_count_;
    Ask(series_.emplace_back(std::move(series)), 0);
  }

  void Ask(Series& series, uint32_t index) {
    batch_.Ask(target_, {series.attribute, series.modifier(index)},
               [this, &series, index](const absl::StatusOr<Mad>& response) {
                 OnAnswer(series, index, response);
               });
  }

  void OnAnswer(Series& series, uint32_t index, const absl::StatusOr<Mad>& response) {
    if (response.ok()) series.take(series, index, BlockOf(response->data()));
    const bool goes_on = response.ok() || NoteUnread(series, index, response.status());
    if (goes_on && index + 1 < series.count) return Ask(series, index + 1);
    if (--open_series_count_ > 0) return;
    series_.clear();
    lists_.clear();
    on_done_();
  }

  // Returns whether the rest of the series is worth asking for.
  bool NoteUnread(const Series& series, uint32_t index, const absl::Status& error) {
    // Discovery had the NodeInfo. It was asked again only for the size of the P_Key table.
    if (series.attribute == NodeInfo::kId) {
      node_.unread.push_back({ClassAttribute::Of<PKeyTable>()});
      return false;
    }
    const std::optional<MadStatus> refusal = ResponseStatus(error);
    const bool lacks_it = index == 0 && refusal == MadStatus::kBadAttribute;
    node_.unread.push_back({{ManagementClass::kSubnetLidRouted, series.attribute},
                            lacks_it ? std::nullopt : std::optional(series.modifier(index)),
                            refusal});
    return !lacks_it;
  }

  void ReadOne(AttributeId attribute, std::function<void(const Block&)> take) {
    Start({attribute, 1, [](uint32_t) { return 0U; },
           [take = std::move(take)](Series&, uint32_t, const Block& answer) { take(answer); }});
  }

  // They must all be of one attribute.
  void ReadBlocks(std::vector<Wanted> wanted) {
    if (wanted.empty()) return;
    const std::vector<Wanted>& kept = lists_.emplace_back(std::move(wanted));
    Start({kept[0].key.attribute, static_cast<uint32_t>(kept.size()),
           [&kept](uint32_t index) { return kept[index].modifier; },
           [this, &kept](Series&, uint32_t index, const Block& answer) {
             node_.blocks.emplace_back(kept[index].key, answer);
           }});
  }

  // Each of a switch's ports, or the one port of an adapter.
  std::vector<PortNumber> Ports() const {
    std::vector<PortNumber> ports{ref_.port};
    for (size_t port = 1; described_.is_switch() && port < described_.ports.size(); ++port)
      ports.push_back(static_cast<PortNumber>(port));
    return ports;
  }
  // An adapter's tables are those of the port that the SMP comes in by.
  uint32_t InModifier(PortNumber port) const { return described_.is_switch() ? port : 0; }

  void OnNodeInfo(const NodeInfo& info) {
    // Its GUIDs are in the map.
    node_.info = NodeInfo(info)
                     .Set(NodeInfo::kSystemImageGuid, {})
                     .Set(NodeInfo::kNodeGuid, {})
                     .Set(NodeInfo::kPortGuid, {})
                     .Set(NodeInfo::kLocalPort, 0);
    const uint16_t guard_capacity =
        described_.switch_info.value_or(SwitchInfo()).Get(SwitchInfo::kPartitionEnforcementCap);
    std::vector<Wanted> wanted;
    for (const PortNumber port : Ports()) {
      const size_t capacity =
          port == ref_.port ? info.Get(NodeInfo::kPartitionCap) : guard_capacity;
      for (uint32_t block = 0; block < BlocksFor(capacity, PKeyTable::kEntryCount); ++block)
        wanted.push_back({InModifier(port) << 16 | block, {PKeyTable::kId, port, block}});
    }
    ReadBlocks(std::move(wanted));
  }

  void ReadManager() {
    ReadOne(SmInfo::kId, [this](const Block& answer) {
      snapshot_.managers.push_back({ref_, SmInfo::FromBytes(answer).Set(SmInfo::kSmKey, 0)});
    });
  }

  void ReadPortBlocks(const PortInfo& own) {
    const bool has_extended =
        (own.Get(PortInfo::kCapabilityMask) & PortInfo::kHasCapabilityMask2) != 0 &&
        (own.Get(PortInfo::kCapabilityMask2) & PortInfo::kHasPortInfoExtended) != 0;
    std::vector<Wanted> arbitration;
    std::vector<Wanted> extended;
    std::vector<Wanted> mellanox;
    for (const PortNumber number : Ports()) {
      const SubnetPort& port = described_.ports[number];
      if (number == 0 && !described_.enhanced_port0) continue;
      for (const uint32_t block : ArbitrationBlocksOf(port.info.value_or(PortInfo())))
        arbitration.push_back(
            {block << 16 | InModifier(number), {VlArbitrationTable::kId, number, block}});
      if (has_extended && port.peer) extended.push_back({number, {PortInfoExtended::kId, number}});
      if (port.supports_fdr10) mellanox.push_back({number, {MlnxExtPortInfo::kId, number}});
    }
    for (std::vector<Wanted>* wanted : {&arbitration, &extended, &mellanox})
      ReadBlocks(std::move(*wanted));
  }

  // A switch has a map for each pair of ports, and on most all are the same.
  void ReadSlToVlMaps() {
    const auto inputs = static_cast<uint32_t>(described_.is_switch() ? described_.ports.size() : 1);
    const uint32_t first_output = described_.is_switch() && !described_.enhanced_port0 ? 1 : 0;
    const auto modifier = [=](uint32_t index) {
      return index % inputs << 8 | (first_output + index / inputs);
    };
    Start({SlToVlTable::kId, inputs * (inputs - first_output), modifier,
           [this, modifier](Series&, uint32_t index, const Block& answer) {
             const auto map = SlToVlTable::FromBytes(answer);
             if (!node_.usual_sl_to_vl) node_.usual_sl_to_vl = map;
             if (map == node_.usual_sl_to_vl) return;
             const uint32_t pair = described_.is_switch() ? modifier(index) : ref_.port * 0x101U;
             node_.blocks.emplace_back(
                 BlockKey{SlToVlTable::kId, static_cast<PortNumber>(pair), pair >> 8},
                 BlockOf(map.bytes));
           }});
  }

  void ReadLinearForwarding(const SwitchInfo& info) {
    using Table = LinearForwardingTable;
    const size_t size =
        std::min<size_t>({Raw(info.Get(SwitchInfo::kLinearFdbTop)) + 1U,
                          info.Get(SwitchInfo::kLinearFdbCap), Raw(kFirstMulticastLid)});
    const uint32_t count = BlocksFor(size, Table::kEntryCount);
    std::vector<PortNumber>& table =
        node_.linear_forwarding.emplace(count * Table::kEntryCount, Table::kNoRoute);
    Start({Table::kId, count, [](uint32_t index) { return index; },
           [&table](Series&, uint32_t index, const Block& answer) {
             std::ranges::copy(answer, &table[index * Table::kEntryCount]);
           }});
  }

  // A switch need not say how much of its table is in use. Managers give out the lowest MLIDs, so
  // the table is then read as far as the SA's groups, and on from there until a block is empty.
  void ReadMulticastForwarding(const SwitchInfo& info, Lid highest_group) {
    using Table = MulticastForwardingTable;
    const Lid top = info.Get(SwitchInfo::kMulticastFdbTop);
    const bool is_known = top >= kLastUnicastLid;
    const uint32_t positions = BlocksFor(described_.ports.size(), 16);
    const uint32_t most =
        positions *
        std::min(BlocksFor(info.Get(SwitchInfo::kMulticastFdbCap), Table::kEntryCount), 512U);
    const size_t entries = size_t{Raw(is_known ? top : highest_group)} - Raw(kLastUnicastLid);
    Start(
        {Table::kId, std::min(most, positions * BlocksFor(entries, Table::kEntryCount)),
         [=](uint32_t index) { return index % positions << 28 | index / positions; },
         [=, this](Series& series, uint32_t index, const Block& answer) {
           if (IsAllZeros(answer)) return;
           node_.blocks.emplace_back(
               BlockKey{Table::kId, static_cast<PortNumber>(index % positions), index / positions},
               answer);
           if (!is_known)
             series.count =
                 std::max(series.count, std::min(most, (index / positions + 2) * positions));
         }});
  }

  SmpBatch& batch_;
  const std::function<void()>& on_done_;
  Snapshot& snapshot_;
  const PortRef ref_;
  const QueryBatch::Target target_;
  const SubnetNode& described_;
  NodeSnapshot& node_;
  size_t open_series_count_ = 0;
  std::list<Series> series_;
  std::list<std::vector<Wanted>> lists_;
};

}  // namespace

absl::Status ReadTables(SmpQueryService& smp, Snapshot& snapshot) {
  Lid highest_group = kFirstMulticastLid;
  for (const McMemberRecord& group : snapshot.groups)
    highest_group = std::max(highest_group, group.Get(McMemberRecord::kMlid));
  const std::vector<PortRef> ports = EndPortsOf(snapshot.topology.map());
  std::deque<EndPortReader> readers;
  SmpBatch* running = nullptr;
  const std::function<void()> begin_next = [&] {
    if (const size_t next = readers.size(); next < ports.size())
      readers.emplace_back(*running, snapshot, ports[next], begin_next).Begin(highest_group);
  };
  return smp.Run([&](SmpBatch& batch) {
    running = &batch;
    for (size_t count = 0; count < kEndPortsAtOnce; ++count) begin_next();
  });
}

}  // namespace madrigal::internal
