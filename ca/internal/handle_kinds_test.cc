// Assigning through a reference to a base class can put any object into any handle.

#include <functional>
#include <map>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/mad/datagram_qp.h"

namespace madrigal {
namespace {

template <typename Wanted>
Wanted Disguised(const Handle& other) {
  Wanted handle;
  static_cast<Handle&>(handle) = other;
  return handle;
}

class HandleKinds : public testing::Test {
 protected:
  const SaQuery<McMemberRecord> group = SaQuery<McMemberRecord>().Where(
      McMemberRecord::kMgid, {0xFF12'401B'FFFF'0000, Guid{0xFFFF'FFFF}});
  const Port port = Must(Must(Fabric::Open("demo")).OpenPort());
  const Qp qp = Must(port.pd().OpenQp(port.number(), QpType::kGsi));
  const SaClient sa = Must(port.OpenSaClient());
  const MadService service = Must(port.OpenService({.management_class = ManagementClass{0x09}}));
  // One of each kind. A name such as "Qp DatagramQp" lists every class whose calls suit the object.
  const std::map<std::string, Handle> handles{
      {"Al", port.al()},
      {"Ca", port.ca()},
      {"Pd", port.pd()},
      {"Av", Must(port.pd().CreateAv({.lid = Lid{2}}))},
      {"Qp", qp},
      {"Qp DatagramQp", Must(DatagramQp::Create(port.pool_key(), port.number(), {}))},
      {"MadPool", Must(MadPool::Create(port.al()))},
      {"PoolKey", port.pool_key()},
      {"PnpRegistration", Must(PnpRegistration::Create(port.al(), [](const PnpEvent&) {}))},
      {"MadService", service},
      {"MadService SmpClient", Must(port.OpenSmpClient())},
      {"MadService PerfClient", Must(port.OpenPerfClient())},
      {"MadService SaClient", sa},
      {"SaRegistration", Must(sa.Subscribe(Trap::kAll, [](const Notice&) {}))},
      {"SaRegistration Membership", Must(sa.Join(group))}};

  template <typename Wanted, typename Call>
  void ExpectOnly(const std::string& name, Call call) const {
    for (const auto& [classes, handle] : handles) {
      const absl::Status status = StatusOf(call(Disguised<Wanted>(handle)));
      const bool refused = absl::IsFailedPrecondition(status) &&
                           Contains(std::string(status.message()), "wrong kind");
      EXPECT_EQ(refused, !Contains(" " + classes + " ", " " + name + " "))
          << classes << " as " << name << ": " << status;
    }
  }
};

TEST_F(HandleKinds, ACallOnAnObjectOfAnotherKindIsAnError) {
  ExpectOnly<Al>("Al", [](const Al& al) { return al.OpenCa("sim0"); });
  ExpectOnly<Ca>("Ca", [](const Ca& ca) { return ca.AllocatePd(); });
  ExpectOnly<Pd>("Pd", [](const Pd& pd) { return pd.CreateAv({}); });
  ExpectOnly<Av>("Av", [](const Av& av) { return av.Query(); });
  ExpectOnly<DatagramQp>("DatagramQp", [](const DatagramQp& own) { return own.QueryNumber(); });
  ExpectOnly<MadPool>("MadPool", [](const MadPool& pool) { return pool.QueryOutstanding(); });
  ExpectOnly<PoolKey>("PoolKey", [](const PoolKey& key) { return key.NewMad(); });
  ExpectOnly<PnpRegistration>("PnpRegistration", [](const auto& pnp) { return pnp.RequestPoll(); });
  ExpectOnly<MadService>("MadService", [](const MadService& own) { return own.QueryCounters(); });
  ExpectOnly<SmpClient>("SmpClient",
                        [](const SmpClient& smp) { return smp.Get<NodeInfo>(Lid{2}); });
  ExpectOnly<PerfClient>("PerfClient", [](const PerfClient& perf) {
    return perf.Get<PortCounters>({.lid = Lid{2}}, 1);
  });
  ExpectOnly<PerfClient>("PerfClient", [](const PerfClient& perf) {
    return perf.ClearAll<PortCounters>({.lid = Lid{2}}, 1);
  });
  ExpectOnly<SaClient>("SaClient", [&](const SaClient& own) { return own.Join(group); });
  ExpectOnly<SaClient>("SaClient", [](const SaClient& own) { return own.GetTable<NodeRecord>(); });
  ExpectOnly<SaRegistration>("SaRegistration", [](const auto& own) { return own.Wait(); });
  ExpectOnly<Membership>("Membership", [](const Membership& own) { return own.Query(); });
}

TEST_F(HandleKinds, SoIsAnArgumentOfAnotherKind) {
  const auto create = [](const Qp& on, const PoolKey& key) {
    return MadService::Create(on, key, {.management_class = ManagementClass{0x09}});
  };
  ExpectOnly<Qp>("Qp", [&](const Qp& other) { return create(other, port.pool_key()); });
  ExpectOnly<PoolKey>("PoolKey", [&](const PoolKey& key) { return create(qp, key); });
  ExpectOnly<MadPool>("MadPool",
                      [&](const MadPool& pool) { return PoolKey::Create(pool, port.pd()); });
  ExpectOnly<Av>(
      "Av", [&](const Av& av) { return service.Send(Must(service.NewMad(Method::kSend)), av); });
  ExpectOnly<DatagramQp>("DatagramQp",
                         [&](const DatagramQp& own) { return sa.Join(group, {.qp = own}); });
}

TEST_F(HandleKinds, AnSaClientThatWasAssignedAPlainServiceCannotJoin) {
  SaClient client = sa;
  MadService& base = client;
  base = service;
  EXPECT_ERROR(client.Join(group), kFailedPrecondition, "holds MadService#");
  EXPECT_OK(client.Destroy());
}

}  // namespace
}  // namespace madrigal
