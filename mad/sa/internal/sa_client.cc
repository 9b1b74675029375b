#include "madrigal/mad/sa/sa_client.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/sa/internal/registration_object.h"
#include "madrigal/mad/wire/rmpp.h"

namespace madrigal {

using namespace internal;

namespace {

class SaClientObject : public ServiceObject {
 public:
  static absl::StatusOr<SaClient> Create(QpObject& qp, const PoolKey& key,
                                         const SaOptions& options) {
    TRACE_CALL(kMad);
    RETURN_IF_ERROR(CheckArguments(qp, key, ServiceOptions(options)));
    RETURN_IF_ERROR(CheckSaOptions(options));
    const auto open_session = [&]() -> absl::StatusOr<Handle> {
      ASSIGN_OR_RETURN(SaSession* const session, SaSession::Of(qp.pd().ca(), qp.shared().port()));
      return HandleTo<Handle>(*session);
    };
    ASSIGN_OR_RETURN(const Handle session, qp.CallProvider(open_session));
    return HandleTo<SaClient>(Make<SaClientObject>(qp, key, ObjectOf<SaSession>(session), options));
  }

  SaClientObject(QpObject& qp, const PoolKey& key, SaSession& session, const SaOptions& options)
      : ServiceObject(qp, key, ServiceOptions(options), Caller::kLibrary),
        session_(HandleTo<Handle>(session)),
        sa_options_(options) {}

  SaSession& session() const { return ObjectOf<SaSession>(session_); }

  absl::StatusOr<SendId> Ask(const Packet& request, MadService::ResponseCallback done,
                             Caller caller) {
    return session().Ask(*this, request, sa_options_, std::move(done), caller);
  }

  // A program that makes only blocking calls would otherwise never hear that its port has come up.
  absl::Status CatchUpIfUnreachable() {
    const auto is_unreachable = [this] {
      return alive() && !session().CheckReachable(sa_options_).ok();
    };
    if (is_unreachable()) loop().Poll();
    // A daemon that is back needs one round trip to give the adapter back, and the PnP poll which
    // that causes needs another.
    for (int round = 0; round < 2 && is_unreachable(); ++round) {
      const auto caught_up = std::make_shared<bool>(false);
      provider().CatchUp([caught_up] { *caught_up = true; });
      if (*caught_up) break;
      loop().Await([&] { return *caught_up || !alive(); });
      loop().Poll();
    }
    return alive() ? absl::OkStatus() : DeadError();
  }

  template <typename PublicHandle>
  absl::StatusOr<PublicHandle> Register(RegistrationObject::Options options) {
    ASSIGN_OR_RETURN(RegistrationObject* const registration,
                     RegistrationObject::Create(*this, session(), sa_options_, std::move(options)));
    return HandleTo<PublicHandle>(*registration);
  }

 private:
  static MadServiceOptions ServiceOptions(const SaOptions& options) {
    return {.management_class = ManagementClass::kSubnetAdministration, .rmpp = options.rmpp};
  }

  void OnDestroyed() override {
    session_ = {};
    ServiceObject::OnDestroyed();
  }

