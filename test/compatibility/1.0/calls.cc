// A program of release 1.0 that makes every call and names every option.

#include <gtest/gtest.h>

#include "madrigal/al/trace/trace.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/mad/wire/rmpp.h"

namespace {

using namespace madrigal;
using namespace std::chrono_literals;

constexpr SendOptions kSend{
    .timeout = 1s, .timeout_max = 2s, .retries = 1, .keep_error_responses = false};
constexpr RmppOptions kRmpp{.ack_timeout = 1s,
                            .retries = 2,
                            .idle_timeout = 5s,
                            .message_bytes_max = 9000,
                            .reassemblies_max = 2};
constexpr Guid kLeaf{0x0002'C902'0040'0000};

class Release1 : public testing::Test {
 protected:
  // Returns a callback that counts, for Finish() to wait for.
  auto Expecting() {
    ++pending_;
    return [this](const auto& result) {
      EXPECT_TRUE(result.ok());
      --pending_;
    };
  }
  void Finish() {
    EXPECT_TRUE(port.loop().RunUntil([this] { return pending_ == 0; }, 10s).ok());
  }

  const Fabric fabric = Fabric::Open("demo", FabricOptions{.own_thread = false,
                                                           .real_time = false,
                                                           .faults = {},
                                                           .seed = 2,
                                                           .start_manager = true})
                            .value();
  const Port port = fabric.OpenPort(PortChoice{.ca_name = "sim0", .port = 1}).value();

 private:
  int pending_ = 0;
};

TEST(Release1Values, AreAsTheyWere) {
  const Gid gid{.prefix = kDefaultSubnetPrefix, .guid = Guid{1}};
  const Address address{
      .lid = Lid{5},
      .qp = kGsiQp,
      .q_key = kGsiQKey,
      .p_key = kDefaultPKey,
      .sl = 1,
      .path_bits = 0,
      .global = GlobalRoute{
          .gid = gid, .source_gid_index = 0, .hop_limit = 1, .traffic_class = 0, .flow_label = 0}};
  EXPECT_EQ(ToString(address) + ToString(gid.guid), "LID 5 GID fe80::10x0000000000000001");
  EXPECT_EQ(ParseGid(ToString(gid)), GidFromBytes(ToBytes(gid)));
  EXPECT_TRUE(IsUnicast(kLastUnicastLid) && IsMulticast(kFirstMulticastLid) &&
              InLidRange(Lid{5}, Lid{4}, 1));
  EXPECT_EQ(AddressOf(Route()), (Address{.lid = kPermissiveLid, .qp = kSmiQp}));
  EXPECT_EQ(ToString(PortState::kActive) + ToString(NodeType::kSwitch) + ToString(LinkSpeed::kNdr) +
                ToString(PnpEventType::kPortActive),
            "ActiveswitchNDRport_active");
  EXPECT_EQ(ParseLinkRate("4xFDR"), (LinkRate{.width = LinkWidth::k4x, .speed = LinkSpeed::kFdr}));
  EXPECT_EQ(Gbps(LinkRate()), 10);
  EXPECT_TRUE(IsSmpClass(ManagementClass::kSubnetDirected) && HasOui(ManagementClass{0x30}) &&
              HasRmpp(ManagementClass::kDevice));
  const FieldInfo field = NodeInfo::kPortGuid;
  EXPECT_EQ(std::tuple(field.name, field.label, field.bit, field.width, field.format),
            std::tuple("port_guid", "PortGuid", 160, 64, FieldFormat::kHex));
}

TEST_F(Release1, TheTree) {
  const Al al = fabric.OpenAl("node00003").value();
  {
    const Ca ca = al.OpenCa(al.ListCas().value().at(0)).value();
    const CaAttributes adapter = ca.Query().value();
    EXPECT_EQ(std::tuple(adapter.name, adapter.node_type, adapter.node_guid, adapter.ports.size()),
              std::tuple("sim0", NodeType::kCa, adapter.system_image_guid, 1));
    EXPECT_NE(adapter.model + adapter.firmware_version + adapter.hardware_version, "");
    const Pd pd = ca.AllocatePd().value();
    const Av av = pd.CreateAv({}).value();
    EXPECT_TRUE(av.Modify({.lid = Lid{2}}).ok() && av.Query()->lid == Lid{2});
    const MadPool pool = MadPool::Create(al, MadPoolOptions{.mads_max = 1000}).value();
    const PoolKey key = PoolKey::Create(pool, pd).value();
    const Mad mad = key.NewMad().value();
    EXPECT_EQ(
        std::tuple(static_cast<bool>(mad), mad.bytes().size(), pool.QueryOutstanding().value()),
        std::tuple(true, kMadSize, 1));
    const Qp qp = pd.OpenQp(adapter.FindPort(1)->number, QpType::kGsi).value();
    EXPECT_TRUE(SmpClient::Create(pd.OpenQp(1, QpType::kSmi).value(), key).ok() &&
                SaClient::Create(qp, key).ok() && PerfClient::Create(qp, key).ok());
    EXPECT_TRUE(av.Destroy().ok() && !av.alive() && qp.DestroyAsync([] {}).ok());
    EXPECT_EQ(Port::Open(al)->ca_name(), "sim0");
    EXPECT_NE(al.DumpTree().value(), "");
  }
  EXPECT_TRUE(al.Close().ok());
}

TEST_F(Release1, ThePortAndItsLoop) {
  const PortAttributes own = port.Query().value();
  EXPECT_EQ(std::tuple(own.lid, own.lmc, own.sm_lid, own.sm_sl, own.state, own.physical_state,
                       own.link_layer, own.link_layer_name),
            std::tuple(Lid{1}, 0, Lid{1}, 0, PortState::kActive, PhysicalState::kLinkUp,
                       LinkLayer::kInfiniBand, "InfiniBand"));
  EXPECT_EQ(std::tuple(own.rate_gbps, own.fdr10, own.p_keys.at(0), own.gids.at(0),
                       own.needs_global_route),
            std::tuple(100, false, kDefaultPKey, Gid{own.subnet_prefix, own.guid}, false));
  EXPECT_TRUE((own.capability_mask & PortInfo::kIsSm) != 0 && own.subnet_timeout < 32 &&
              own.gid().guid == own.guid);
  EXPECT_TRUE(port.al().alive() && port.ca().alive() && port.pd().alive() &&
              fabric.warnings().empty());

  std::vector<PnpEvent> events;
  const PnpRegistration pnp =
      PnpRegistration::Create(
          port.al(), [&](const PnpEvent& event) { events.push_back(event); },
          PnpOptions{.ca_name = "sim0", .poll_interval = 1s})
          .value();
  const Loop& loop = fabric.loop();
  const Instant start = loop.now();
  EXPECT_TRUE(pnp.RequestPoll().ok() && loop.Schedule(1s, [] {}).ok() && loop.RunFor(2s).ok());
  EXPECT_EQ(loop.now() - start, Duration(2s));
  EXPECT_TRUE(loop.Descriptor().ok() && loop.Poll().ok());
  EXPECT_TRUE(events.at(1).port && events.at(1).ca_name == "sim0" &&
              events.at(1).node_guid != Guid{0});
  EXPECT_EQ(events.back().type, PnpEventType::kInitialStateDone);
}

TEST_F(Release1, AServiceOfOnesOwn) {
  const DatagramQp qp = DatagramQp::Create(port.pool_key(), port.number(),
                                           DatagramOptions{.q_key = 7, .p_key = kDefaultPKey})
                            .value();
  const MadService service =
      MadService::Create(
          qp, port.pool_key(),
          MadServiceOptions{.management_class = ManagementClass{0x30},
                            .class_version = 1,
                            .oui = 5,
                            .methods = {Method::kGet},
                            .on_request =
                                [](const MadService& self, Mad request) {
                                  EXPECT_TRUE(self.Reply(std::move(request), MadStatus::kOk).ok());
                                },
                            .in_flight_max = 4,
                            .pending_max = 9,
                            .backlog_max = 9,
                            .rmpp = kRmpp})
          .value();
  const Destination to = Address{.lid = Lid{1}, .qp = qp.QueryNumber().value(), .q_key = 7};
  Mad request = service.NewMad(Method::kGet, AttributeId{1}, 2).value();
  request.ResizeData(500);
  request.Put(NodeInfo().Set(NodeInfo::kPortCount, 3)).Set(Header::kModifier, 4);
  const absl::StatusOr<Mad> response = service.Request(std::move(request), to);
  EXPECT_EQ(std::tuple(response->data().size(), response->Get(Header::kModifier),
                       response->status(), response->source().lid),
            std::tuple(500, 4, MadStatus::kOk, Lid{1}));
  EXPECT_EQ(AttributeIn<NodeInfo>(response).value(), response->As<NodeInfo>());
  EXPECT_EQ(ResponseStatus(service.Request(service.NewMad(Method::kSet).value(), to).status()),
            MadStatus::kBadAttribute);

  const SendId id =
      service.Request(service.NewMad(Method::kGet).value(), to, kSend, Expecting()).value();
  EXPECT_TRUE(service.Send(service.NewMad(Method::kSend).value(), to, Expecting()).ok());
  Finish();
  EXPECT_TRUE(absl::IsNotFound(service.Cancel(id)));
  const MadCounters n = service.QueryCounters().value();
  EXPECT_TRUE(n.sent > 0 && n.responses == 3 && n.requests_received == 2 &&
              n.unclaimed_requests > 0);
  EXPECT_EQ(n.retries + n.timeouts + n.cancellations + n.requests_dropped + n.unmatched_responses +
                n.malformed + n.broken_transfers,
            0U);
  EXPECT_TRUE(port.OpenService({.management_class = ManagementClass::kDevice}).ok());
}

TEST_F(Release1, SmpsAndCounters) {
  const SmpClient smp =
      port.OpenSmpClient(SmpOptions{.m_keys = MKeys(0), .send = kSend, .in_flight_max = 2}).value();
  Route route = Route::Combined(Lid{2}, {});
  route.m_key_guid = kLeaf;
  EXPECT_TRUE(route.lid && route.path && MKeys(3).KeyFor(route, Guid{1}) == 3 &&
              !MKeys::Load("none", 1).ok());
  EXPECT_EQ(smp.Get<NodeInfo>(Route::Directed({1}))->Get(NodeInfo::kNodeGuid), kLeaf);
  EXPECT_EQ(
      smp.Request(smp.NewSmp(Lid{2}, Method::kGet, NodeInfo::kId, 0).value(), AddressOf(Lid{2}))
          ->As<NodeInfo>()
          .Get(NodeInfo::kNodeGuid),
      kLeaf);
  EXPECT_EQ(ToString(ActiveRate(smp.Get<PortInfo>(Lid{2}, 1).value(),
                                smp.Get<PortInfo>(Lid{2}).value(), MlnxExtPortInfo())
                         .value()),
            "4xEDR");
  PKeyTable table = PKeyTable::FromBytes(smp.Get<PKeyTable>(Lid{2})->bytes);
  table.Put(1, 0x8001);
  EXPECT_EQ(smp.Set(Lid{2}, 0, table)->At(1), 0x8001);
  EXPECT_EQ(VlArbitrationTable().VlAt(0) + VlArbitrationTable().WeightAt(0) +
                PKeyTable::kEntryCount + PKeyTable::kSize,
            96U);
  EXPECT_TRUE(smp.Get<SwitchInfo>(Lid{2}, 0, Expecting()).ok() &&
              smp.Set(Lid{2}, 0, table, Expecting()).ok());

  const PerfClient perf = port.OpenPerfClient().value();
  const Address leaf{.lid = Lid{2}};
  EXPECT_TRUE(fabric.OpenSimulation()
                  ->AddToCounter("leaf0000", 2, PortCountersExtended::kLinkDowns, 3)
                  .ok());
  EXPECT_TRUE(
      perf.Clear(leaf,
                 PortCounters().Set(PortCounters::kPort, 2).Set(PortCounters::kCounterSelect, 1),
                 kSend)
          .ok());
  EXPECT_EQ(perf.Get<PortCounters>(leaf, kAllPorts, kSend)->Get(PortCounters::kLinkDowns), 3);
  EXPECT_TRUE(perf.ClearAll<PortCountersExtended>(leaf, 2).ok() &&
              perf.NewQuery(PortCounters::kId, 1).ok());
  EXPECT_EQ(perf.Get<PortCountersExtended>(leaf, 2)->Get(PortCountersExtended::kLinkDowns), 0U);
  EXPECT_TRUE(perf.Get<ClassPortInfo>(leaf, 0, kSend, Expecting()).ok());
  Finish();
}

TEST_F(Release1, TheSa) {
  const SaClient sa = port.OpenSaClient(SaOptions{.sm_key = 0,
                                                  .send = kSend,
                                                  .rmpp = kRmpp,
                                                  .sa_address = std::nullopt,
                                                  .restore_jitter_max = 1s})
                          .value();
  const auto query = SaQuery<NodeRecord>().Where(NodeRecord::kNodeInfo, NodeInfo::kNodeGuid, kLeaf);
  EXPECT_TRUE(query.Names(NodeRecord::kNodeInfo) && query.modifier == 0 &&
              query.record != NodeRecord());
  EXPECT_EQ(query.mask & ~ComponentMaskOf<NodeRecord>(NodeRecord::kNodeInfo), 0U);
  EXPECT_EQ(sa.Get(query)->Get(NodeRecord::kLid), AddressOf(sa.FindPath(kLeaf).value()).lid);
  EXPECT_EQ(sa.GetTable<NodeRecord>()->size(), 14U);
  EXPECT_TRUE(sa.Get(query, Expecting()).ok() && sa.GetTable(query, Expecting()).ok());
  Finish();

  const RegistrationCallback none;
  const auto broadcast = SaQuery<McMemberRecord>().Where(
      McMemberRecord::kMgid, ParseGid("ff12:401b:ffff::ffff:ffff").value());
  const Membership member =
      sa.Join(
            broadcast,
            JoinOptions{.join_state = McMemberRecord::kFullMember, .qp = {}, .on_change = nullptr})
          .value();
  const SaRegistration service =
      sa.Register(ServiceRecord().Set(ServiceRecord::kServiceId, 1), [](const absl::Status&) {
        }).value();
  const SaRegistration traps = sa.Subscribe(Trap::kAll, [](const Notice&) {}, nullptr).value();
  EXPECT_TRUE(member.Wait().ok() && service.Wait().ok() && traps.Wait().ok() && !none);
  EXPECT_EQ(member.Query()->Get(McMemberRecord::kMlid), member.QueryAddress()->lid);
}

TEST_F(Release1, MapsOfASteeredFabric) {
  const Simulation steer = fabric.OpenSimulation().value();
  const SimFaults faults{.loss_percent = 0,
                         .duplicate_percent = 1,
                         .reorder_percent = 1,
                         .reorder_delay_max = 1us,
                         .delay_per_hop = 1us,
                         .agent_delay = 1us,
                         .agent_queue_max = 0};
  EXPECT_TRUE(steer.SetFaults(faults).ok() && steer.QueryFaults().value() == faults);
  EXPECT_TRUE(steer.SetLinkWidth("leaf0001", 1, LinkWidth::k1x).ok() &&
              steer.SetLinkSpeed("leaf0001", 1, LinkSpeed::kSdr).ok() &&
              steer.SetLinkUp("leaf0001", 2, true).ok());
  EXPECT_TRUE(steer.SetSilent("node00007", true).ok() &&
              steer.SetAdapterPresent("node00006", true).ok() &&
              steer.MoveManager("node00001").ok() && steer.StopManager().ok());

  const SubnetMap map = port.Discover(DiscoveryOptions{.m_keys = {},
                                                       .send = kSend,
                                                       .in_flight_max = 8,
                                                       .on_progress = [](uint64_t, uint64_t) {}})
                            .value();
  const SubnetPort& own = map.port(map.origin);
  const PortRef peer = own.peer;
  const NodeIndex index = peer.node;
  const SubnetNode& leaf = map.nodes.at(index);
  EXPECT_TRUE(own.lid == Lid{1} && own.lmc == 0 && own.rate && own.info && !own.supports_fdr10 &&
              map.end_port(peer).guid == kLeaf);
  EXPECT_EQ(std::tuple(leaf.type, leaf.guid, leaf.system_image_guid, leaf.description,
                       leaf.ports.size(), leaf.path),
            std::tuple(NodeType::kSwitch, kLeaf, kLeaf, "leaf0000", 5, std::vector<PortNumber>{1}));
  EXPECT_TRUE(leaf.is_switch() && leaf.vendor_id != 0 && leaf.device_id != 0 &&
              leaf.enhanced_port0 == leaf.switch_info->Get(SwitchInfo::kEnhancedPort0));
  const SubnetGap& gap = map.gaps.at(0);
  EXPECT_TRUE(gap.kind == SubnetGap::Kind::kUnknownNeighbor && gap.port.port != 0 &&
              !gap.detail.empty() && gap.far_guid == Guid{0} && gap.far_port == 0);
  std::vector<std::string> warnings;
  EXPECT_TRUE(!FormatSubnetMap(map).empty() &&
              absl::IsNotFound(LoadSubnetMap("none", &warnings).status()));
}

TEST_F(Release1, Tracing) {
  std::string text;
  trace::SetOutput([&](std::string_view lines) { text += lines; });
  EXPECT_TRUE(trace::Select("mad:call").ok() && port.OpenSmpClient()->Get<NodeInfo>(Lid{2}).ok());
  trace::Flush();
  EXPECT_NE(text, "");
  EXPECT_TRUE(
      trace::StartRecording(
          testing::TempDir() + "run.trace",
          trace::RecordingOptions{.selection = "all", .bytes_max = 1 << 24, .keep_keys = false})
          .ok());
  EXPECT_TRUE(trace::StopRecording().ok());
  trace::SetOutput(nullptr);
}

}  // namespace
