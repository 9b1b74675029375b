// MADs from the wire: requests to every agent, responses to every client, and RMPP in both roles.

#include "madrigal/al/testing/fake_provider.h"
#include "madrigal/mad/wire/attributes.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/mad/wire/text.h"
#include "madrigal/smi/subnet/check/check.h"
#include "madrigal/smi/subnet/graph.h"
#include "madrigal/test/fuzz/support.h"
#include "madrigal/test/soak/garbage.h"
#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/tapped_fabric.h"
#include "madrigal/tools/program/json.h"

namespace madrigal::fuzz {
namespace {

using namespace internal;
using namespace testing_support;

constexpr ManagementClass kVendorClass{0x30};
constexpr uint32_t kOui = 1;

// Each step is a LID and a packet, which goes on the wire below the checks of a MAD service.
void SendRequests(ByteView bytes) {
  const Fabric fabric = Must(Fabric::Open("demo"));
  const Port port = Must(fabric.OpenPort({}, Host(3)));
  const Qp smi = Must(port.pd().OpenQp(port.number(), QpType::kSmi));
  const Qp gsi = Must(port.pd().OpenQp(port.number(), QpType::kGsi));
  for (Input input(bytes); !input.empty();) {
    const uint8_t lid = input.Byte();
    const Packet packet = Packet::FromBytes(input.TakePiece());
    SendRaw(IsSmpClass(ClassOf(packet.bytes)) ? smi : gsi, packet,
            {.lid = lid == 0xFF ? kPermissiveLid : Lid{lid}})
        .IgnoreError();
    fabric.loop().RunFor(10ms).IgnoreError();
  }
  // The manager sweeps over whatever the Sets have done.
  fabric.loop().RunFor(2s).IgnoreError();
}

std::string RequestStep(uint8_t lid, ManagementClass kind, Method method, uint16_t attribute) {
  Packet packet = Packet()
                      .Set(Header::kBaseVersion, 1)
                      .Set(Header::kClass, kind)
                      .Set(Header::kClassVersion, UsualClassVersion(kind))
                      .Set(Header::kMethod, method)
                      .Set(Header::kAttribute, AttributeId{attribute});
  if (IsDirected(packet.bytes)) {
    packet.Set(DirectedHeader::kHopCount, 1)
        .Set(DirectedHeader::kSourceLid, kPermissiveLid)
        .Set(DirectedHeader::kDestinationLid, kPermissiveLid)
        .bytes[DirectedHeader::kInitialPathOffset + 1] = 1;
  }
  return static_cast<char>(lid) + Piece(packet.bytes);
}

Seeds RequestSeeds() {
  using enum ManagementClass;
  using Attributes = std::vector<uint16_t>;
  Seeds seeds;
  for (const Method method : {Method::kGet, Method::kSet}) {
    for (const uint16_t id :
         Attributes{0x10, 0x11, 0x12, 0x14, 0x15, 0x16, 0x17, 0x18, 0x19, 0x1B, 0x20, 0xFF90})
      seeds.push_back(RequestStep(2, kSubnetLidRouted, method, id) +
                      RequestStep(0xFF, kSubnetDirected, method, id));
    for (const uint16_t id : Attributes{0x01, 0x12, 0x1D})
      seeds.push_back(RequestStep(2, kPerformance, method, id));
  }
  for (const Method method : {Method::kGet, Method::kSet, Method::kGetTable, Method::kDelete}) {
    for (const uint16_t id : Attributes{0x03, 0x11, 0x12, 0x13, 0x14, 0x15, 0x17, 0x18, 0x20, 0x30,
                                        0x31, 0x33, 0x35, 0x36, 0x38, 0xF3})
      seeds.push_back(RequestStep(1, kSubnetAdministration, method, id));
  }
  return Both(seeds, {RequestStep(1, kSubnetLidRouted, Method::kTrap, 0x02)});
}

// Each step lets some responses pass, and then changes one byte of the next.
class Corrupter {
 public:
  explicit Corrupter(Input input) : input_(input), to_pass_(input_.Byte()) {}

  bool operator()(Packet& mad) {
    if (!IsResponse(mad.bytes) && MethodOf(mad.bytes) != Method::kReport) return true;
    for (; to_pass_ == 0 && !input_.empty(); to_pass_ = input_.Byte()) {
      const uint8_t offset = input_.Byte();
      mad.bytes[offset] = input_.Byte();
    }
    --to_pass_;
    return true;
  }

 private:
  Input input_;
  uint32_t to_pass_;
};

void SurveyWithLies(const TappedFabric& fabric) {
  SmpQueryService smp = fabric.NewSmpService();
  PerfQueryService perf = fabric.NewPerfService();
  absl::StatusOr<SubnetMap> map = Discover(smp, {.probe_both_ends = true});
  if (!map.ok()) return;
  RequireInert(FormatSubnetMap(*map));
  const absl::StatusOr<CheckReport> report = CheckLive({smp, perf, 1ms}, *map);
  if (report.ok()) RequireInert(DrawSubnet(*map, *report));
}

void AskSaWithLies(const TappedFabric& fabric) {
  const SaClient sa = Must(fabric.port.OpenSaClient());
  const auto subscription = sa.Subscribe(Trap::kAll, [](const Notice&) {});
  const auto membership = sa.Join(GroupQuery(1));
  const auto service = sa.Register(ServiceRecord().Set(ServiceRecord::kLease, 2));
  RequireInert(Message(sa.GetTable<NodeRecord>().status()));
  RequireInert(Message(sa.FindPath(Must(fabric.port.Query()).guid).status()));
  fabric.Settle();
}

void CorruptResponses(ByteView bytes) {
  Input input(bytes);
  const bool surveys = input.Byte() % 2 == 0;
  TappedFabric fabric("sim:fat-tree:2:2");
  fabric.tap = Corrupter(input);
  if (surveys) {
    SurveyWithLies(fabric);
  } else {
    AskSaWithLies(fabric);
  }
  fabric.tap = nullptr;
}

// A service that is sending a long request, awaiting a long response and echoing long requests.
class RmppPeer {
 public:
  RmppPeer() {
    Mad request = Must(service_.NewMad(Method::kSet));
    request.ResizeData(1000);
    Must(service_.Request(std::move(request), kPeer, {},
                          [this](const absl::StatusOr<Mad>&) { ++endings_; }));
    adapter_.Run();
    request_tid_ = Packet::FromBytes(adapter_.sent.at(0).bytes).Get(Header::kTid);
  }

