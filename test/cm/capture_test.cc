// Two of our engines, given what two kernels were given, send what those kernels sent.

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/cm/engine/engine.h"
#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;

// In these captures only the frames with a MAD are long. Each ends with its MAD and a checksum.
std::vector<Packet> MadsIn(const std::string& path) {
  constexpr size_t kFileHeader = 24;
  constexpr size_t kFrameHeader = 16;
  const std::string file = ReadWholeFile(path);
  std::vector<Packet> mads;
  for (size_t at = kFileHeader; at + kFrameHeader <= file.size();) {
    uint32_t size = 0;
    std::memcpy(&size, &file[at + 8], sizeof(size));
    at += kFrameHeader + size;
    if (size > 300)
      std::memcpy(mads.emplace_back().bytes.data(), &file.at(at - 4 - kMadSize), kMadSize);
  }
  return mads;
}

struct CapturedHost {
  // The one packet that the engine has to send.
  Packet Sent() {
    std::vector<Packet> packets;
    while (const std::optional<CmAction> action = engine.NextAction()) {
      if (const auto* send = std::get_if<CmSend>(&*action)) packets.push_back(send->packet);
    }
    EXPECT_EQ(packets.size(), 1);
    return packets.at(0);
  }
  void Take(const Packet& packet) {
    engine.OnPacket(packet, {{}, {.gids = {gid}}, Mtu::k4096, [](uint64_t, bool) { return true; }});
  }

  CmEngine engine;
  Gid gid;
};

// A TID is the sender's own affair.
void ExpectSame(Packet ours, Packet kernels) {
  for (Packet* each : {&ours, &kernels}) each->Set(Header::kTid, 0);
  EXPECT_EQ(ours.bytes, kernels.bytes) << "message " << Raw(kernels.Get(Header::kAttribute));
}

TEST(KernelsCaptures, OurEnginesSendTheSameBytes) {
  for (const std::string name : {"cm-rping", "cm-rping6"}) {
    const std::optional<std::string> path = CorpusPath("captures/" + name + ".pcap");
    if (!path) GTEST_SKIP() << "needs the corpus";
    const std::vector<Packet> mads = MadsIn(*path);
    ASSERT_EQ(mads.size(), 5);

    // The inputs: what is random or belongs to the hosts, RoCE's path, and rping's wishes.
    const auto req = CmMessageIn<CmReq>(mads[0]);
    const auto rep = CmMessageIn<CmRep>(mads[1]);
    const CmPath ends = req.Get(CmReq::kPrimaryPath);
    CapturedHost client{CmEngine({req.Get(CmReq::kCaGuid), req.Get(CmReq::kLocalId)}),
                        ends.Get(CmPath::kLocalGid)};
    CapturedHost server{CmEngine({rep.Get(CmRep::kCaGuid), rep.Get(CmRep::kLocalId)}),
                        ends.Get(CmPath::kRemoteGid)};
    const PathRecord route = PathRecord()
                                 .Set(PathRecord::kSourceGid, client.gid)
                                 .Set(PathRecord::kDestinationGid, server.gid)
                                 .Set(PathRecord::kFlowLabel, ends.Get(CmPath::kFlowLabel))
                                 .Set(PathRecord::kRate, ends.Get(CmPath::kRate))
                                 .Set(PathRecord::kHopLimit, 64)
                                 .Set(PathRecord::kPKey, kDefaultPKey)
                                 .Set(PathRecord::kMtu, Mtu::k1024)
                                 .Set(PathRecord::kPacketLifetime, 18);
    const bool is_ipv4 = name == "cm-rping";
    const auto ip_of = [&](const Gid& gid) {
      return is_ipv4 ? CmAddress::Ipv4Host(static_cast<uint32_t>(gid.guid)) : gid;
    };
    const CmIpHeader header =
        CmIpHeader()
            .Set(CmIpHeader::kIpVersion, is_ipv4 ? 4 : 6)
            .Set(CmIpHeader::kSourcePort,
                 CmIpHeader::FromBytes(PrivateDataOf(req)).Get(CmIpHeader::kSourcePort))
            .Set(CmIpHeader::kSource, ip_of(client.gid))
            .Set(CmIpHeader::kDestination, ip_of(server.gid));
    CmOffer offer{.qp = req.Get(CmReq::kQp),
                  .responder_resources = 1,
                  .initiator_depth = 1,
                  .rnr_retries = 7,
                  .flow_control = false,
                  .private_data = {header.bytes.begin(), header.bytes.end()}};
    const uint64_t service = req.Get(CmReq::kServiceId);
    EXPECT_EQ(service >> 16, Raw(PortSpace::kTcp));

    const CommunicationId asker =
        client.engine.SendReq(MakeReq(route, service, offer, req.Get(CmReq::kStartingPsn)), {})
            .value();
    ExpectSame(client.Sent(), mads[0]);
    server.Take(mads[0]);
    offer.qp = rep.Get(CmRep::kQp);
    offer.private_data.clear();
    server.engine.SendRep(rep.Get(CmRep::kLocalId), MakeRep(offer, rep.Get(CmRep::kStartingPsn)));
    ExpectSame(server.Sent(), mads[1]);
    client.Take(mads[1]);
    client.engine.SendRtu(asker);
    ExpectSame(client.Sent(), mads[2]);
    server.Take(mads[2]);
    client.engine.SendDreq(asker);
    ExpectSame(client.Sent(), mads[3]);
    server.Take(mads[3]);
    server.engine.SendDrep(rep.Get(CmRep::kLocalId));
    ExpectSame(server.Sent(), mads[4]);
    client.Take(mads[4]);
    EXPECT_EQ(client.engine.StateOf(asker), CmState::kTimewait);
  }
}

}  // namespace
}  // namespace madrigal::testing_support
