#include "madrigal/smi/internal/fresh_source.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/smi/internal/smp_service.h"
#include "madrigal/smi/internal/special_qp.h"

namespace madrigal::internal {
namespace {

void Update(PortAttributes& port, const PortInfo& info) {
  port.subnet_prefix = info.Get(PortInfo::kGidPrefix);
  port.state = info.Get(PortInfo::kState);
  port.physical_state = info.Get(PortInfo::kPhysicalState);
  port.lid = info.Get(PortInfo::kLid);
  port.lmc = info.Get(PortInfo::kLmc);
  port.sm_lid = info.Get(PortInfo::kSmLid);
  port.sm_sl = info.Get(PortInfo::kSmSl);
  port.subnet_timeout = info.Get(PortInfo::kSubnetTimeout);
  port.capability_mask = info.Get(PortInfo::kCapabilityMask);
  port.gids = {port.gid()};
}

class SmpSnapshotSource : public SnapshotSource {
 public:
  explicit SmpSnapshotSource(CaObject& ca) : ca_(ca) {}

  void Read(Done done) override {
    TRACE_CALL(kSmi);
    if (!latest_.ok()) latest_ = ca_.device().Query();
    done_ = std::move(done);
    ReadPort(0);
  }

 private:
  void ReadPort(size_t index) {
    if (!latest_.ok() || index == latest_->ports.size())
      return std::exchange(done_, nullptr)(latest_);
    const std::weak_ptr living = living_;
    const auto on_answer = [this, index, living](const absl::StatusOr<Mad>& response) {
      if (living.expired()) return;
      if (response.ok()) Update(latest_->ports[index], response->As<PortInfo>());
      ReadPort(index + 1);
    };
    const absl::StatusOr<SmpServiceObject*> smp = ClientFor(latest_->ports[index].number);
    if (living.expired()) return;
    if (!smp.ok() || !(*smp)->Start(Method::kGet, PortInfo::kId, 0, {}, Route(), on_answer).ok())
      ReadPort(index + 1);
  }

  absl::StatusOr<SmpServiceObject*> ClientFor(PortNumber port) {
    SmpClient& client = clients_[port];
    if (!client.alive()) {
      ASSIGN_OR_RETURN(const Pd pd, HandleTo<Ca>(ca_).AllocatePd());
      ASSIGN_OR_RETURN(const MadPool pool, MadPool::Create(HandleTo<Al>(ca_.al())));
      ASSIGN_OR_RETURN(const PoolKey key, PoolKey::Create(pool, pd));
      // Through a daemon, opening lets go of the lock.
      const std::weak_ptr living = living_;
      ASSIGN_OR_RETURN(const Qp qp, pd.OpenQp(port, QpType::kSmi));
      if (living.expired()) return absl::CancelledError("the adapter is no longer watched");
      ASSIGN_OR_RETURN(client, SmpClient::Create(qp, key));
    }
    return &ObjectOf<SmpServiceObject>(client);
  }

  CaObject& ca_;
  absl::StatusOr<CaAttributes> latest_;
  Done done_;
  std::map<PortNumber, SmpClient> clients_;
  // A request that is cancelled along with this source still has its callback.
  const std::shared_ptr<bool> living_ = std::make_shared<bool>();
};

}  // namespace

std::unique_ptr<SnapshotSource> MakeSmpSnapshotSource(CaObject& ca) {
  return std::make_unique<SmpSnapshotSource>(ca);
}

AlServices SmiServices() { return {AddSpecialQpService, MakeSmpSnapshotSource}; }

}  // namespace madrigal::internal
