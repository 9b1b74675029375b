#include "madrigal/ca/port.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/internal/access.h"
#include "madrigal/al/internal/jobs.h"
#include "madrigal/al/internal/role_object.h"
#include "madrigal/al/internal/tree.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/port/choose_port.h"
#include "madrigal/ca/port/survey_services.h"
#include "madrigal/smi/subnet/sweep/discovery.h"

namespace madrigal {

using namespace internal;

namespace {

// A discovery in a job. It is in the tree so that its callback cannot outlive the AL.
class DiscoveryObject : public Object {
 public:
  using Done = absl::AnyInvocable<void(absl::StatusOr<SubnetMap>) &&>;

  explicit DiscoveryObject(PdObject& pd) : Object("Discovery", pd) {}

  absl::Status Start(SmpQueryService smp, Done&& done) {
    absl::Status status = loop().jobs().Spawn(
        [this, smp = std::move(smp)]() mutable { map_ = Discover(smp); }, [this] { End(); });
    if (status.ok()) {
      done_ = std::move(done);
    } else {
      End();
    }
    return status;
  }

 private:
  void End() {
    has_ended_ = true;
    BeginDestroy();
    FinishIfReady();
  }

  bool busy() const override { return !has_ended_; }
  void OnDestroyed() override {
    if (done_) loop().CallUser([this] { std::exchange(done_, nullptr)(std::move(map_)); });
  }

  Done done_;
  absl::StatusOr<SubnetMap> map_;
  bool has_ended_ = false;
};

}  // namespace

absl::StatusOr<Port> Port::Open(const Al& al, const PortChoice& choice) {
  TRACE_CALL(kCa);
  ASSIGN_OR_RETURN(ChosenPort chosen, ChoosePort(al, choice));
  ASSIGN_OR_RETURN(Port port, Enter<AlObject>(al, [](AlObject& object) -> absl::StatusOr<Port> {
                     return Port(object.public_loop());
                   }));
  port.al_ = al;
  port.ca_ = std::move(chosen.ca);
  port.ca_name_ = std::move(chosen.ca_name);
  port.number_ = chosen.number;
  ASSIGN_OR_RETURN(port.pd_, port.ca_.AllocatePd());
  ASSIGN_OR_RETURN(const MadPool pool, MadPool::Create(al));
  ASSIGN_OR_RETURN(port.pool_key_, PoolKey::Create(pool, port.pd_));
  return port;
}

absl::StatusOr<PortAttributes> Port::Query() const {
  ASSIGN_OR_RETURN(const CaAttributes attributes, ca_.Query());
  if (const PortAttributes* port = attributes.FindPort(number_)) return *port;
  return Error(Code::kNotFound, "{} no longer has a port {}", ca_name_, number_);
}

absl::StatusOr<MadService> Port::OpenService(MadServiceOptions options) const {
  const QpType type = IsSmpClass(options.management_class) ? QpType::kSmi : QpType::kGsi;
  ASSIGN_OR_RETURN(const Qp qp, pd_.OpenQp(number_, type));
  return MadService::Create(qp, pool_key_, std::move(options));
}

absl::StatusOr<SmpClient> Port::OpenSmpClient(SmpOptions options) const {
  ASSIGN_OR_RETURN(const Qp qp, pd_.OpenQp(number_, QpType::kSmi));
  return SmpClient::Create(qp, pool_key_, std::move(options));
}

absl::StatusOr<SaClient> Port::OpenSaClient(const SaOptions& options) const {
  ASSIGN_OR_RETURN(const Qp qp, pd_.OpenQp(number_, QpType::kGsi));
  return SaClient::Create(qp, pool_key_, options);
}

absl::StatusOr<PerfClient> Port::OpenPerfClient(const PerfOptions& options) const {
  ASSIGN_OR_RETURN(const Qp qp, pd_.OpenQp(number_, QpType::kGsi));
  return PerfClient::Create(qp, pool_key_, options);
}

absl::StatusOr<SubnetManagerRole> Port::TakeManagerRole() const {
  return Enter<CaObject>(ca_, [&](CaObject& ca) -> absl::StatusOr<SubnetManagerRole> {
    ASSIGN_OR_RETURN(RoleObject* const role, RoleObject::Create(ca, ca, number_));
    return HandleTo<SubnetManagerRole>(*role);
  });
}

absl::StatusOr<SubnetMap> Port::Discover(const DiscoveryOptions& options) const {
  ASSIGN_OR_RETURN(SmpQueryService smp, OpenSmp(*this, {options}));
  return internal::Discover(smp);
}

absl::Status Port::Discover(const DiscoveryOptions& options,
                            absl::AnyInvocable<void(absl::StatusOr<SubnetMap>) &&> done) const {
  if (!done) return absl::InvalidArgumentError("the callback is empty");
  ASSIGN_OR_RETURN(SmpQueryService smp, OpenSmp(*this, {options}));
  return Enter<PdObject>(pd_, [&](PdObject& pd) {
    return Object::Make<DiscoveryObject>(pd).Start(std::move(smp), std::move(done));
  });
}

}  // namespace madrigal
