// The whole stack under seeded faults. Then the fabric is healed, and everything must work again.
//
// MADRIGAL_SOAK_SEEDS says how many seeds to run, and MADRIGAL_SOAK_FIRST where to start.

#include <random>

#include "madrigal/test/soak/garbage.h"
#include "madrigal/test/soak/seeds.h"
#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

constexpr uint64_t kHosts = 4;
constexpr uint64_t kGroups = 3;
constexpr uint64_t kServiceId = 42;

// What one host has open. Any of it may be destroyed at any moment.
struct Member {
  std::optional<Port> port;
  PnpRegistration pnp;
  MadService echo;
  DatagramQp datagram_qp;
  MadService datagram_echo;
  SaClient sa;
  std::array<Membership, kGroups> groups;
  SaRegistration service;
  SaRegistration subscription;
};

template <typename T>
void ReopenIfDead(T& handle, const std::invocable auto& open) {
  if (handle.alive()) return;
  if (auto opened = open(); opened.ok()) handle = *std::move(opened);
}

class Soak {
 public:
  explicit Soak(uint64_t seed)
      : random_(seed), fabric_(Must(Fabric::Open("demo", {.seed = seed}))) {
    for (uint64_t host = 0; host < kHosts; ++host) {
      als_.push_back(Must(fabric_.OpenAl(Host(host))));
      Reopen(host);
      lids_.push_back(Must(members_[host].port->Query()).lid);
    }
  }

  void Torment() {
    for (int step = 0; step < 150; ++step) {
      const uint64_t host = Below(kHosts);
      switch (Below(8)) {
        case 0:
          BreakSomething(host);
          break;
        case 1:
          DestroySomething(host);
          break;
        case 2:
          Reopen(host);
          break;
        case 3:
          SendGarbage(host);
          break;
        case 4:
          Query(host);
          break;
        default:
          Echo(host, Below(kHosts), /*by_datagram_qp=*/Below(3) == 0);
      }
      Run(std::chrono::microseconds(Below(3) == 0 ? Below(1'000'000) : Below(20)));
    }
  }

  void Heal() {
    tormenting_ = false;
    EXPECT_OK(simulation_.SetFaults({}));
    for (uint64_t host = 0; host < kHosts; ++host) {
      EXPECT_OK(simulation_.SetAdapterPresent(Host(host), true));
      EXPECT_OK(simulation_.SetLinkUp(Host(host), 1, true));
    }
    for (const PortNumber uplink : {3, 4})
      EXPECT_OK(simulation_.SetLinkUp("leaf0000", uplink, true));
    if (!managed_) {
      EXPECT_OK(simulation_.MoveManager(Host(7)));
    }
    Run(1min);
    for (uint64_t host = 0; host < kHosts; ++host) Reopen(host);
    Run(2min);
  }

  void DemandProgress() {
    EXPECT_EQ(std::ranges::count(endings_, 1), std::ssize(endings_)) << "each send must end once";
    for (uint64_t host = 0; host < kHosts; ++host) {
      const Member& member = members_[host];
      const Gid own = Must(member.port.value().Query()).gid();
      EXPECT_EQ(GroupsAtSa(member.sa, own), (std::vector<uint64_t>{1, 2, 3})) << Host(host);
      EXPECT_EQ(ServicesAtSa(member.sa, own), std::vector{kServiceId}) << Host(host);
      EXPECT_OK(member.subscription.Wait());
      EXPECT_EQ(Must(member.sa.GetTable<NodeRecord>()).size(), 14U);
      const int before = echoes_;
      for (const bool by_datagram_qp : {false, true})
        Echo(host, (host + 1) % kHosts, by_datagram_qp);
      Run(100ms);
      EXPECT_EQ(echoes_, before + 2) << Host(host);
    }
  }

  void ExpectNothingLeft() {
    members_ = {};
    Run(2min);
    for (const Al& al : als_)
      EXPECT_EQ(std::ranges::count(Must(al.DumpTree()), '\n'), 1) << Must(al.DumpTree());
  }

 private:
  uint64_t Below(uint64_t limit) { return random_() % limit; }
  void Run(Duration duration) { EXPECT_OK(fabric_.loop().RunFor(duration)); }

  MadServiceOptions EchoOptions() {
    return {.management_class = ManagementClass{0x30},
            .oui = 1,
            .methods = {Method::kSet},
            .on_request = [this](const MadService& self, Mad request) {
              self.Reply(std::move(request)).IgnoreError();
              MaybeDestroy();
            }};
  }

