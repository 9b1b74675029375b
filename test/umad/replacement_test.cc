// The libibumad replacement: where the contract's tests run, and what Soft-RoCE cannot show.

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>

#include <infiniband/umad_str.h>

#include "madrigal/test/support/served_fabric.h"
#include "madrigal/test/umad/contract.h"
#include "madrigal/tools/dropin/umad/pairs.h"

namespace madrigal::testing_support {
namespace {

ServedFabric* served = nullptr;

class Daemon : public testing::Environment {
  void SetUp() override {
    served = &fabric_.emplace();
    setenv("MADRIGAL_FABRIC", served->name().c_str(), 1);
  }
  void TearDown() override { fabric_.reset(); }

  std::optional<ServedFabric> fabric_;
};

[[maybe_unused]] const testing::Environment* const kDaemon =
    testing::AddGlobalTestEnvironment(new Daemon);

void SitOn(const char* node) { setenv("MADRIGAL_FROM", node, 1); }

uint32_t CapabilityMask() {
  umad_port_t port{};
  EXPECT_EQ(umad_get_port(nullptr, 0, &port), 0);
  umad_release_port(&port);
  return be32toh(port.capmask);
}

Buffer DirectedGet(const std::vector<uint8_t>& path) {
  Packet smp;
  smp.Set(Header::kBaseVersion, 1)
      .Set(Header::kClass, ManagementClass::kSubnetDirected)
      .Set(Header::kClassVersion, 1)
      .Set(Header::kMethod, Method::kGet)
      .Set(Header::kAttribute, NodeInfo::kId)
      .Set(DirectedHeader::kHopCount, static_cast<uint8_t>(path.size()))
      .Set(DirectedHeader::kSourceLid, kPermissiveLid)
      .Set(DirectedHeader::kDestinationLid, kPermissiveLid);
  std::ranges::copy(path, &smp.bytes[DirectedHeader::kInitialPathOffset + 1]);
  Buffer buffer;
  std::ranges::copy(smp.bytes, buffer.mad());
  umad_set_addr(buffer.umad(), 0xFFFF, 0, 0, 0);
  return buffer;
}

TEST(Replacement, DirectedRoutesFollowTheKernelsRules) {
  const int port = OpenEnd(0);
  const int agent = umad_register(port, 0x81, 1, 0, nullptr);
  Buffer response;
  ASSERT_EQ(umad_send(port, agent, DirectedGet({}).umad(), 256, 0, 0), 0);
  ASSERT_EQ(umad_recv(port, response.umad(), &response.size, 20'000), agent)
      << "even with no timeout";
  EXPECT_EQ(umad_get_mad_addr(response.umad())->lid, 0xFFFF);

  ASSERT_EQ(umad_send(port, agent, DirectedGet({1, 3}).umad(), 256, 20'000, 0), 0);
  ASSERT_EQ(umad_recv(port, response.umad(), &response.size, 20'000), agent);
  const Packet smp = Packet::FromBytes({response.mad(), 256});
  EXPECT_EQ(smp.Get(DirectedHeader::kHopPointer), 0);
  EXPECT_EQ(NodeInfo::FromBytes(ByteView(smp.bytes).subspan(64)).Get(NodeInfo::kNodeGuid),
            Guid{0x0002'C902'0041'0000});

  EXPECT_EQ(umad_send(port, agent, DirectedGet({2}).umad(), 256, 100, 0), -EIO);
  EXPECT_EQ(errno, EINVAL);
  umad_close_port(port);
}

TEST(Replacement, TheDescriptorIsReadableExactlyWhileAMadWaitsAndABurstArrivesInOrder) {
  SitOn("node00001");
  const int port = umad_open_port(nullptr, 0);
  const int agent = umad_register(port, Raw(ManagementClass::kSubnetDirected), 1, 0, nullptr);
  const auto is_readable = [&] {
    pollfd watched{umad_get_fd(port), POLLIN, 0};
    return poll(&watched, 1, 0) == 1;
  };
  uint64_t tid = 0;
  // The last is more than the rings hold.
  for (const uint64_t burst : {1, 1, 2, 3, 40, 1, 2000}) {
    for (uint64_t count = 0; count < burst; ++count) {
      Buffer request = DirectedGet({1});
      internal::Write(ByteSpan(request.mad(), kMadSize), Header::kTid, ++tid);
      ASSERT_EQ(umad_send(port, agent, request.umad(), request.size, 60'000, 0), 0);
    }
    for (uint64_t expected = tid - burst + 1; expected <= tid; ++expected) {
      ASSERT_EQ(umad_poll(port, 60'000), 0);
      ASSERT_TRUE(is_readable());
      Buffer response;
      ASSERT_EQ(umad_recv(port, response.umad(), &response.size, 0), agent);
      ASSERT_EQ(response.tid() & UINT32_MAX, expected);
    }
    ASSERT_FALSE(is_readable());
  }
  umad_close_port(port);
}

TEST(Replacement, AnAdapterThatIsNamedNeedNotHaveTheDefaultPortAndListsNoOther) {
  SitOn("node00001");
  setenv("MADRIGAL_UMAD_PORT", "2", 1);
  umad_ca_t adapter;
  std::memset(&adapter, 0xFF, sizeof(adapter));
  EXPECT_EQ(umad_get_ca(nullptr, &adapter), -ENODEV);
  umad_release_ca(&adapter);
  EXPECT_EQ(umad_get_ca("sim0", &adapter), 0);
  EXPECT_EQ(adapter.ports[1], nullptr);
  umad_release_ca(&adapter);
  unsetenv("MADRIGAL_UMAD_PORT");
}

TEST(Replacement, EachPairNamesOneAdapterTwice) {
  SitOn("node00001");
  std::array<umad::CaPair, 2> pairs{};
  auto* const raw = reinterpret_cast<umad_ca_pair*>(pairs.data());
  ASSERT_EQ(umad_get_smi_gsi_pairs(raw, pairs.size()), 1);
  EXPECT_STREQ(pairs[0].smi_name, "sim0");
  EXPECT_STREQ(pairs[0].gsi_name, "sim0");
  ASSERT_EQ(umad_get_smi_gsi_pair_by_ca_name(nullptr, 0, raw, /*enforce_smi=*/1), 0);
  EXPECT_STREQ(pairs[0].smi_name, "sim0");
  EXPECT_EQ(pairs[0].gsi_preferred_port, 1U);
  EXPECT_EQ(umad_get_smi_gsi_pair_by_ca_name("mlx5_0", 0, raw, 0), 0);
  EXPECT_NE(umad_get_smi_gsi_pair_by_ca_name("mlx5_9", 0, raw, 0), 0);
  const int port = umad_open_smi_port(nullptr, 0);
  EXPECT_EQ(umad_register(port, 0x81, 1, 0, nullptr), 0);
  umad_close_port(port);
}

TEST(Replacement, AnAdapterThatExecHasRuledOutIsNotListed) {
  SitOn("node00001");
  char names[2][UMAD_CA_NAME_LEN];
  for (const auto& [chosen, count] : {std::pair("sim0", 1), {"mlx5_1", 0}}) {
    setenv("MADRIGAL_UMAD_CA", chosen, 1);
    EXPECT_EQ(umad_get_cas_names(names, 2), count);
  }
  unsetenv("MADRIGAL_UMAD_CA");
}

TEST(Replacement, APortHasAManagerWhileItsIssmPathIsOpen) {
  SitOn("node00004");
  std::array<char, 256> path{};
  ASSERT_EQ(umad_get_issm_path(nullptr, 0, path.data(), path.size()), 0);
  EXPECT_EQ(CapabilityMask() & PortInfo::kIsSm, 0U);
  {
    const internal::Descriptor issm(open(path.data(), O_RDWR | O_NONBLOCK));
    EXPECT_TRUE(WaitFor([] { return (CapabilityMask() & PortInfo::kIsSm) != 0; }));
  }
  EXPECT_TRUE(WaitFor([] { return (CapabilityMask() & PortInfo::kIsSm) == 0; }));
}

TEST(Replacement, TheInventoryIsLaidOutAsCallersExpect) {
  SitOn("node00001");
  std::array<__be64, 3> guids{1, 1, 1};
  EXPECT_EQ(umad_get_ca_portguids("sim0", guids.data(), 1), -ENOMEM);
  EXPECT_EQ(umad_get_ca_portguids("sim0", guids.data(), 3), 2);
  EXPECT_EQ(guids, (std::array<__be64, 3>{0, htobe64(0x0002'C903'0010'0003), 1}));
  umad_ca_t ca{};
  EXPECT_EQ(umad_get_ca("mlx5_9", &ca), -ENOENT);
  ASSERT_EQ(umad_get_ca("mlx5_0", &ca), 0);
  EXPECT_EQ(umad_release_ca(&ca), 0);
  ASSERT_EQ(umad_get_ca(nullptr, &ca), 0);
  EXPECT_EQ(ca.ports[0], nullptr);
  EXPECT_EQ(ca.ports[1]->pkeys[0], 0xFFFF);
  EXPECT_EQ(umad_release_ca(&ca), 0);
  EXPECT_EQ(umad_open_port("sim0", 2), -EINVAL);

  SitOn("leaf0000");
  ASSERT_EQ(umad_get_ca(nullptr, &ca), 0);
  EXPECT_EQ(ca.numports, 0);
  EXPECT_EQ(ca.ports[0]->base_lid, 2U);
  umad_release_ca(&ca);
}

TEST(Replacement, AThreadThatWaitsForAMadCanBeCancelled) {
  static int port = OpenEnd(0);
  const auto receive = [](void*) -> void* {
    static Buffer buffer;
    while (true) umad_recv(port, buffer.umad(), &buffer.size, -1);
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, nullptr, receive, nullptr), 0);
  void* result = nullptr;
  pthread_cancel(thread);
  pthread_join(thread, &result);
  EXPECT_EQ(result, PTHREAD_CANCELED);
  EXPECT_EQ(umad_register(port, 0x04, 1, 0, nullptr), 0);
  umad_close_port(port);
}

TEST(Replacement, ARemovedAdapterGivesErrorsUntilItIsOpenedAgain) {
  SitOn("node00006");
  const int port = umad_open_port(nullptr, 0);
  const int agent = umad_register(port, 0x81, 1, 0, nullptr);
  ASSERT_OK(Must(served->fabric().OpenSimulation()).SetAdapterPresent("node00006", false));
  Buffer buffer = DirectedGet({});
  EXPECT_EQ(umad_recv(port, buffer.umad(), &buffer.size, 20'000), -EIO);
  EXPECT_EQ(umad_send(port, agent, buffer.umad(), 256, 100, 0), -EIO);
  EXPECT_EQ(umad_register(port, 0x04, 1, 0, nullptr), -EPERM);
  EXPECT_EQ(errno, EPIPE);
  umad_close_port(port);
  EXPECT_EQ(umad_open_port(nullptr, 0), -ENODEV);
}

TEST(Replacement, EveryNameIsTheRealLibrarys) {
  void* const real = dlopen("libibumad.so.3", RTLD_NOW);
  ASSERT_NE(real, nullptr);
  const auto same = [&]<typename Function>(Function* ours, const char* name, auto... values) {
    auto* const theirs = reinterpret_cast<Function*>(dlsym(real, name));
    return theirs != ours && std::strcmp(ours(values...), theirs(values...)) == 0;
  };
  for (uint32_t number = 0; number <= 0xFFFF; ++number) {
    const auto high = static_cast<uint8_t>(number >> 8);
    const auto low = static_cast<uint8_t>(number);
    const auto word = static_cast<__be16>(number);
    ASSERT_TRUE(same(umad_class_str, "umad_class_str", low) &&
                same(umad_method_str, "umad_method_str", high, low) &&
                same(umad_attribute_str, "umad_attribute_str", high, htobe16(low)) &&
                same(umad_common_mad_status_str, "umad_common_mad_status_str", word) &&
                same(umad_sa_mad_status_str, "umad_sa_mad_status_str", word))
        << std::hex << number;
  }
}

}  // namespace

int OpenEnd(int end) {
  SitOn(end == 0 ? "node00001" : "node00007");
  return umad_open_port(nullptr, 0);
}

void AddressEnd(int end, void* umad) {
  const Lid lid =
      Must(Must(served->fabric().OpenPort({}, end == 0 ? "node00001" : "node00007")).Query()).lid;
  umad_set_addr(umad, Raw(lid), 1, 0, static_cast<int>(kGsiQKey));
}

}  // namespace madrigal::testing_support

// A cancelled thread's frames stay poisoned, and ASan trips on them as it removes its signal stack.
extern "C" const char* __asan_default_options() { return "use_sigaltstack=0"; }