  Handle session_;
  const SaOptions sa_options_;
};

absl::StatusOr<SaQuery<PathRecord>> QueryForPath(const SaClient& sa, Guid port_guid) {
  ASSIGN_OR_RETURN(const Gid own,
                   Enter<SaClientObject>(sa, [](SaClientObject& client) -> absl::StatusOr<Gid> {
                     return client.session().port().gid();
                   }));
  return SaQuery<PathRecord>()
      .Where(PathRecord::kSourceGid, own)
      .Where(PathRecord::kDestinationGid, {own.prefix, port_guid})
      .Where(PathRecord::kReversible, true)
      .Where(PathRecord::kPathCount, 1);
}

}  // namespace

absl::StatusOr<SaClient> SaClient::Create(const Qp& qp, const PoolKey& key,
                                          const SaOptions& options) {
  return Enter<QpObject>(
      qp, [&](QpObject& parent) { return SaClientObject::Create(parent, key, options); });
}

absl::StatusOr<Mad> SaClient::Call(const Operation& operation) const {
  const Packet request = SaPacket(operation.method, operation.attribute, operation.modifier,
                                  operation.mask, operation.record);
  return EnterAndWait<SaClientObject, absl::StatusOr<Mad>>(
      *this, [&](SaClientObject& client, auto done) {
        RETURN_IF_ERROR(client.CatchUpIfUnreachable());
        return client.Ask(request, done, Caller::kLibrary).status();
      });
}

absl::StatusOr<SendId> SaClient::Start(const Operation& operation, ResponseCallback done) const {
  const Packet request = SaPacket(operation.method, operation.attribute, operation.modifier,
                                  operation.mask, operation.record);
  return Enter<SaClientObject>(*this, [&](SaClientObject& client) {
    return client.Ask(request, std::move(done), Caller::kUser);
  });
}

absl::Status SaClient::ForEachRecord(const absl::StatusOr<Mad>& table, size_t record_size,
                                     absl::FunctionRef<void(ByteView)> take) {
  RETURN_IF_ERROR(table.status());
  const size_t stride = table->Get(SaHeader::kAttributeOffset) * size_t{8};
  ByteView rest = table->data();
  if (stride == 0) return absl::OkStatus();
  // Without RMPP the length says nothing, and the padding would be read as records.
  if (stride < record_size || !table->Get(RmppHeader::kActive)) {
    return Error(Code::kDataLoss, "the table from {} has no length, or records of only {} bytes",
                 ToString(table->source()), stride);
  }
  for (; rest.size() >= record_size; rest = rest.subspan(std::min(stride, rest.size())))
    take(rest.first(record_size));
  return absl::OkStatus();
}

absl::StatusOr<PathRecord> SaClient::FindPath(Guid port_guid) const {
  ASSIGN_OR_RETURN(const SaQuery<PathRecord> query, QueryForPath(*this, port_guid));
  return Get(query);
}

absl::StatusOr<SendId> SaClient::FindPath(
    Guid port_guid, absl::AnyInvocable<void(absl::StatusOr<PathRecord>) &&> done) const {
  if (!done) return absl::InvalidArgumentError("a request needs a callback");
  ASSIGN_OR_RETURN(const SaQuery<PathRecord> query, QueryForPath(*this, port_guid));
  return Get(query, [done = std::move(done)](absl::StatusOr<PathRecord> path) mutable {
    std::move(done)(std::move(path));
  });
}

absl::StatusOr<Membership> SaClient::Join(const SaQuery<McMemberRecord>& group,
                                          JoinOptions options) const {
  if (!group.Names(McMemberRecord::kMgid) ||
      group.record.Get(McMemberRecord::kMgid).prefix >> 56 != 0xFF || options.join_state == 0 ||
      options.join_state > 0xF) {
    return absl::InvalidArgumentError(
        "a join needs an MGID that begins with ff, and a join state from 1 to 15");
  }
  return Enter<SaClientObject>(*this, [&](SaClientObject& client) {
    return client.Register<Membership>({GroupRequest(group), options.join_state,
                                        std::move(options.on_change), nullptr,
                                        std::move(options.qp)});
  });
}

absl::StatusOr<SaRegistration> SaClient::Register(const ServiceRecord& service,
                                                  RegistrationCallback on_change) const {
  return Enter<SaClientObject>(*this, [&](SaClientObject& client) {
    return client.Register<SaRegistration>(
        {.request = ServiceRequest(service), .on_change = std::move(on_change)});
  });
}

absl::StatusOr<SaRegistration> SaClient::Subscribe(Trap trap, NoticeCallback on_notice,
                                                   RegistrationCallback on_change) const {
  if (!on_notice) return absl::InvalidArgumentError("a subscription needs a callback");
  return Enter<SaClientObject>(*this, [&](SaClientObject& client) {
    return client.Register<SaRegistration>({.request = TrapRequest(trap),
                                            .on_change = std::move(on_change),
                                            .on_notice = std::move(on_notice)});
  });
}

Address AddressOf(const PathRecord& path) {
  Address address{.lid = path.Get(PathRecord::kDestinationLid),
                  .p_key = path.Get(PathRecord::kPKey),
                  .sl = path.Get(PathRecord::kSl)};
  // A hop limit above 1 means that the path leaves the subnet.
  if (path.Get(PathRecord::kHopLimit) > 1) {
    address.global = GlobalRoute{.gid = path.Get(PathRecord::kDestinationGid),
                                 .hop_limit = path.Get(PathRecord::kHopLimit),
                                 .traffic_class = path.Get(PathRecord::kTrafficClass),
                                 .flow_label = path.Get(PathRecord::kFlowLabel)};
  }
  return address;
}

}  // namespace madrigal