  // The input gives the RMPP header, and a byte that picks the rest.
  void Step(Input& input) {
    constexpr std::array kMethods{Method::kGetResponse, Method::kSet, Method::kGet, Method::kSend};
    constexpr std::array<Duration, 4> kPauses{0s, 1ms, 600ms, 11s};
    const uint8_t choice = input.Byte();
    Packet packet = Packet::FromBytes(adapter_.sent.at(0).bytes)
                        .Set(Header::kMethod, kMethods[choice & 3U])
                        .Set(Header::kTid, request_tid_ + (choice >> 2 & 3U));
    std::ranges::copy(input.Take(kHeaderSize), packet.bytes.begin() + kCommonHeaderSize);
    adapter_.Deliver(QpType::kGsi, packet.bytes, kPeer);
    adapter_.Run(kPauses[choice >> 6]);
  }

  void Finish() {
    adapter_.Run(10min);
    Require(endings_ == 1, "the request ends once");
    Require(service_.Destroy().ok() && Must(pool_.QueryOutstanding()) == 0, "every MAD comes back");
  }

  static std::string SeedStep(uint8_t choice, RmppType type, uint32_t segment, uint32_t length,
                              bool last = false) {
    const Packet packet = Packet()
                              .Set(RmppHeader::kVersion, 1)
                              .Set(RmppHeader::kType, type)
                              .Set(RmppHeader::kActive, true)
                              .Set(RmppHeader::kFirst, type == RmppType::kData && segment == 1)
                              .Set(RmppHeader::kLast, last)
                              .Set(RmppHeader::kSegment, segment)
                              .Set(RmppHeader::kLengthOrWindow, length);
    const ByteView header = ByteView(packet.bytes).subspan(kCommonHeaderSize, kHeaderSize);
    return static_cast<char>(choice) + std::string(header.begin(), header.end());
  }

 private:
  static constexpr size_t kHeaderSize = 12;
  static inline const Address kPeer{.lid = Lid{5}};

  static void Echo(const MadService& service, Mad request) {
    service.Reply(std::move(request)).IgnoreError();
  }

  FakeAdapter adapter_;
  int endings_ = 0;
  uint64_t request_tid_ = 0;
  const Al al_ = adapter_.OpenAl();
  const Pd pd_ = Must(Must(al_.OpenCa("fake0")).AllocatePd());
  const MadPool pool_ = Must(MadPool::Create(al_));
  const MadService service_ =
      Must(MadService::Create(Must(pd_.OpenQp(1, QpType::kGsi)), Must(PoolKey::Create(pool_, pd_)),
                              {.management_class = kVendorClass,
                               .oui = kOui,
                               .methods = {Method::kGet, Method::kSet},
                               .on_request = Echo,
                               .rmpp = {.message_bytes_max = 4000, .reassemblies_max = 2}}));
};

void PlayRmpp(ByteView bytes) {
  RmppPeer peer;
  for (Input input(bytes); !input.empty();) peer.Step(input);
  peer.Finish();
}

Seeds RmppSeeds() {
  using enum RmppType;
  const auto step = [](uint8_t choice, RmppType type, uint32_t segment, uint32_t length,
                       bool last = false) {
    return RmppPeer::SeedStep(choice, type, segment, length, last);
  };
  return {step(0, kAck, 1, 5) + step(0, kAck, 5, 5) + step(0, kData, 1, 440) +
              step(0, kData, 2, 220, true),
          step(5, kData, 1, 440) + step(5, kData, 2, 220, true) + step(5, kAck, 1, 2) +
              step(5, kAck, 2, 2),
          step(5, kData, 1, 0) + step(0x85, kData, 3, 9, true) + step(0, kAbort, 0, 0)};
}

void ShowMad(ByteView bytes) {
  for (const bool show_keys : {false, true}) {
    RequireInert(MadToText(bytes, show_keys));
    cli::Json::Parse(MadToJson(bytes, show_keys));  // It throws unless that is JSON.
  }
}

Seeds ShownMadSeeds() {
  Seeds seeds;
  for (const AttributeInfo& attribute : KnownAttributes()) {
    const Packet packet = Packet()
                              .Set(Header::kClass, attribute.management_class)
                              .Set(Header::kMethod, Method::kGetTableResponse)
                              .Set(Header::kAttribute, attribute.id)
                              .Set(SaHeader::kAttributeOffset, 14);
    seeds.emplace_back(packet.bytes.begin(), packet.bytes.end());
  }
  return seeds;
}

}  // namespace

std::vector<Target> MadTargets() {
  return {{"requests", SendRequests, RequestSeeds},
          {"responses", CorruptResponses,
           [] {
             return Seeds{std::string(1, 0), "\x01", "\x02\x03\x43\x09\x05\x64\x01",
                          "\x01\x02\x04\x01\x03\x1F\x07"};
           }},
          {"rmpp", PlayRmpp, RmppSeeds},
          {"mad_text", ShowMad, ShownMadSeeds}};
}

}  // namespace madrigal::fuzz
