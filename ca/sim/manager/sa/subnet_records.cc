// The SA records that are read straight from the nodes.

#include "madrigal/ca/sim/manager/sa/directory.h"

namespace madrigal::internal {
namespace {

// One end port, with what is asked about it.
template <typename Record>
struct Lister {
  const Listing& listing;
  const SimSubnet& subnet;
  const NodeState& node;
  PortRef end_port;
  const SaQuery<Record>& query;
  Matches& matches;

  Record Blank() const { return Record().Set(Record::kLid, subnet.port(end_port).lid()); }
  void Offer(const Record& record) const { matches.AddIfSatisfies(record, query); }

  // Every port of a switch, or the one port of an adapter.
  std::vector<PortNumber> Ports() const {
    std::vector<PortNumber> ports{end_port.port};
    for (PortNumber port = 1; node.is_switch() && port <= node.port_count(); ++port)
      ports.push_back(port);
    return ports;
  }

  template <typename Table>
  Table Block(PortNumber port, uint32_t block) const {
    return Table::FromBytes(node.ReadBlock({Table::kId, port, block}));
  }
};

void List(const Lister<NodeRecord>& at) {
  const NodeInfo info = NodeInfo(at.node.info)
                            .Set(NodeInfo::kPortGuid, at.subnet.port(at.end_port).guid)
                            .Set(NodeInfo::kLocalPort, at.end_port.port);
  at.Offer(at.Blank()
               .Set(NodeRecord::kNodeInfo, info)
               .Set(NodeRecord::kDescription, at.node.description.Get(NodeDescription::kText)));
}

void List(const Lister<PortInfoRecord>& at) {
  // With the modifier's top bit, the capability mask need only contain the bits that are asked for.
  const uint32_t wanted =
      at.query.record.Get(PortInfoRecord::kPortInfo).Get(PortInfo::kCapabilityMask);
  for (const PortNumber port : at.Ports()) {
    PortInfo info =
        PortInfo(at.node.ports[port].info).Set(PortInfo::kMKey, 0).Set(PortInfo::kLocalPort, port);
    const PortInfoRecord record =
        at.Blank().Set(PortInfoRecord::kPort, port).Set(PortInfoRecord::kPortInfo, info);
    if (at.query.modifier >> 31 != 0)
      info.Set(PortInfo::kCapabilityMask, info.Get(PortInfo::kCapabilityMask) & wanted);
    if (Satisfies(PortInfoRecord(record).Set(PortInfoRecord::kPortInfo, info), at.query))
      at.matches.Add(record);
  }
}

void List(const Lister<SlToVlRecord>& at) {
  for (const PortNumber output : at.Ports()) {
    for (const PortNumber input : at.Ports()) {
      at.Offer(at.Blank()
                   .Set(SlToVlRecord::kInputPort, at.node.is_switch() ? input : 0)
                   .Set(SlToVlRecord::kOutputPort, at.node.is_switch() ? output : 0)
                   .Set(SlToVlRecord::kTable, at.Block<SlToVlTable>(output, input)));
    }
  }
}

void List(const Lister<SwitchInfoRecord>& at) {
  if (at.node.is_switch())
    at.Offer(at.Blank().Set(SwitchInfoRecord::kSwitchInfo, at.node.switch_info));
}

void List(const Lister<LinearForwardingRecord>& at) {
  const ByteView routes = at.node.linear_forwarding;
  for (uint16_t block = 0; block * size_t{64} < routes.size(); ++block) {
    LinearForwardingTable table;
    for (uint16_t index = 0; index < 64; ++index)
      table.Put(index, at.node.OutputPortFor(static_cast<Lid>(block * 64 + index)));
    at.Offer(at.Blank()
                 .Set(LinearForwardingRecord::kBlock, block)
                 .Set(LinearForwardingRecord::kTable, table));
  }
}

void List(const Lister<MulticastForwardingRecord>& at) {
  for (const auto& [key, bytes] : at.node.changed_blocks) {
    if (key.attribute != MulticastForwardingTable::kId) continue;
    at.Offer(
        at.Blank()
            .Set(MulticastForwardingRecord::kPosition, key.port)
            .Set(MulticastForwardingRecord::kBlock, static_cast<uint16_t>(key.block))
            .Set(MulticastForwardingRecord::kTable, MulticastForwardingTable::FromBytes(bytes)));
  }
}

void List(const Lister<GuidInfoRecord>& at) {
  at.Offer(at.Blank().Set(GuidInfoRecord::kTable, at.Block<GuidInfo>(at.end_port.port, 0)));
}

void List(const Lister<PKeyRecord>& at) {
  for (const PortNumber port : at.Ports()) {
    for (uint16_t block = 0; block * PKeyTable::kEntryCount < at.node.PKeyCapacityOf(port);
         ++block) {
      at.Offer(at.Blank()
                   .Set(PKeyRecord::kPort, port)
                   .Set(PKeyRecord::kBlock, block)
                   .Set(PKeyRecord::kTable, at.Block<PKeyTable>(port, block)));
    }
  }
}

// An adapter's LID names its port already. Every port has a record for all four blocks, used or
// not.
void List(const Lister<VlArbitrationRecord>& at) {
  using Record = VlArbitrationRecord;
  SaQuery<Record> query = at.query;
  if (!at.node.is_switch()) query.mask &= ~ComponentMaskOf<Record>(Record::kPort);
  for (const PortNumber port : at.Ports()) {
    for (uint8_t block = 1; block <= 4; ++block) {
      at.matches.AddIfSatisfies(at.Blank()
                                    .Set(Record::kPort, port)
                                    .Set(Record::kBlock, block)
                                    .Set(Record::kTable, at.Block<VlArbitrationTable>(port, block)),
                                query);
    }
  }
}

void List(const Lister<LinkRecord>& at) {
  for (const PortNumber port : at.Ports()) {
    const PortRef peer = at.subnet.LinkedPeerOf({at.end_port.node, port});
    if (!peer || at.subnet.IsStandIn(peer.node) ||
        !at.listing.directory.MaySee(at.listing.requester, at.subnet.EndPortOf(peer)))
      continue;
    at.Offer(LinkRecord()
                 .Set(LinkRecord::kFromLid, at.subnet.port(at.end_port).lid())
                 .Set(LinkRecord::kFromPort, port)
                 .Set(LinkRecord::kToPort, peer.port)
                 .Set(LinkRecord::kToLid, at.subnet.port(at.subnet.EndPortOf(peer)).lid()));
  }
}

// Every such record begins with a LID, which may be any of its port's.
template <typename Record>
Steps ListEach(Listing listing) {
  const Directory& directory = listing.directory;
  SaQuery<Record> query = QueryIn<Record>(listing.request);
  const PortRef named = directory.Find(static_cast<Lid>(ReadBits(query.record.bytes, 0, 16)));
  const bool by_lid = (std::exchange(query.mask, query.mask & ~uint64_t{1}) & 1) != 0;
  const std::vector<PortRef> ports = by_lid ? std::vector(named ? 1 : 0, named) : directory.ports;
  for (const PortRef port : ports) {
    if (listing.matches.overflowed()) break;
    if (directory.MaySee(listing.requester, port)) {
      List(Lister<Record>{listing, directory.subnet, directory.subnet.node(port.node), port, query,
                          listing.matches});
    }
    co_yield listing.matches.TakeCost() + 8;
  }
}

template <typename... Records>
std::optional<Steps> ListAny(const Listing& listing) {
  const AttributeId attribute = Read(listing.request, Header::kAttribute);
  for (const auto& [id, list] : {std::pair(Records::kId, &ListEach<Records>)...}) {
    if (id == attribute) return list(listing);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Steps> ListSubnetRecords(const Listing& listing) {
  return ListAny<NodeRecord, PortInfoRecord, SlToVlRecord, SwitchInfoRecord, LinearForwardingRecord,
                 MulticastForwardingRecord, GuidInfoRecord, PKeyRecord, VlArbitrationRecord,
                 LinkRecord>(listing);
}

}  // namespace madrigal::internal