  // Opens what is missing, as far as the faults allow.
  void Reopen(uint64_t host) {
    Member& member = members_[host];
    ReopenIfDead(member.pnp, [&] {
      return PnpRegistration::Create(als_[host], [this](const PnpEvent&) { MaybeDestroy(); });
    });
    if (!member.port || !member.port->pool_key().alive()) {
      absl::StatusOr<Port> port = Port::Open(als_[host]);
      if (!port.ok()) return;
      member = {.port = *std::move(port), .pnp = member.pnp};
    }
    const Port& port = *member.port;
    ReopenIfDead(member.echo, [&] { return port.OpenService(EchoOptions()); });
    ReopenIfDead(member.datagram_qp, [&] {
      return DatagramQp::Create(port.pool_key(), port.number(), {.q_key = kGroupQKey});
    });
    ReopenIfDead(member.datagram_echo, [&] {
      return MadService::Create(member.datagram_qp, port.pool_key(), EchoOptions());
    });
    ReopenIfDead(member.sa, [&] { return port.OpenSaClient(); });
    for (uint64_t group = 0; group < kGroups; ++group) {
      ReopenIfDead(member.groups[group], [&] { return member.sa.Join(GroupQuery(group + 1)); });
    }
    ReopenIfDead(member.service, [&] {
      return member.sa.Register(ServiceRecord()
                                    .Set(ServiceRecord::kServiceId, kServiceId)
                                    .Set(ServiceRecord::kLease, 30));
    });
    ReopenIfDead(member.subscription, [&] {
      return member.sa.Subscribe(Trap{65}, [this](const Notice&) { MaybeDestroy(); });
    });
  }

  void BreakSomething(uint64_t host) {
    const bool mend = Below(3) != 0;
    const auto percent = [&] { return static_cast<double>(Below(30)); };
    switch (Below(5)) {
      case 0:
        EXPECT_OK(simulation_.SetFaults({percent(), percent(), percent()}));
        break;
      case 1:
        EXPECT_OK(simulation_.SetLinkUp(Host(host), 1, mend));
        break;
      case 2:
        EXPECT_OK(simulation_.SetLinkUp("leaf0000", static_cast<PortNumber>(3 + Below(2)), mend));
        break;
      case 3:
        EXPECT_OK(simulation_.SetAdapterPresent(Host(host), mend));
        break;
      default:
        managed_ = mend;
        EXPECT_OK(mend ? simulation_.MoveManager(Host(kHosts + Below(4)))
                       : simulation_.StopManager());
    }
  }

  void DestroySomething(uint64_t host) {
    const Member& member = members_[host];
    std::vector<Handle> victims = {member.pnp,           member.echo, member.datagram_qp,
                                   member.datagram_echo, member.sa,   member.service,
                                   member.subscription};
    victims.insert(victims.end(), member.groups.begin(), member.groups.end());
    if (member.port)
      victims.insert(victims.end(),
                     {member.port->ca(), member.port->pd(), member.port->pool_key()});
    victims[Below(victims.size())].DestroyAsync().IgnoreError();
  }

  void MaybeDestroy() {
    if (tormenting_ && Below(20) == 0) DestroySomething(Below(kHosts));
  }

  // `start` is given the function to call when its request ends.
  void Track(const auto& start) {
    const size_t index = endings_.size();
    endings_.push_back(0);
    if (!start([this, index] {
           ++endings_[index];
           MaybeDestroy();
         }).ok())
      ++endings_[index];
  }

  void Echo(uint64_t from, uint64_t to, bool by_datagram_qp) {
    const MadService service = by_datagram_qp ? members_[from].datagram_echo : members_[from].echo;
    Address address{lids_[to]};
    if (by_datagram_qp) {
      address.qp = members_[to].datagram_qp.QueryNumber().value_or(kGsiQp);
      address.q_key = kGroupQKey;
    }
    absl::StatusOr<Mad> request = service.NewMad(Method::kSet);
    if (!request.ok()) return;
    if (Below(2) == 0) request->ResizeData(Below(5000));
    std::ranges::generate(request->data(), [&] { return static_cast<uint8_t>(random_()); });
    const std::vector<uint8_t> sent(request->data().begin(), request->data().end());
    Track([&](auto ended) {
      return service.Request(
          *std::move(request), address, {}, [=, this](const absl::StatusOr<Mad>& response) {
            echoes_ += response.ok() ? 1 : 0;
            EXPECT_TRUE(!response.ok() || std::ranges::equal(response->data(), sent));
            ended();
          });
    });
  }

  void Query(uint64_t host) {
    Track([&](auto ended) {
      return members_[host].sa.GetTable(SaQuery<PortInfoRecord>(), [=](const auto&) { ended(); });
    });
  }

  void SendGarbage(uint64_t host) {
    const Address to{Below(2) == 0 ? Must(vandal_.Query()).sm_lid : lids_[host]};
    for (int count = 0; count < 5; ++count) EXPECT_OK(SendRaw(vandal_qp_, Garbage(random_), to));
  }

  std::mt19937_64 random_;
  bool tormenting_ = true;
  bool managed_ = false;
  int echoes_ = 0;
  std::vector<int> endings_;
  Fabric fabric_;
  Simulation simulation_ = Must(fabric_.OpenSimulation());
  Port vandal_ = Must(fabric_.OpenPort({}, Host(6)));
  Qp vandal_qp_ = Must(vandal_.pd().OpenQp(1, QpType::kGsi));
  std::vector<Al> als_;
  std::vector<Lid> lids_;
  std::array<Member, kHosts> members_;
};

TEST(Faults, AHealedFabricMakesProgress) {
  ForEachSeed(100, [](uint64_t seed) {
    Soak soak(seed);
    soak.Torment();
    soak.Heal();
    EXPECT_NO_THROW(soak.DemandProgress());
    soak.ExpectNothingLeft();
  });
}

}  // namespace
}  // namespace madrigal::testing_support
